// The fields of a form. Each has a label, perhaps a hint, and a place for its error.
import { byId, html } from "./dom.js";
import { capitalised } from "./format.js";

const NO_ANSWER = {
  lost: "Lost contact with sloprobe. Try again.",
  locked: "Sign in again: reload this page.",
};

export const errorPlace = (name) =>
  html("p", { id: `${name}-error`, class: "error", role: "alert" });

const described = (name) => ({ id: `${name}-field`, name, "aria-describedby": `${name}-error` });

export const field = (name, label, controls, hint) =>
  html(
    "div",
    { class: "field" },
    html("label", { for: `${name}-field` }, label),
    controls,
    hint && html("small", {}, hint),
    errorPlace(name),
  );

export const group = (legend, ...children) =>
  html("fieldset", {}, html("legend", {}, legend), html("div", { class: "fields" }, children));

const VERBATIM = { autocomplete: "off", autocapitalize: "none", spellcheck: "false" };

export const input = (name, value, attributes = {}) =>
  html("input", { ...described(name), ...VERBATIM, value, ...attributes });

export const textarea = (name, lines, attributes) =>
  html("textarea", { ...described(name), ...VERBATIM, ...attributes }, lines.join("\n"));

// `options` are pairs of a value and its text.
export const select = (name, chosen, options) =>
  html(
    "select",
    described(name),
    options.map(([value, text]) => html("option", { value, selected: value === chosen }, text)),
  );

const radio = (name, value, checked, text) =>
  html("label", { class: "choice" }, html("input", { type: "radio", name, value, checked }), text);

// `periods` maps each value to its text.
export const periodChoices = (periods, chosen) =>
  html(
    "div",
    { class: "choices wide" },
    Object.entries(periods).map(([value, text]) => radio("period", value, value === chosen, text)),
  );

export const onlyFor = (period, ...children) => html("div", { "data-period": period }, children);

// A form that shows the fields of the chosen period. `submit` takes it and the button pressed.
export function form(submit, ...children) {
  const element = html("form", { class: "card form", novalidate: true }, children);
  function showPeriod() {
    for (const part of element.querySelectorAll("[data-period]")) {
      part.hidden = part.dataset.period !== element.elements.period.value;
    }
  }
  element.addEventListener("change", showPeriod);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    clearErrors(element);
    submit(element, event.submitter);
  });
  showPeriod();
  return element;
}

export const linesOf = (text) =>
  text
    .split(/\r?\n/)
    .map((line) => line.trim())
    .filter(Boolean);

export const checkbox = (name, value, ...text) =>
  html(
    "div",
    { class: "field wide" },
    html(
      "label",
      { class: "choice" },
      input(name, value, { type: "checkbox", checked: true }),
      html("span", {}, text),
    ),
    errorPlace(name),
  );

function clearErrors(element) {
  for (const place of element.querySelectorAll(".error")) place.textContent = "";
  for (const control of element.elements) control.removeAttribute("aria-invalid");
}

// Runs one `action` at a time for a button. A disabled one would lose the focus.
export async function whileBusy(button, action) {
  if (button.hasAttribute("aria-disabled")) return;
  button.setAttribute("aria-disabled", true);
  try {
    await action();
  } finally {
    button.removeAttribute("aria-disabled");
  }
}

export const explain = ({ kind, message }) => NO_ANSWER[kind] ?? capitalised(message);

// Beside the field that the Failure names, or under the form if no such field is on screen.
export function showFailure(failure) {
  const control = byId(`${failure.field}-field`);
  const isShown = Boolean(control?.offsetParent);
  byId(`${isShown ? failure.field : "form"}-error`).textContent = explain(failure);
  if (!isShown) return;
  control.setAttribute("aria-invalid", true);
  control.focus();
}
