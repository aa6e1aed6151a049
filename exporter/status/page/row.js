// One target in the list.
import { linkWith, parameters, targetLink } from "./address.js";
import { blocksNote } from "./blocked.js";
import { labelChips, note, wrappable } from "./cards.js";
import { compositeFacts } from "./composite.js";
import { dayAxis, dayStrip } from "./days.js";
import { html } from "./dom.js";
import { concerns } from "./problems.js";
import { requestFacts } from "./requests.js";
import * as figures from "./slo.js";
import { conditionOf, stateLabel } from "./states.js";
import { troubles } from "./trouble.js";
import { leaderFact, podsFact } from "./workload.js";

function sloLine(slo, zone) {
  return html(
    "div",
    { class: "slo" },
    html(
      "div",
      {},
      figures.achieved(slo),
      " ",
      html("small", {}, figures.againstObjective(slo)),
      " ",
      figures.alertTag(slo),
    ),
    html("div", { class: "remaining" }, figures.budgetLeft(slo), figures.budgetBar(slo)),
    html("small", { class: "scope" }, `${figures.sloName(slo)}, ${figures.windowName(slo, zone)}`),
    figures.coverageNote(slo),
  );
}

const nameLink = (name) => html("a", { class: "name", href: targetLink(name) }, wrappable(name));

function who(target, { now, mistakes }) {
  const withLabel = (label) =>
    linkWith({ label: [...new Set([...parameters().getAll("label"), label])] });
  const facts = [
    compositeFacts(target),
    requestFacts(target),
    podsFact(target),
    leaderFact(target, now),
    mistakes.some((mistake) => concerns(mistake, target)) &&
      html("span", { class: "short" }, "Misconfigured"),
  ];
  // The name says which workload it is.
  const labels = { ...target.labels };
  if (target.source === "kubernetes") delete labels.target_workload;
  return html(
    "div",
    { class: "who" },
    nameLink(target.name),
    facts.some(Boolean) && html("p", { class: "facts" }, facts),
    html("div", { class: "chips" }, labelChips(labels, withLabel)),
  );
}

const item = (name, ...children) => html("li", { class: "row steady", "data-key": name }, children);

export function row(target, page) {
  const lines = target.slos.map((slo) => sloLine(slo, target.timezone));
  // A parent that is not down may be far down the list, so it is named above a folded one.
  const tellsOfBlocked = target.state === "down" || !page.parents;
  return item(
    target.name,
    stateLabel(conditionOf(target)),
    who(target, page),
    html("div", { class: "slos" }, lines),
    html("div", { class: "days" }, dayStrip(target), dayAxis(target)),
    troubles(target, page.now, ["page"]),
    tellsOfBlocked && blocksNote(target, page.everything || page),
  );
}

// Stands for a target that was removed, or lost with its shard, while the list was held.
export const absentRow = ({ name, removed }) =>
  item(
    name,
    stateLabel("unknown"),
    html("div", { class: "who" }, nameLink(name)),
    note("unknown", removed ? "No longer tracked." : "Not in the shards that answer."),
  );
