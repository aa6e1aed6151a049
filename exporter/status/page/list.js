// The list of all targets.
import { html, linkWith } from "./dom.js";
import * as format from "./format.js";
import * as parts from "./parts.js";

const PAGE_SIZE = 50;
const OPEN_MISTAKES = 3;
// Below this, a figure says too little of its window to stand without a warning.
const AMPLE_COVERAGE = 0.95;
const FILTERS = ["search", "label", "state", "sort", "offset"];

const parameters = () => new URLSearchParams(location.search);

export function load(ask) {
  const query = new URLSearchParams([...parameters()].filter(([name]) => FILTERS.includes(name)));
  query.set("limit", PAGE_SIZE);
  return ask(`api/v1/targets?${query}`);
}

function verdict({ states: { down, unknown, excluded, up }, tracked }) {
  const all = down + unknown + excluded + up;
  const targets = format.count(all, all < tracked ? "matching target" : "target");
  const some = (number) =>
    `${number.toLocaleString("en")} of ${targets} ${number === 1 ? "is" : "are"}`;
  if (all === 0) return ["unknown", "No target matches"];
  if (down > 0) return ["down", `${some(down)} down`];
  if (up === all) return ["up", all === 1 ? `${targets} is up` : `All ${targets} are up`];
  if (unknown > 0) return ["unknown", `${some(unknown)} without a verdict`];
  return ["excluded", `${some(excluded)} excluded, none down`];
}

function stateFilters({ states }) {
  const chosen = parameters().get("state");
  const filter = (state) =>
    html(
      "a",
      {
        href: linkWith({ state: state === chosen ? "" : state }),
        "aria-current": state === chosen,
      },
      parts.stateLabel(state),
      html("strong", {}, states[state].toLocaleString("en")),
    );
  return html(
    "nav",
    { class: "states", "aria-label": "Filter by state" },
    ["down", "unknown", "excluded", "up"].map(filter),
  );
}

function labelFilters() {
  const chosen = parameters().getAll("label");
  const chip = (label) =>
    html(
      "a",
      {
        class: "chip",
        href: linkWith({ label: chosen.filter((other) => other !== label) }),
        "aria-label": `Remove the filter ${label}`,
      },
      `${label} ×`,
    );
  return html("p", { class: "filters", hidden: chosen.length === 0 }, chosen.map(chip));
}

function sloLine(slo) {
  const kind = slo.slo === "latency" && `within ${format.latency(slo.threshold_seconds)}, `;
  const coverage =
    slo.coverage < AMPLE_COVERAGE &&
    html("span", { class: "coverage" }, `${format.percent(slo.coverage, 0)} coverage`);
  return html(
    "div",
    { class: "slo" },
    html(
      "div",
      {},
      parts.achieved(slo),
      " ",
      parts.alertTag(slo),
      html("small", {}, kind, parts.againstObjective(slo), coverage),
    ),
    html("div", {}, parts.budgetBar(slo), html("small", {}, parts.budgetText(slo))),
  );
}

function row(target, { now, mistakes }) {
  const withLabel = (label) =>
    linkWith({ label: [...new Set([...parameters().getAll("label"), label])] });
  const facts = [
    parts.podsFact(target),
    parts.leaderFact(target, now),
    mistakes.some((mistake) => parts.concerns(mistake, target)) &&
      html("span", { class: "short" }, "Misconfigured"),
  ];
  // The name says which workload it is.
  const labels = { ...target.labels };
  if (target.source === "kubernetes") delete labels.target_workload;
  return html(
    "li",
    { class: "row" },
    parts.stateLabel(target.state),
    html(
      "div",
      { class: "who" },
      html(
        "a",
        { class: "name", href: `?${new URLSearchParams({ target: target.name })}` },
        parts.wrappable(target.name),
      ),
      facts.some(Boolean) && html("p", { class: "facts" }, facts),
      html("div", { class: "chips" }, parts.labelChips({ labels }, withLabel)),
    ),
    html("div", { class: "slos" }, target.slos.map(sloLine)),
    parts.dayStrip(target),
    parts.trouble(target, now),
  );
}

function rows(page) {
  const { targets } = page;
  const heading = (text) => html("span", {}, text);
  const nothing = html(
    "li",
    { class: "nothing" },
    "Nothing here. ",
    html("a", { href: "?" }, "Show all targets"),
  );
  return html(
    "section",
    { class: "card list", "aria-label": "Targets" },
    html(
      "div",
      { class: "row headings", "aria-hidden": true },
      heading("State"),
      heading("Target"),
      html("div", { class: "slo" }, heading("Availability"), heading("Error budget")),
      heading("Last 30 days"),
    ),
    html("ul", {}, targets.length > 0 ? targets.map((target) => row(target, page)) : nothing),
  );
}

function pager({ offset, limit, total, targets }) {
  const step = (text, to) => html("a", { class: "button", href: linkWith({ offset: to }) }, text);
  return html(
    "nav",
    { class: "pager", "aria-label": "Pages", hidden: total <= limit || targets.length === 0 },
    offset > 0 && step("Previous", Math.max(0, offset - limit)),
    html("span", {}, `${offset + 1}–${offset + targets.length} of ${total.toLocaleString("en")}`),
    offset + limit < total && step("Next", offset + limit),
  );
}

const allAsJson = () => html("a", { href: "api/v1/targets?limit=1" }, "All of them, as JSON");

function mistakeList({ mistakes }) {
  if (mistakes.length === 0) return null;
  const shown = [...mistakes].sort((one, other) => one.kept - other.kept).slice(0, PAGE_SIZE);
  const cells = (mistake) => [
    html("bdi", {}, parts.wrappable(mistake.name)),
    html("strong", { class: mistake.kept ? "short" : "missed" }, parts.consequence(mistake)),
    mistake.why,
  ];
  return html(
    "section",
    { class: "card mistakes" },
    html("h2", {}, `Misconfigured: ${format.count(mistakes.length, "object")}`),
    parts.foldedTable(["Object", "Now", "Mistake"], shown.map(cells), OPEN_MISTAKES),
    shown.length < mistakes.length && allAsJson(),
  );
}

function skippedTargets(page) {
  const mistaken = new Set(page.mistakes.filter(({ kept }) => !kept).map(({ name }) => name));
  const skipped = page.skipped.filter(({ name }) => !mistaken.has(name));
  if (skipped.length === 0) return null;
  const shown = skipped.slice(0, PAGE_SIZE);
  return parts.card(
    `Not probed: ${format.count(skipped.length, "target")}`,
    parts.table(
      ["Target", "Why"],
      shown.map(({ name, why }) => [name, why]),
    ),
    shown.length < skipped.length && allAsJson(),
  );
}

function welcome() {
  const way = (text, code) => [html("p", {}, text), html("pre", {}, code)];
  return parts.card(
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
  if (page.tracked === 0) {
    const title = "No targets yet";
    const content = [mistakeList(page), welcome(), skippedTargets(page)];
    return { title, headline: [html("h1", {}, title)], content };
  }
  const [state, title] = verdict(page);
  return {
    title,
    searchable: true,
    headline: [html("h1", {}, parts.stateIcon(state), title), stateFilters(page)],
    content: [
      // Always there, so that a mistake's coming or going takes no focus from what follows.
      html("div", {}, mistakeList(page)),
      labelFilters(),
      rows(page),
      html("div", { class: "below" }, parts.dayLegend(), pager(page)),
      skippedTargets(page),
    ],
  };
}
