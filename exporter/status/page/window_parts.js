// The parts that show a declared maintenance window.
import { labelLink, targetLink } from "./address.js";
import { card, folded, labelChips, note, time, wrappable } from "./cards.js";
import { html } from "./dom.js";
import * as format from "./format.js";

const OPEN_NAMES = 4;

export const stateTag = ({ state }) =>
  html("span", { class: `tag ${state}` }, format.capitalised(state));

export const reasonOf = ({ reason, id }) => [html("bdi", {}, reason), html("small", {}, "ID ", id)];

export function periodOf({ state, from, to, planned_to: planned }) {
  const length = format.secondsBetween(from, to);
  // One that was withdrawn, or ended before it began, is told by what was asked for.
  const isVoid = state === "cancelled" || length <= 0;
  const isCut = format.secondsBetween(to, planned) > 0;
  const asked = format.duration(format.secondsBetween(from, planned));
  const excused = isCut ? `${format.duration(length)} of the ${asked} declared` : asked;
  return [
    html("div", {}, time(from)),
    html("div", {}, "to ", time(isVoid ? planned : to)),
    html("small", {}, isVoid ? "Excuses nothing" : excused),
  ];
}

export function coverOf({ targets, labels }) {
  const link = (name) => html("div", {}, html("a", { href: targetLink(name) }, wrappable(name)));
  const more = targets.slice(OPEN_NAMES);
  const hasLabels = Object.keys(labels).length > 0;
  return [
    targets.slice(0, OPEN_NAMES).map(link),
    more.length > 0 && folded(`${format.number(more.length)} more`, more.join(", ")),
    hasLabels && targets.length > 0 && html("small", {}, "if labelled"),
    hasLabels && html("div", { class: "chips" }, labelChips(labels, labelLink)),
  ];
}

export function makersOf(declared) {
  const { state, created_by: maker, created_at: made, ended_by: ender, ended_at: ended } = declared;
  const verb = state === "cancelled" ? "Cancelled" : "Ended";
  return [
    html("bdi", {}, maker),
    html("small", {}, time(made)),
    ended && [
      html("div", {}, `${verb} by `, html("bdi", {}, ender)),
      html("small", {}, time(ended)),
    ],
  ];
}

export function summaryOf(declared) {
  const fact = (name, ...value) => [html("dt", {}, name), html("dd", {}, value)];
  return html(
    "dl",
    { class: "summary" },
    fact("State", stateTag(declared)),
    fact("Reason", reasonOf(declared)),
    fact("Targets", coverOf(declared)),
    fact("When", periodOf(declared)),
    fact("By", makersOf(declared)),
  );
}

// For the answer to a write.
export const unsavedNote = ({ saved }) =>
  saved === false &&
  note("server", "Not on disk.", "It holds now, but a restart may lose it. The log says why.");

export const writesOffCard = () =>
  card(
    "Writes are off",
    html(
      "p",
      { class: "prose" },
      "To declare, end or cancel maintenance here, start sloprobe with ",
      html("code", {}, "--web.enable-maintenance-api"),
      ". A window can change an SLO's past, so also set a password with ",
      html("code", {}, "--web.config.file"),
      ".",
    ),
  );
