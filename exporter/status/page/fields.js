// The fields of a form. Each has a label, perhaps a hint, and a place for its error.
import { byId, html } from "./dom.js";

const errorPlace = (name) => html("p", { id: `${name}-error`, class: "error", role: "alert" });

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

export const radio = (name, value, checked, text) =>
  html("label", { class: "choice" }, html("input", { type: "radio", name, value, checked }), text);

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

export function clearErrors(form) {
  for (const place of form.querySelectorAll(".error")) place.textContent = "";
  for (const control of form.elements) control.removeAttribute("aria-invalid");
}

// Returns false if no such field is on screen.
export function showError(name, message) {
  const control = byId(`${name}-field`);
  if (!control?.offsetParent) return false;
  byId(`${name}-error`).textContent = message;
  control.setAttribute("aria-invalid", true);
  control.focus();
  return true;
}
