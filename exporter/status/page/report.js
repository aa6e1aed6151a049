// The form that asks for a report. Its fields are named after the parameters of /api/v1/report, and
// the address keeps them, so that Back and a bookmark bring the same form.
import { parameter, parameters, viewLink } from "./address.js";
import { checkReport, Failure } from "./api.js";
import { html } from "./dom.js";
import * as fields from "./fields.js";

const PERIODS = { window: "Each SLO's own window", month: "A month", span: "Any span" };
const FORMATS = {
  html: "A page to read, print or send",
  markdown: "Markdown",
  csv: "CSV",
  json: "JSON",
  table: "Plain text",
};
// These come from the page that linked here, and can only be turned off.
const INHERITED = {
  target: "Only ",
  state: "Only those now ",
  alert: "Only those now with a ",
  blocked_by: "Only those now blocked by ",
};
const QUORUMS = {
  any: "Any replica saw it bad",
  majority: "Most replicas saw it bad",
  all: "All replicas saw it bad",
};

const { field, group, input, onlyFor, select } = fields;

const textField = (name, label, attributes, hint) =>
  field(name, label, input(name, parameter(name), attributes), hint);

// Firefox and Safari have no <input type="month">.
function monthField() {
  const today = new Date();
  const last = new Date(Date.UTC(today.getFullYear(), today.getMonth() - 1));
  const given = /^\d{4}-\d\d$/.test(parameter("month")) ? parameter("month") : last.toISOString();
  const [year, month] = given.split("-");
  const option = (_, index) => [
    String(index + 1).padStart(2, "0"),
    new Date(2000, index).toLocaleString("en", { month: "long" }),
  ];
  const controls = [
    select("month", month, Array.from({ length: 12 }, option)),
    input("year", year, {
      type: "number",
      "aria-label": "Year",
      "aria-describedby": "month-error",
    }),
  ];
  return field("month", "Month", html("div", { class: "pair" }, controls));
}

function chosenPeriod() {
  if (parameter("month")) return "month";
  return parameter("from") || parameter("to") ? "span" : "window";
}

function periodGroup() {
  const zones = ["UTC", ...Intl.supportedValuesOf("timeZone")].map((value) =>
    html("option", { value }),
  );
  return group(
    "Period",
    fields.periodChoices(PERIODS, chosenPeriod()),
    onlyFor(
      "window",
      html("small", { class: "wide" }, "As of now: the figures of the status page."),
    ),
    onlyFor("month", monthField()),
    onlyFor(
      "span",
      textField("from", "From", {}, "Such as 2026-11-03, 2026-11-03 22:00, or 7d for a week ago"),
      textField("to", "Up to, not including", { placeholder: "Now" }),
    ),
    textField("timezone", "Time zone", { placeholder: "Each SLO's own", list: "zones" }),
    html("datalist", { id: "zones" }, zones),
  );
}

function targetGroup() {
  const inherited = Object.entries(INHERITED)
    .filter(([name]) => parameter(name))
    .map(([name, lead]) =>
      fields.checkbox(name, parameter(name), lead, html("bdi", {}, parameter(name))),
    );
  const labels = fields.textarea("label", parameters().getAll("label"), { rows: 2 });
  return group(
    "Targets",
    inherited,
    textField("search", "Search", {}, "Part of a name, URL or label"),
    field("label", "Labels", labels, "One on each line, such as team=shop"),
  );
}

const layoutGroup = () =>
  group(
    "Layout",
    textField("group_by", "Group by", {}, "A label's name, such as team"),
    field("format", "Format", select("format", parameter("format"), Object.entries(FORMATS))),
  );

function quorumPart() {
  const choice = select("quorum", parameter("quorum"), Object.entries(QUORUMS));
  return html(
    "details",
    { open: Boolean(parameter("quorum")) },
    html("summary", {}, "Where replicas disagree"),
    html("div", { class: "fields" }, field("quorum", "A moment is bad if", choice)),
  );
}

// What the form asks for, as parameters. An empty field gives none.
function choices(form) {
  const data = new FormData(form);
  const entry = (name) => [name, data.get(name)];
  const trimmed = (name) => [name, data.get(name).trim()];
  const period = {
    window: [["window", "true"]],
    month: [["month", `${data.get("year")}-${data.get("month")}`]],
    span: ["from", "to"].map(trimmed),
  };
  const all = [
    ...period[data.get("period")],
    ...["timezone", "search", "group_by", "format"].map(trimmed),
    ...Object.keys(INHERITED).map(entry),
    ...fields.linesOf(data.get("label")).map((label) => ["label", label]),
    ["quorum", data.get("quorum") !== "any" && data.get("quorum")],
  ];
  return new URLSearchParams(all.filter(([, value]) => value));
}

async function submit(form, button) {
  const query = choices(form);
  if (form.elements.period.value === "span" && !query.has("from")) {
    return fields.showFailure(new Failure("refused", "Say where the span begins.", "from"));
  }
  history.replaceState(null, "", viewLink("report", query));
  query.set("scope", "fleet");
  if (!query.has("timezone")) query.set("timezone", "slo");
  try {
    await checkReport(query);
    if (button?.value === "download") query.set("download", true);
    location.assign(`api/v1/report?${query}`);
  } catch (failure) {
    fields.showFailure(failure);
  }
}

export const reportForm = () =>
  fields.form(
    submit,
    periodGroup(),
    targetGroup(),
    layoutGroup(),
    quorumPart(),
    html(
      "div",
      { class: "actions" },
      html("button", { class: "button primary", value: "open" }, "Open"),
      html("button", { class: "button", value: "download" }, "Download"),
      fields.errorPlace("form"),
    ),
  );
