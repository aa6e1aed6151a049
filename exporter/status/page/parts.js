// What the list and a target's own page both show.
import { html, svg } from "./dom.js";
import * as format from "./format.js";

const STATES = {
  up: {
    word: "Up",
    icon: "M8 1a7 7 0 1 0 .01 0zM4.3 8.2l1.1-1.1 1.7 1.7 3.5-3.5 1.1 1.1-4.6 4.6z",
  },
  down: { word: "Down", icon: "M8 1l7.5 13.5H.5zM7.2 6v4.2h1.6V6zm0 5.2v1.6h1.6v-1.6z" },
  excluded: { word: "Excluded", icon: "M1.5 1.5h13v13h-13zM5 5v6h2V5zm4 0v6h2V5z" },
  unknown: { word: "Unknown", icon: "M8 1a7 7 0 1 0 .01 0zm0 2a5 5 0 1 0 .01 0z" },
};

export const stateIcon = (state) =>
  svg(
    "svg",
    { class: `icon ${state}`, viewBox: "0 0 16 16", "aria-hidden": true },
    svg("path", { d: STATES[state].icon }),
  );

export const stateLabel = (state) =>
  html("span", { class: `state ${state}` }, stateIcon(state), STATES[state].word);

// A long name wraps after a slash rather than within a word.
export const wrappable = (name) => name.split(/(?<=\/)/).map((part) => [part, html("wbr", {})]);

export const alertTag = ({ alert }) =>
  alert &&
  html(
    "span",
    { class: `tag ${alert}`, title: `The ${alert} alert is firing` },
    format.capitalised(alert),
  );

export function runbookLink({ runbook }) {
  return (
    /^https?:\/\//i.test(runbook) && html("a", { href: runbook, rel: "noreferrer" }, "Runbook")
  );
}

// `link` gives the address for a label's NAME=VALUE.
export const labelChips = ({ labels }, link) =>
  Object.entries(labels).map(([name, value]) =>
    html(
      "a",
      { class: "chip", href: link(`${name}=${value}`), title: "Filter by this label" },
      `${name}=${value}`,
    ),
  );

// Why a workload is idle, by the reason that the API gives to that time.
export const IDLE_REASONS = {
  "scaled to zero": "Scaled to zero",
  starting: "Starting its first pods",
};

// Why a workload is not probed, or else null. An idle one needs no pod to pass.
export function idleCause({ pods }) {
  if (pods?.needed !== 0) return null;
  return IDLE_REASONS[pods.wanted === 0 ? "scaled to zero" : "starting"];
}

// A rollout can have more pods than it wants.
const podsText = ({ passing, wanted }) =>
  passing > wanted
    ? `${format.count(passing, "pod")} passing, ${wanted.toLocaleString("en")} wanted`
    : `${passing.toLocaleString("en")} of ${format.count(wanted, "pod")} passing`;

function podsLevel({ passing, needed, wanted }) {
  if (passing < needed) return "missed";
  return passing < wanted && "short";
}

export const podsFact = (target) =>
  target.pods &&
  !idleCause(target) &&
  html("span", { class: podsLevel(target.pods) }, podsText(target.pods));

export const leaderName = ({ pod, holder }) => pod ?? holder;

export function leaderFact({ leader }, now) {
  if (!leader) return null;
  if (leader.state === "none") return html("span", { class: "missed" }, "No leader");
  if (leader.state === "unknown") return html("span", {}, "Leader not known");
  const lasted = leader.since && ` for ${format.elapsed(leader.since, now)}`;
  return html("span", {}, "Led by ", html("bdi", {}, leaderName(leader)), lasted);
}

// An Ingress, HTTPRoute or Probe, which is NAMESPACE/KIND/NAME, gives targets whose names go on.
export const concerns = ({ name }, target) =>
  target.name === name || (name.split("/").length === 3 && target.name.startsWith(`${name}/`));

export const consequence = ({ kept }) => (kept ? "Last good settings still run" : "Not probed");

