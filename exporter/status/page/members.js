// A composite's members, and how much of its budget each has spent.
import { labelLink } from "./address.js";
import { card, foldedTable, quiet, targetLinks, targetName, wrappable } from "./cards.js";
import { selectorOf } from "./composite.js";
import { html } from "./dom.js";
import * as format from "./format.js";
import { shareBar, windowName } from "./slo.js";
import { stateLabel } from "./states.js";

const OPEN_MEMBERS = 10;
const MOST_OF_A_KIND = 50;

// `members` come costliest first. One that is down now may have cost nothing, and still matters.
function worthShowing(members) {
  const inState = (wanted) =>
    members.filter(({ state }) => state === wanted).slice(0, MOST_OF_A_KIND);
  const costliest = members.slice(0, MOST_OF_A_KIND);
  return [...new Set([...inState("down"), ...costliest, ...inState("unknown")])];
}

const timeOrNone = (seconds) => (seconds > 0 ? format.duration(seconds) : "None");

// The rows of the first members that may be blocked. Only their own shards know by whom.
export async function getTroubledMembers(get, { members = [] }) {
  const names = worthShowing(members)
    .filter(({ state }) => state === "down" || state === "excluded")
    .slice(0, OPEN_MEMBERS)
    .map(({ name }) => ["name", name]);
  if (names.length === 0) return [];
  return (await get("targets", [["scope", "fleet"], ["days", 0], ...names])).targets;
}

function stateCell({ name, state }, troubled) {
  if (state === "gone") return stateLabel("unknown", "Gone");
  const parents = troubled.find((each) => each.name === name)?.blocked_by ?? [];
  return [
    stateLabel(state),
    parents.length > 0 && html("small", {}, " blocked by ", targetLinks(parents)),
  ];
}

function row(member, troubled) {
  const { name, state, bad_seconds: bad, spent_seconds: spent, budget_spent: share } = member;
  return [
    state === "gone" ? html("bdi", {}, wrappable(name)) : targetName(name),
    stateCell(member, troubled),
    timeOrNone(bad),
    timeOrNone(spent),
    shareBar(share, format.spent(share), share >= 1 && "over"),
  ];
}

function restNote({ name, composite, members }, shown) {
  const selector = selectorOf(composite);
  const asJson = `api/v1/target?${new URLSearchParams({ name })}`;
  return quiet(
    `These are ${shown.length} of ${format.number(members.length)}: `,
    "the costliest, and the first that are down or unknown. ",
    selector.length > 0
      ? html("a", { href: labelLink(...selector) }, "All with these labels")
      : html("a", { href: asJson }, "All of them, as JSON"),
  );
}

export function membersCard(target) {
  const { composite, members = [], slos, timezone } = target;
  if (!composite) return null;
  if (members.length === 0) return card("Members", quiet("No target has these labels now."));
  const shown = worthShowing(members);
  const headings = ["Member", "State", "Bad time", "Spent", "Of budget"];
  const names = shown.map(({ name }) => name);
  const rows = shown.map((member) => row(member, target.troubledMembers));
  return card(
    "Members",
    foldedTable("members", headings, rows, OPEN_MEMBERS, names),
    quiet(
      `Bad time is the member's own, ${windowName(slos[0], timezone)}. It spends budget only `,
      "while this composite is bad too, and members that are bad together spend equal parts.",
    ),
    shown.length < members.length && restNote(target, shown),
  );
}
