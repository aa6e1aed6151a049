// The list in one sentence, and the counts that filter it.
import { linkWith, parameter, parameters } from "./address.js";
import { html } from "./dom.js";
import * as format from "./format.js";
import { stateIcon, stateLabel } from "./states.js";

// The condition that each count stands for, and the parameter that filters by it.
const COUNTS = [
  ["down", "state", "down"],
  ["paging", "alert", "page"],
  ["ticket", "alert", "ticket"],
  ["unknown", "state", "unknown"],
  ["excluded", "state", "excluded"],
  ["up", "state", "up"],
];

const are = (amount) => (amount === 1 ? "is" : "are");

// The API counts a blocked target as down, but it is no outage of its own.
const blockedIn = (page) => page.blocked_total ?? 0;
const downIn = (page) => page.states.down - blockedIn(page);

const more = (amount, word) =>
  amount > 0 ? `, ${format.number(amount)} more ${are(amount)} ${word}` : "";

function blockers({ blocked }) {
  const names = Object.keys(blocked);
  return names.length === 1 ? names[0] : `${format.number(names.length)} dependencies`;
}

// The worst condition among the targets that were counted, and the sentence that tells it.
function countedVerdict(page) {
  const { states, alerts, paging_not_down: paging, failing, tracked, complete } = page;
  const { unknown, excluded, up } = states;
  const [down, blocked] = [downIn(page), blockedIn(page)];
  const all = states.down + unknown + excluded + up;
  const noun = all < tracked ? "matching target" : "target";
  const targets = format.count(all, noun) + (complete ? "" : " in view");
  const some = (amount) => `${format.number(amount)} of ${targets} ${are(amount)}`;
  if (all === 0) return ["unknown", "No target matches"];
  if (down > 0) {
    return ["down", `${some(down)} down${more(paging, "paging")}${more(blocked, "blocked")}`];
  }
  if (paging > 0) return ["paging", `${some(paging)} paging${more(blocked, "blocked")}`];
  if (blocked > 0) return ["blocked", `${some(blocked)} blocked by ${blockers(page)}`];
  if (failing > 0) return ["failing", `${some(failing)} failing`];
  if (unknown > 0) return ["unknown", `${some(unknown)} without a verdict`];
  const allUp = all === 1 ? `${targets} is up` : `All ${targets} are up`;
  const calm = excluded > 0 ? `${some(excluded)} excluded, none down` : allUp;
  if (alerts.ticket > 0)
    return ["ticket", `${calm}, ${format.number(alerts.ticket)} with a ticket`];
  return [excluded > 0 ? "excluded" : "up", calm];
}

// While a shard is missing, only bad news can be told.
export function verdict(page) {
  const [condition, sentence] = countedVerdict(page);
  if (page.complete) return [condition, sentence];
  return ["down", "paging", "blocked", "failing"].includes(condition)
    ? [condition, `Incomplete: ${sentence}`]
    : ["failing", "Incomplete: some targets cannot be seen"];
}

// The trouble that a search or a label hides. `everything` has the counts without them.
function hiddenTrouble(page) {
  const { everything } = page;
  if (!everything) return [];
  return [
    [downIn(everything) - downIn(page), "down"],
    [everything.paging_not_down - page.paging_not_down, "paging"],
    [blockedIn(everything) - blockedIn(page), "blocked"],
    [everything.failing - page.failing, "failing"],
  ]
    .filter(([amount]) => amount > 0)
    .map(([amount, word]) => `${format.number(amount)} ${word}`);
}

function countFilters({ states, alerts }) {
  const filter = ([condition, name, value]) => {
    const chosen = parameter(name) === value;
    const amount = (name === "state" ? states : alerts)[value];
    return html(
      "a",
      {
        class: amount === 0 && "none",
        href: linkWith({ state: "", alert: "", blocked_by: "", [name]: chosen ? "" : value }),
        "aria-current": chosen,
      },
      stateLabel(condition),
      html("strong", {}, format.number(amount)),
    );
  };
  return html("nav", { class: "states", "aria-label": "Filter by state" }, COUNTS.map(filter));
}

export function headline(page) {
  const [condition, title] = verdict(page);
  const hidden = hiddenTrouble(page);
  const icon = stateIcon(condition === "up" && hidden.length > 0 ? "unknown" : condition);
  const elsewhere = html("a", { href: "?" }, `Outside this filter: ${hidden.join(", ")}`);
  return [
    html(
      "div",
      { class: "about" },
      html("h1", {}, icon, title),
      hidden.length > 0 && html("p", { class: "elsewhere" }, elsewhere),
    ),
    countFilters(page),
  ];
}

const filterChip = (text, without) =>
  html(
    "a",
    { class: "chip", href: linkWith(without), "aria-label": `Remove the filter ${text}` },
    `${text} ×`,
  );

export function filterChips() {
  const labels = parameters().getAll("label");
  const parent = parameter("blocked_by");
  const chips = labels.map((label) =>
    filterChip(label, { label: labels.filter((other) => other !== label) }),
  );
  if (parent) chips.unshift(filterChip(`Blocked by ${parent}`, { blocked_by: "" }));
  return chips.length > 0 && html("p", { class: "filters" }, chips);
}
