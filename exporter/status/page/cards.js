// Cards, tables and the small pieces of text that go in them.
import { targetLink } from "./address.js";
import { html } from "./dom.js";
import * as format from "./format.js";

const HALF_A_YEAR_MS = 182 * 86400 * 1000;
const MOST_LINKED = 5;

export const card = (title, ...children) =>
  html(
    "section",
    { class: "card", "data-key": [title].flat()[0] },
    html("h2", {}, title),
    children,
  );

export const quiet = (...text) => html("p", { class: "quiet" }, text);

export const tag = (text) => html("span", { class: "tag" }, text);

export const spans = (texts) => texts.map((text) => html("span", {}, text));

export function time(value) {
  const distant = Math.abs(new Date(value) - Date.now()) > HALF_A_YEAR_MS;
  const text = distant ? format.momentWithYear(value) : format.moment(value);
  return html("time", { datetime: value, title: value }, text);
}

// A long name wraps after a slash rather than within a word.
export const wrappable = (name) => name.split(/(?<=\/)/).map((part) => [part, html("wbr", {})]);

export const targetName = (name) =>
  html("a", { href: targetLink(name) }, html("bdi", {}, wrappable(name)));

// "a, b and c", or the first few "and 20 more".
export function targetLinks(names) {
  const items = names.slice(0, MOST_LINKED).map(targetName);
  if (names.length > MOST_LINKED) items.push(`${format.number(names.length - MOST_LINKED)} more`);
  const before = (index) => (index === items.length - 1 ? " and " : ", ");
  return items.map((item, index) => [index > 0 && before(index), item]);
}

// `link` gives the address for a label's NAME=VALUE.
export const labelChips = (labels, link) =>
  Object.entries(labels).map(([name, value]) =>
    html(
      "a",
      {
        class: "chip",
        href: link(`${name}=${value}`),
        title: "Filter by this label",
        "data-key": name,
      },
      `${name}=${value}`,
    ),
  );

// `kind` is the class that sizes its columns. A phone shows each heading beside its cell. With
// `keys`, a row keeps its node, and so the focus, when the order changes.
export function table(kind, headings, rows, keys = []) {
  const heading = (text) => html("th", { scope: "col" }, text);
  const cell = (content, index) => html("td", { "data-heading": headings[index] }, content);
  const row = (cells, index) => html("tr", { "data-key": keys[index] }, cells.map(cell));
  return html(
    "table",
    { class: kind },
    html("thead", {}, html("tr", {}, headings.map(heading))),
    html("tbody", {}, rows.map(row)),
  );
}

export const folded = (summary, ...children) =>
  html("details", {}, html("summary", {}, summary), children);

// The first `open` rows, and the rest behind a click.
export const foldedTable = (kind, headings, rows, open, keys = []) => [
  table(kind, headings, rows.slice(0, open), keys),
  rows.length > open &&
    folded(
      `${format.number(rows.length - open)} more`,
      table(kind, headings, rows.slice(open), keys.slice(open)),
    ),
];

export function note(kind, lead, why, ...facts) {
  return html(
    "div",
    { class: `trouble ${kind}` },
    html("p", {}, html("strong", {}, lead), " ", why && html("span", { class: "why" }, why)),
    facts.some(Boolean) && html("p", { class: "costs" }, facts.map(sentence)),
  );
}

const sentence = (words) => words && [html("span", {}, words, "."), " "];
