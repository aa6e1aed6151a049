// What a composite is, and how its members stand, in words.
import { targetLinks } from "./cards.js";
import { html } from "./dom.js";
import * as format from "./format.js";

const VOTES = ["up", "down", "unknown", "excluded"];

// The reason that the API gives to the time when no member has a vote.
export const ALL_EXCLUDED = "all members excluded";

const memberCount = ({ members }) => VOTES.reduce((sum, vote) => sum + members[vote], 0);

export const allExcluded = ({ composite }) =>
  composite?.members.excluded > 0 && composite.members.excluded === memberCount(composite);

export const selectorOf = ({ labels }) =>
  Object.entries(labels ?? {}).map(([name, value]) => `${name}=${value}`);

function ruleText(composite) {
  const { rule, at_least: least } = composite;
  const quantity = { all_of: "All", any_of: "Any" }[rule] ?? `At least ${format.number(least)}`;
  const selector = selectorOf(composite).join(", ");
  return [
    `${quantity} of ${format.count(memberCount(composite), "member")}`,
    selector && [" with ", html("bdi", {}, selector)],
  ];
}

// An excluded member leaves the vote.
function votesLevel(composite) {
  const { rule, at_least: least, members } = composite;
  if (members.down === 0) return null;
  const voters = memberCount(composite) - members.excluded;
  const needed = { all_of: voters, any_of: 1 }[rule] ?? Math.min(least, voters);
  return voters - members.down < needed ? "missed" : "short";
}

const votesText = ({ members }) =>
  VOTES.filter((vote) => vote === "up" || members[vote] > 0)
    .map((vote) => `${format.number(members[vote])} ${vote}`)
    .join(", ");

export const compositeFacts = ({ composite }) =>
  composite && [
    html("span", {}, ruleText(composite)),
    html("span", { class: votesLevel(composite) }, votesText(composite)),
  ];

export const failedMembers = ({ members }) =>
  members?.length > 0 && [
    members.length === 1 ? "Member " : "Members ",
    targetLinks(members),
    " failed",
  ];

const membersAre = (amount) => `${format.count(amount, "member")} ${amount === 1 ? "is" : "are"}`;

// A failure short of the threshold has no outage to name its members.
export function compositeCause({ composite, last_outage: outage, streak }) {
  const failed = outage && (!outage.end || streak?.result !== "failure") && failedMembers(outage);
  if (failed) return [failed, "."];
  const { down } = composite.members;
  return down > 0 ? `${membersAre(down)} down.` : "Too few members were up.";
}

export function whyUndecided({ composite }) {
  if (memberCount(composite) === 0) return "It has no members.";
  const { unknown } = composite.members;
  return unknown > 0 ? `${membersAre(unknown)} unknown.` : "It awaits its members' verdicts.";
}