// Since when and why, for a target that is not up.
export function trouble(target, now) {
  const { state, last_outage: outage, last_failure: failure } = target;
  const note = (lead, text) =>
    html(
      "p",
      { class: `trouble ${state}` },
      html("strong", {}, lead),
      text && [" ", html("span", {}, text)],
    );
  if (state === "excluded" && idleCause(target))
    return note(`${idleCause(target)}.`, "It is not probed, and spends no budget.");
  if (state === "excluded")
    return note("In maintenance or startup grace.", "Probes spend no budget.");
  if (state === "unknown") return note("No recent verdict.", failure?.error);
  if (state !== "down" || !outage) return null;
  const { reason, error } = failure?.result === "failure" ? failure : outage;
  const lasted = format.elapsed(outage.start, now);
  return note(`Down for ${lasted}${reason ? ` (${reason})` : ""}.`, error);
}

export const achieved = ({ availability, met }) =>
  html(
    "strong",
    { class: met === false ? "missed" : null },
    availability === null ? "–" : format.percent(availability),
  );

export const againstObjective = ({ met, objective }) =>
  `${met === false ? "below" : "objective"} ${format.objective(objective)}`;

export function budgetText({ budget_remaining: left }) {
  return left < 0 ? `${format.percent(-left, 1)} over` : `${format.percent(left, 1)} left`;
}

export function budgetBar({ budget_remaining: left }) {
  const level = left <= 0 ? "spent" : left < 0.25 ? "low" : "ample";
  const bar = svg("rect", { width: `${Math.max(left, 0) * 100}%`, height: "100%" });
  return svg("svg", { class: `budget ${level}`, "aria-hidden": true }, bar);
}

const DAY_KINDS = {
  good: "No failure",
  dented: "Failures, objective met",
  bad: "Objective missed",
  maintenance: "Time excluded",
  sparse: "Mostly unknown",
  blank: "No data",
};

function dayKind(day) {
  if (day.met === false) return "bad";
  if (day.bad_seconds > 0) return "dented";
  if (day.excluded_seconds > 0) return "maintenance";
  if (day.met === null) return "blank";
  return day.unknown_seconds > day.good_seconds ? "sparse" : "good";
}

function describeDay(day) {
  const { good_seconds: good, bad_seconds: bad } = day;
  const spans = ["bad", "excluded", "unknown"]
    // A probe weighs a whole interval, so a sliver of most days is left unknown.
    .filter((kind) => day[`${kind}_seconds`] > (kind === "unknown" ? 60 : 0))
    .map((kind) => `${format.duration(day[`${kind}_seconds`])} ${kind}`);
  const figure = day.met === null ? "no verdict" : format.percent(good / (good + bad));
  return `${format.date(day.date)}: ${[figure, ...spans].join(", ")}`;
}

export function dayStrip({ days }) {
  const kinds = days.map(dayKind);
  const summary = Object.entries(DAY_KINDS)
    .filter(([kind]) => kinds.includes(kind))
    .map(
      ([kind, name]) =>
        `${name}: ${format.count(kinds.filter((each) => each === kind).length, "day")}`,
    );
  return html(
    "div",
    { class: "strip", role: "img", "aria-label": summary.join(". ") },
    days.map((day, index) => html("i", { class: `day ${kinds[index]}`, title: describeDay(day) })),
  );
}

export const dayLegend = () =>
  html(
    "p",
    { class: "legend" },
    Object.entries(DAY_KINDS).map(([kind, name]) =>
      html("span", {}, html("i", { class: `day ${kind}` }), name),
    ),
  );

export const card = (title, ...children) =>
  html("section", { class: "card" }, html("h2", {}, title), children);

export const table = (headings, rows) =>
  html(
    "table",
    {},
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        headings.map((heading) => html("th", { scope: "col" }, heading)),
      ),
    ),
    html(
      "tbody",
      {},
      rows.map((cells) =>
        html(
          "tr",
          {},
          cells.map((cell) => html("td", {}, cell)),
        ),
      ),
    ),
  );

// The first `open` rows, and the rest behind a click.
export const foldedTable = (headings, rows, open) => [
  table(headings, rows.slice(0, open)),
  rows.length > open &&
    html(
      "details",
      {},
      html("summary", {}, `${(rows.length - open).toLocaleString("en")} more`),
      table(headings, rows.slice(open)),
    ),
];
