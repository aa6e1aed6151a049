// A target's condition in a word and an icon. Each differs in shape as well as in colour.
import { html, svg } from "./dom.js";
import { capitalised } from "./format.js";

const ICONS = {
  down: "M8 1l7.5 13.5H.5zM7.2 6v4.2h1.6V6zm0 5.2v1.6h1.6v-1.6z",
  blocked: "M8 1a7 7 0 1 0 .01 0zM4 6.9h8v2.2H4z",
  paging:
    "M8 1a4.7 4.7 0 0 0-4.7 4.7V9L1.5 12.5h13L12.7 9V5.7A4.7 4.7 0 0 0 8 1zM6 13.5a2 2 0 0 0 4 0z",
  failing: "M8 .5L15.5 8 8 15.5.5 8zM7.2 4.5V9h1.6V4.5zm0 5.5v1.6h1.6V10z",
  ticket: "M1 3.5h14v3a1.5 1.5 0 0 0 0 3v3H1v-3a1.5 1.5 0 0 0 0-3zM5 6v1.2h6V6zm0 2.8V10h6V8.8z",
  unknown: "M8 1a7 7 0 1 0 .01 0zm0 2a5 5 0 1 0 .01 0z",
  excluded: "M1.5 1.5h13v13h-13zM5 5v6h2V5zm4 0v6h2V5z",
  up: "M8 1a7 7 0 1 0 .01 0zM4.3 8.2l1.1-1.1 1.7 1.7 3.5-3.5 1.1 1.1-4.6 4.6z",
};

export const isFailing = ({ state, streak }) =>
  state !== "excluded" && streak?.result === "failure";

// Down for a parent's outage alone. An older release says nothing of parents.
export const isBlocked = ({ state, blocked_by: parents, down_by_itself: byItself }) =>
  state === "down" && parents?.length > 0 && byItself === false;

// The API's state, unless that would hide a page, failing probes, or that a parent is the cause.
export function conditionOf(target) {
  if (isBlocked(target)) return "blocked";
  if (target.state === "down") return "down";
  if (target.slos.some(({ alert }) => alert === "page")) return "paging";
  return isFailing(target) ? "failing" : target.state;
}

export const isAlarming = (condition) => ["down", "blocked", "paging"].includes(condition);

export const stateIcon = (condition) =>
  svg(
    "svg",
    { class: `icon ${condition}`, viewBox: "0 0 16 16", "aria-hidden": true },
    svg("path", { d: ICONS[condition] }),
  );

export const stateLabel = (condition, word = capitalised(condition)) =>
  html("span", { class: `state ${condition}` }, stateIcon(condition), word);
