// The list of declared maintenance windows. The API gives them all, so it is searched and paged here.
import { linkWith, parameter, viewLink } from "./address.js";
import { note, quiet, table } from "./cards.js";
import { byId, html } from "./dom.js";
import { askToEnd } from "./ending.js";
import { gapNote } from "./fleet.js";
import * as format from "./format.js";
import { lastOffset, PAGE_SIZE, pager } from "./pager.js";
import * as parts from "./window_parts.js";

const HEADINGS = ["State", "Reason", "Targets", "When", "By"];
const TIERS = { active: 0, scheduled: 1, ended: 2, cancelled: 2 };

let shown = [];
// Says what the reader last did. It is kept between drawings.
const outcome = html("div", { class: "notice", "data-key": "outcome", tabindex: -1 });

export const load = (get) => get("maintenance", {});

// Active ones, the newest first. Then the soonest to come, and then the rest, the newest first.
const inOrder = (windows) =>
  windows
    .map((each) => {
      const from = Date.parse(each.from);
      return { each, tier: TIERS[each.state], rank: each.state === "scheduled" ? from : -from };
    })
    .sort((one, other) => one.tier - other.tier || one.rank - other.rank)
    .map(({ each }) => each);

function matching(windows) {
  const search = (parameter("search") ?? "").trim().toLowerCase();
  const words = ({ id, state, reason, targets, labels, created_by: maker }) => [
    ...[id, state, reason, maker, ...targets],
    ...Object.entries(labels).map((label) => label.join("=")),
  ];
  const matches = (each) => words(each).some((word) => word?.toLowerCase().includes(search));
  return search ? windows.filter(matches) : windows;
}

function buttons({ id, state, reason }) {
  const button = (value, text) =>
    html(
      "button",
      {
        class: "button",
        value,
        "data-id": id,
        "data-key": value,
        "aria-label": `${text}: ${reason}`,
      },
      text,
    );
  return html(
    "div",
    { class: "actions" },
    state === "active" && button("end", "End now"),
    state !== "cancelled" && button("cancel", "Cancel"),
  );
}

function windowTable(writable) {
  const cells = (each) => [
    parts.stateTag(each),
    parts.reasonOf(each),
    parts.coverOf(each),
    parts.periodOf(each),
    parts.makersOf(each),
    ...(writable ? [buttons(each)] : []),
  ];
  const ids = shown.map(({ id }) => id);
  return table("windows", writable ? [...HEADINGS, "Change"] : HEADINGS, shown.map(cells), ids);
}

function nothing({ windows }) {
  const all = html("a", { href: linkWith({ search: "" }) }, "Show all windows");
  const words = windows.length > 0 ? ["None matches. ", all] : "None has been declared.";
  return html("p", { class: "nothing" }, words);
}

function headline({ windows, writable }) {
  const amount = (state) => {
    const { length } = windows.filter((each) => each.state === state);
    return length > 0 && html("span", {}, `${format.number(length)} ${state}`);
  };
  return [
    html(
      "div",
      { class: "about" },
      html("h1", {}, "Maintenance"),
      windows.length > 0 && html("p", { class: "facts" }, Object.keys(TIERS).map(amount)),
    ),
    writable && html("a", { class: "button", href: viewLink("declare") }, "Declare maintenance"),
  ];
}

export function render(answer) {
  const found = inOrder(matching(answer.windows));
  const total = found.length;
  const offset = Math.min(Math.max(0, parseInt(parameter("offset")) || 0), lastOffset(total));
  shown = found.slice(offset, offset + PAGE_SIZE);
  const next = offset + PAGE_SIZE < total && { offset: offset + PAGE_SIZE };
  const unseen = "A window that was just declared or ended there may not show yet.";
  return {
    title: "Maintenance",
    controls: answer.windows.length > 0 ? ["search"] : [],
    headline: headline(answer),
    content: [
      html("div", { class: "notice" }, gapNote(answer, unseen)),
      outcome,
      !answer.writable && parts.writesOffCard(),
      html(
        "section",
        { class: "card paged", "aria-label": "Declared windows", tabindex: -1 },
        total > 0 ? windowTable(answer.writable) : nothing(answer),
      ),
      html(
        "div",
        { class: "below" },
        quiet("Windows from the configuration or an annotation are on each target's page."),
        pager({ offset, total }, shown.length, next),
      ),
    ],
  };
}

export function start(refresh) {
  byId("search").setAttribute("aria-label", "Search windows");
  byId("search").placeholder = "Reason, target, label, person or ID";

  // The button may be gone after the refresh, so the focus goes to the outcome.
  function onEnded(ended) {
    const lead = `${format.capitalised(ended.state)}:`;
    const notes = [note("fleet", lead, html("bdi", {}, ended.reason)), parts.unsavedNote(ended)];
    outcome.replaceChildren(...notes.filter(Boolean));
    outcome.focus();
    refresh();
  }

  byId("content").addEventListener("click", ({ target }) => {
    const chosen = target.matches("button") && shown.find(({ id }) => id === target.dataset.id);
    if (chosen) askToEnd(chosen, target.value, onEnded);
  });
}
