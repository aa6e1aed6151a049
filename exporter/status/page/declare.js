// The form that declares maintenance. Its fields are named after the keys of the API's body.
import { parameters, viewLink } from "./address.js";
import { declareWindow, Failure, getCounts } from "./api.js";
import { card } from "./cards.js";
import { html } from "./dom.js";
import * as fields from "./fields.js";
import { mildNote } from "./fleet.js";
import { summaryOf, unsavedNote, writesOffCard } from "./window_parts.js";

const PERIODS = { now: "From now", span: "Ahead or afterwards" };

const { field, group, input, linesOf, onlyFor, textarea } = fields;

// One for the form, so that a retry makes no second window. Plain HTTP has no randomUUID().
const id = [...crypto.getRandomValues(new Uint8Array(8))]
  .map((byte) => byte.toString(16).padStart(2, "0"))
  .join("");

// Holds the form, and then its outcome. It is kept between drawings, with what was typed.
const place = html("div", { "data-key": "declare" });
let isDeclared = false;

function targetGroup() {
  const lines = (name, given) => textarea(name, parameters().getAll(given), { rows: 3 });
  return group(
    "Targets",
    field("targets", "By name", lines("targets", "target"), "One whole name on each line"),
    field(
      "labels",
      "By label",
      lines("labels", "label"),
      "One on each line, such as team=shop. With names too, a target must match both",
    ),
  );
}

function periodGroup() {
  const zone = `In your time zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone}`;
  const moment = (name) => input(name, "", { type: "datetime-local", max: "9999-12-31T23:59" });
  return group(
    "Period",
    fields.periodChoices(PERIODS, "now"),
    onlyFor("now", field("for", "For", input("for", "30m"), "Such as 10m, 1h30m or 2d")),
    onlyFor(
      "span",
      field("from", "From", moment("from"), zone),
      field("to", "Up to, not including", moment("to")),
    ),
  );
}

const recordGroup = () =>
  group(
    "For the record",
    field("reason", "Reason", input("reason", ""), "Shown in reports"),
    field("author", "Your name", input("author", ""), "Optional. Kept with your login or address"),
  );

function labelsOf(text) {
  const labels = new Map();
  for (const line of linesOf(text)) {
    const [, name, value] = /^([^=]+?)\s*=\s*(.*)$/.exec(line) ?? [];
    if (!name) throw new Failure("refused", `A label is NAME=VALUE, not "${line}".`, "labels");
    if (labels.has(name)) throw new Failure("refused", `"${name}" is there twice.`, "labels");
    labels.set(name, value);
  }
  return Object.fromEntries(labels);
}

function termsOf(form) {
  const data = new FormData(form);
  const text = (name) => data.get(name).trim();
  function moment(name) {
    if (!text(name)) throw new Failure("refused", "Give a date and a time.", name);
    return new Date(text(name)).toISOString().replace(".000", "");
  }
  return {
    targets: linesOf(text("targets")),
    labels: labelsOf(text("labels")),
    ...(text("period") === "now"
      ? { for: text("for") }
      : { from: moment("from"), to: moment("to") }),
    reason: text("reason"),
    author: text("author") || undefined,
  };
}

function showOutcome(declared) {
  const link = (text, href) => html("a", { class: "button", href }, text);
  const outcome = card(
    "Declared",
    html("div", { class: "notice" }, unsavedNote(declared)),
    summaryOf(declared),
    html(
      "div",
      { class: "actions" },
      link("All windows", viewLink("maintenance")),
      link("Declare another", viewLink("declare")),
    ),
  );
  outcome.classList.add("form");
  outcome.tabIndex = -1;
  isDeclared = true;
  place.replaceChildren(outcome);
  outcome.focus();
}

// The ID is taken if an earlier try got through, though its answer did not.
function showTaken() {
  const link = html("a", { href: viewLink("maintenance", { search: id }) }, "See that window");
  const words = "An earlier try of this form was declared, on other terms. ";
  place.querySelector("#form-error").replaceChildren(words, link);
}

async function submit(form) {
  try {
    showOutcome(await declareWindow(id, termsOf(form)));
  } catch (failure) {
    if (failure.field === "id") showTaken();
    else fields.showFailure(failure);
  }
}

export function start() {
  const button = html("button", { class: "button primary" }, "Declare");
  place.append(
    fields.form(
      (form) => fields.whileBusy(button, () => submit(form)),
      targetGroup(),
      periodGroup(),
      recordGroup(),
      html("div", { class: "actions" }, button, fields.errorPlace("form")),
    ),
  );
}

export const load = getCounts;

export function render(answer) {
  const title = "Declare maintenance";
  const effect = "Probes in a window spend no budget. A window in the past corrects the figures.";
  const later = "A missing pod gets the window once it is in touch with its peers.";
  return {
    title,
    headline: [
      html("div", { class: "about" }, html("h1", {}, title), html("p", { class: "facts" }, effect)),
    ],
    content: [
      html("div", { class: "notice" }, mildNote(answer, later)),
      answer.maintenance_writable || isDeclared ? place : writesOffCard(),
    ],
  };
}
