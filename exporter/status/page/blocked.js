// The causes that stand for blocked targets, so that one outage is one item.
import { blockedLink } from "./address.js";
import { folded, note, targetLinks, targetName } from "./cards.js";
import { html } from "./dom.js";
import * as format from "./format.js";
import { conditionOf } from "./states.js";

export const OPEN_CAUSES = 5;

// A parent blocks for an interval beyond its bad time.
const STANDINGS = {
  down: "It is down.",
  paging: "It is paging.",
  failing: "It is failing, but not yet down.",
  unknown: "It has failed, and has no verdict now.",
  excluded: "It has failed, and is excluded now.",
  up: "It failed a moment ago, and is up now.",
};

// Each parent with the number of targets that it blocks, most first. An older release tells none.
const causesOf = ({ blocked = {} }) =>
  new Map(Object.entries(blocked).sort(([, one], [, other]) => other - one));

// Those of a list that have no outage among its rows to stand under.
export function causesWithoutRow(page) {
  const shown = page.targets.filter(({ state }) => state === "down").map(({ name }) => name);
  return [...causesOf(page)].filter(([name]) => !shown.includes(name));
}

const showThem = (href, amount) => html("a", { href }, amount === 1 ? "Show it" : "Show them");

// For the parent's own row or page. `counts` is an answer of the list that no filter narrows.
export function blocksNote({ name }, counts) {
  const amount = causesOf(counts).get(name);
  if (!amount) return null;
  const lead = `Blocks ${format.count(amount, "target")}.`;
  return note("blocked", lead, showThem(blockedLink(name), amount));
}

function standing(parent) {
  const condition = conditionOf(parent);
  return STANDINGS[condition] ?? ["It is itself blocked by ", targetLinks(parent.blocked_by), "."];
}

// `parents` are the rows of the first few causes, if their shards answered.
export function causeNotes(page, parents, labels) {
  const noun = labels.length > 0 ? "matching target" : "target";
  const notes = causesWithoutRow(page).map(([name, amount]) => {
    const parent = parents.find((each) => each.name === name);
    return note(
      "blocked",
      [targetName(name), ` blocks ${format.count(amount, noun)}.`],
      [parent && [standing(parent), " "], showThem(blockedLink(name, labels), amount)],
    );
  });
  const rest = notes.slice(OPEN_CAUSES);
  return [
    notes.slice(0, OPEN_CAUSES),
    rest.length > 0 && folded(format.count(rest.length, "more cause"), rest),
  ];
}
