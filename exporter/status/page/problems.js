// What is wrong with sloprobe or its configuration, rather than with a target.
import { card, foldedTable, note, table, wrappable } from "./cards.js";
import { html } from "./dom.js";
import * as format from "./format.js";

const OPEN_MISTAKES = 3;
const MOST_ROWS = 50;

// A hand-over is no fault, and fleet.js tells of peers.
function serverNotice({ kind, message }) {
  if (kind === "handover") return note("fleet", "Hand-over:", html("bdi", {}, message));
  return kind !== "peers" && note("server", "sloprobe itself:", html("bdi", {}, message));
}

export const serverNotices = ({ notices }) => notices.map(serverNotice);

// An Ingress, HTTPRoute or Probe, which is NAMESPACE/KIND/NAME, gives targets whose names go on.
export const concerns = ({ name }, target) =>
  target.name === name || (name.split("/").length === 3 && target.name.startsWith(`${name}/`));

const consequence = ({ kept }) => (kept ? "Last good settings still run" : "Not probed");

export const mistakeNote = (mistake) =>
  note("mistake", `Misconfigured. ${consequence(mistake)}.`, html("bdi", {}, mistake.why));

const allAsJson = () =>
  html("a", { href: "api/v1/targets?scope=fleet&limit=1" }, "All of them, as JSON");

export function mistakeList({ mistakes }) {
  if (mistakes.length === 0) return null;
  const shown = [...mistakes].sort((one, other) => one.kept - other.kept).slice(0, MOST_ROWS);
  const cells = (mistake) => [
    html("bdi", {}, wrappable(mistake.name)),
    html("strong", { class: mistake.kept ? "short" : "missed" }, consequence(mistake)),
    mistake.why,
  ];
  return html(
    "section",
    { class: "card mistakes" },
    html("h2", {}, `Misconfigured: ${format.count(mistakes.length, "object")}`),
    foldedTable("objects", ["Object", "Now", "Mistake"], shown.map(cells), OPEN_MISTAKES),
    shown.length < mistakes.length && allAsJson(),
  );
}

export function skippedTargets(page) {
  const mistaken = new Set(page.mistakes.filter(({ kept }) => !kept).map(({ name }) => name));
  const skipped = page.skipped.filter(({ name }) => !mistaken.has(name));
  if (skipped.length === 0) return null;
  const rows = skipped.slice(0, MOST_ROWS).map(({ name, why }) => [name, why]);
  return card(
    `Not probed: ${format.count(skipped.length, "target")}`,
    table("objects", ["Target", "Why"], rows),
    rows.length < skipped.length && allAsJson(),
  );
}
