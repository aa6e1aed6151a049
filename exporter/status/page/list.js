// The list of all targets, a page at a time.
import { FILTERS, linkWith, parameter, pick } from "./address.js";
import { card, spans } from "./cards.js";
import { dayLegend } from "./days.js";
import { html } from "./dom.js";
import * as format from "./format.js";
import { headline, labelFilters, verdict } from "./headline.js";
import * as hold from "./hold.js";
import { mistakeList, serverNotices, skippedTargets } from "./problems.js";
import { removedRow, row } from "./row.js";
import { isAlarming } from "./states.js";

const PAGE_SIZE = 50;
// So many long names still fit in the request line that a proxy allows.
const NAMES_AT_ONCE = 10;

const namesOf = (targets) => targets.map(({ name }) => name);

function getPage(get, place) {
  const sort = parameter("sort") === "name" ? "name" : "urgent";
  return get("targets", [...pick(FILTERS), ...place, ["sort", sort], ["limit", PAGE_SIZE]]);
}

async function getLastPage(get, { total }) {
  const offset = Math.max(0, Math.ceil(total / PAGE_SIZE) - 1) * PAGE_SIZE;
  const page = await getPage(get, [["offset", offset]]);
  history.replaceState(null, "", linkWith({ offset }));
  return page;
}

// The rows and the pager of `held`, with present figures for each. `next` has to be the held one
// too, or Next would skip the targets that have moved up behind these.
async function inHeldOrder(get, page, held) {
  const names = namesOf(held.targets);
  const fresh = new Map(page.targets.map((target) => [target.name, target]));
  const missing = names.filter((name) => !fresh.has(name));
  while (missing.length > 0) {
    const query = missing.splice(0, NAMES_AT_ONCE).map((name) => ["name", name]);
    for (const target of (await get("targets", query)).targets) fresh.set(target.name, target);
  }
  const outdated = JSON.stringify(names) !== JSON.stringify(namesOf(page.targets));
  if (!outdated) return { ...page, held: true };
  const targets = names.map((name) => fresh.get(name) ?? { name, removed: true });
  const { offset, total, next } = held;
  return { ...page, offset, total, next, targets, held: true, outdated };
}

export async function load(get) {
  const narrowed = String(pick(["search", "label"])) !== "";
  const [page, everything] = await Promise.all([
    getPage(get, pick(["offset", "after"])),
    narrowed && get("targets", { sort: "name", limit: 1, days: 0 }),
  ]);
  const held = hold.heldPage();
  if (held) return { ...(await inHeldOrder(get, page, held)), everything };
  const emptied = page.targets.length === 0 && String(pick(["offset", "after"])) !== "";
  return { ...(emptied ? await getLastPage(get, page) : page), everything };
}

function rows(page) {
  const items = page.targets.map((target) =>
    target.removed ? removedRow(target.name) : row(target, page),
  );
  const all = html("a", { href: "?" }, "Show all targets");
  return html(
    "section",
    { id: "targets", class: "card list", "aria-label": "Targets", tabindex: -1 },
    html(
      "div",
      { class: "row headings", "aria-hidden": true },
      spans(["State", "Target"]),
      html("div", { class: "slo" }, spans(["Achieved", "Error budget"])),
      spans(["Last 30 days"]),
    ),
    html("ul", {}, items.length > 0 ? items : html("li", { class: "nothing" }, "None. ", all)),
  );
}

function pager({ offset, total, next, targets }) {
  if (targets.length === 0 || (offset === 0 && !next)) return null;
  const step = (text, place) =>
    html("a", { class: "button", href: linkWith(place), "data-key": text }, text);
  const [first, last, all] = [offset + 1, offset + targets.length, total].map(format.number);
  return html(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    offset > 0 && step("Previous", { offset: Math.max(0, offset - PAGE_SIZE) }),
    html("span", {}, `${first}–${last} of ${all}`),
    next && step("Next", { after: next }),
  );
}

const heldNote = ({ outdated }) =>
  html(
    "p",
    { class: "held", role: "status", "data-key": "held" },
    outdated && [
      "The order is held while you read. ",
      html("a", { href: location.search || "?" }, "Update it"),
    ],
  );

function welcome() {
  const way = (text, code) => [html("p", {}, text), html("pre", {}, code)];
  return card(
    "Add a target",
    way("On the command line:", "sloprobe --target https://example.com/healthz"),
    way("Or in sloprobe.yml, then send SIGHUP:", "targets:\n  - https://example.com/healthz"),
    way("In Kubernetes, list what could have an SLO:", "sloprobe discover"),
    way(
      "Or, with discovery on, annotate a Service:",
      "kubectl annotate service NAME sloprobe.io/probe=true",
    ),
  );
}

export function render(page) {
  hold.remember(page);
  const problems = html("div", { class: "notice steady" }, serverNotices(page), mistakeList(page));
  if (page.tracked === 0) {
    const title = "No targets yet";
    const content = [problems, welcome(), skippedTargets(page)];
    return { title, headline: [html("h1", {}, title)], content };
  }
  const [condition, title] = verdict(page);
  return {
    title,
    alarming: isAlarming(condition),
    searchable: true,
    headline: headline(page),
    content: [
      problems,
      labelFilters(),
      heldNote(page),
      rows(page),
      html("div", { class: "below" }, dayLegend(), pager(page)),
      skippedTargets(page),
    ],
  };
}
