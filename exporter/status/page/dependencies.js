// What a target depends on, and what that has cost it.
import { card, quiet, table, targetLinks, targetName } from "./cards.js";
import { html } from "./dom.js";
import * as format from "./format.js";
import { costInWindow, windowName } from "./slo.js";
import { stateLabel } from "./states.js";

export const dependsFact = ({ depends_on: parents = [] }) =>
  parents.length > 0 && html("span", {}, "depends on ", targetLinks(parents));

export function blockedTimeNote({ dependency_seconds: seconds }, excused) {
  if (!(seconds > 0)) return null;
  const time = format.duration(seconds);
  return quiet(
    excused
      ? `Another ${time} was blocked by a dependency, and is excused.`
      : `Of the time spent, ${time} was blocked by a dependency.`,
  );
}

export function dependenciesCard({ dependencies = [], excuse, slos, timezone }) {
  if (dependencies.length === 0) return null;
  const cost = (seconds) =>
    excuse ? `${format.duration(seconds)}, excused` : costInWindow(seconds, slos[0]);
  const row = ({ name, blocking, cost_seconds: seconds }) => [
    targetName(name),
    blocking ? stateLabel("blocked", "Blocking") : "Not blocking",
    seconds > 0 ? cost(seconds) : "None",
  ];
  const overlapping = dependencies.filter((each) => each.cost_seconds > 0).length > 1;
  return card(
    "Dependencies",
    table("dependencies", ["Target", "Now", "Cost"], dependencies.map(row)),
    quiet(
      `The cost is this target's bad time while that one blocked it, ${windowName(slos[0], timezone)}. `,
      `It raises no burn-rate or down alert, ${excuse ? "and spends no" : "but spends"} budget.`,
      overlapping && ` Time that several blocked counts once in all: `,
      overlapping && `${format.duration(slos[0].dependency_seconds)}.`,
    ),
  );
}
