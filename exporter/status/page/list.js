// The list of all targets, a page at a time.
import { FILTERS, linkWith, parameter, pick } from "./address.js";
import { getCounts } from "./api.js";
import { causeNotes, causesWithoutRow, OPEN_CAUSES } from "./blocked.js";
import { card, spans } from "./cards.js";
import { dayLegend } from "./days.js";
import { html } from "./dom.js";
import { gapNote } from "./fleet.js";
import { foldsBlocked, withoutBlocked } from "./fold.js";
import { filterChips, headline, verdict } from "./headline.js";
import * as hold from "./hold.js";
import { lastOffset, PAGE_SIZE, pager } from "./pager.js";
import { mistakeList, serverNotices, skippedTargets } from "./problems.js";
import { absentRow, row } from "./row.js";
import { isAlarming } from "./states.js";

// So many long names still fit in the request line that a proxy allows.
const NAMES_AT_ONCE = 10;

const GAP = "Targets there are not shown, and may be down.";
const NO_GAP = "Other replicas answer for every target.";

const namesOf = (targets) => targets.map(({ name }) => name);

const getTargets = (get, query) =>
  get("targets", [["scope", "fleet"], ...new URLSearchParams(query)]);

function getRows(get, place, limit) {
  const sort = parameter("sort") === "name" ? "name" : "urgent";
  return getTargets(get, [...pick(FILTERS), ...place, ["sort", sort], ["limit", limit]]);
}

async function getPage(get, place) {
  const page = await getRows(get, place, PAGE_SIZE);
  if (!foldsBlocked(page)) return page;
  const byCursor = new URLSearchParams(place).has("after");
  return withoutBlocked(page, byCursor, (offset, limit) =>
    getRows(get, [["offset", offset]], limit),
  );
}

// The rows of the causes that are named above a folded list, or null if it is not folded.
async function getParents(get, page) {
  if (!foldsBlocked(page)) return null;
  const names = causesWithoutRow(page)
    .slice(0, OPEN_CAUSES)
    .map(([name]) => ["name", name]);
  return names.length > 0 ? (await getTargets(get, [...names, ["days", 0]])).targets : [];
}

async function getLastPage(get, { total }) {
  const offset = lastOffset(total);
  const page = await getPage(get, [["offset", offset]]);
  history.replaceState(null, "", linkWith({ offset }));
  return page;
}

// The rows and the pager of `held`, with present figures for each. `next` has to be the held one
// too, or Next would skip the targets that have moved up behind these.
async function inHeldOrder(get, page, held) {
  const names = namesOf(held.targets);
  const fresh = new Map(page.targets.map((target) => [target.name, target]));
  const others = names.filter((name) => !fresh.has(name));
  let { complete } = page;
  while (others.length > 0) {
    const query = others.splice(0, NAMES_AT_ONCE).map((name) => ["name", name]);
    const answer = await getTargets(get, query);
    for (const target of answer.targets) fresh.set(target.name, target);
    complete &&= answer.complete;
  }
  const outdated = JSON.stringify(names) !== JSON.stringify(namesOf(page.targets));
  if (!outdated) return { ...page, held: true };
  const targets = names.map((name) => fresh.get(name) ?? { name, absent: true, removed: complete });
  const { offset, total, next } = held;
  return { ...page, offset, total, next, targets, held: true, outdated };
}

async function getShownPage(get) {
  const place = pick(["offset", "after"]);
  const page = await getPage(get, place);
  const held = hold.heldPage();
  if (held) return inHeldOrder(get, page, held);
  return page.targets.length === 0 && String(place) !== "" ? getLastPage(get, page) : page;
}

export async function load(get) {
  const narrowed = String(pick(["search", "label"])) !== "";
  const [page, everything] = await Promise.all([getShownPage(get), narrowed && getCounts(get)]);
  return { ...page, everything, parents: await getParents(get, page) };
}

function rows(page) {
  const items = page.targets.map((target) =>
    target.absent ? absentRow(target) : row(target, page),
  );
  const but = page.parents ? " but the blocked ones" : "";
  const none = [
    `None${but}${page.complete ? "" : " in the shards that answer"}. `,
    html("a", { href: "?" }, "Show all targets"),
  ];
  return html(
    "section",
    { id: "targets", class: "card list paged", "aria-label": "Targets", tabindex: -1 },
    html(
      "div",
      { class: "row headings", "aria-hidden": true },
      spans(["State", "Target"]),
      html("div", { class: "slo" }, spans(["Achieved", "Error budget"])),
      spans(["Last 30 days"]),
    ),
    html("ul", {}, items.length > 0 ? items : html("li", { class: "nothing" }, none)),
  );
}

const heldNote = ({ outdated }) =>
  html(
    "p",
    { class: "held", role: "status", "data-key": "held" },
    outdated && [
      "The order is held while you read. ",
      html("a", { href: location.search || "?" }, "Update it"),
    ],
  );

function welcome() {
  const way = (text, code) => [html("p", {}, text), html("pre", {}, code)];
  return card(
    "Add a target",
    way("On the command line:", "sloprobe --target https://example.com/healthz"),
    way("Or in sloprobe.yml, then send SIGHUP:", "targets:\n  - https://example.com/healthz"),
    way("In Kubernetes, list what could have an SLO:", "sloprobe discover"),
    way(
      "Or, with discovery on, annotate a Service:",
      "kubectl annotate service NAME sloprobe.io/probe=true",
    ),
  );
}

export function render(page) {
  hold.remember(page);
  const problems = html(
    "div",
    { class: "notice steady" },
    gapNote(page, page.complete ? NO_GAP : GAP),
    serverNotices(page),
    mistakeList(page),
  );
  if (page.tracked === 0 && page.complete) {
    const title = "No targets yet";
    const content = [problems, welcome(), skippedTargets(page)];
    return { title, headline: [html("h1", {}, title)], content };
  }
  const [condition, title] = verdict(page);
  return {
    title,
    alarming: isAlarming(condition),
    controls: ["search", "sort", "report-on-list", page.maintenance_writable && "declare-on-list"],
    headline: headline(page),
    content: [
      problems,
      filterChips(),
      html(
        "div",
        { class: "notice causes steady" },
        page.parents && causeNotes(page, page.parents, pick(["label"]).getAll("label")),
      ),
      heldNote(page),
      rows(page),
      html(
        "div",
        { class: "below" },
        dayLegend(page.targets),
        pager(page, page.targets.length, page.next && { after: page.next }),
      ),
      skippedTargets(page),
    ],
  };
}
