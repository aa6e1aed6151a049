// How values are shown: units, decimals, colours and words.

// A query gives this where it has a row but no figure. It sorts last.
export const NO_FIGURE = Infinity;
// These stand in for a certificate's days.
export const RENEWS_ITSELF = 1e6;
export const NO_TLS = 2e6;

// steps("green", [1, "red"]) is green below 1 and red from there on.
export function steps(base, ...rest) {
  const colours = [[null, base], ...rest].map(([value, color]) => ({ color, value }));
  return { color: { mode: "thresholds" }, thresholds: { mode: "absolute", steps: colours } };
}

export const neutral = { color: { mode: "fixed", fixedColor: "text" } };

// named({0: ["Down", "red"]}) shows a word in a colour in place of that value.
export function named(names) {
  const options = Object.entries(names).map(([value, [text, color]]) => [value, { text, color }]);
  return { type: "value", options: Object.fromEntries(options) };
}

export const between = (from, to, text, color) => ({
  type: "range",
  options: { from, to, result: { text, color } },
});

// Grafana gives an absent value the colour of the lowest one, which would be a verdict.
export function neutralWhenAbsent(field, text) {
  const nothing = { type: "special", options: { match: "null", result: { text, color: "text" } } };
  const mappings = [...(field.mappings ?? []), named({ [NO_FIGURE]: [text, "text"] }), nothing];
  return { ...neutral, ...field, mappings };
}

// Colours come from the mappings alone, as a timeline would otherwise label its spans by threshold.
export const words = (names) => ({ ...neutral, mappings: [named(names)] });

// The unit "short" would show 1,499 as "1 K".
export const count = { unit: "locale", decimals: 0, min: 0 };
export const trouble = (colour) => ({ ...count, ...steps("green", [1, colour]) });
// With fixed decimals, a low rate would read as none.
export const perSecond = { unit: "ops", min: 0 };
export const seconds = { unit: "s", min: 0 };
export const moment = { unit: "time:YYYY-MM-DD HH:mm Z" };

// Percentages are rounded down by their queries, since Grafana rounds to the nearest.
export const share = { unit: "percent", decimals: 1 };
export const achieved = { unit: "percent", decimals: 7 };
export const coverage = { ...share, ...steps("orange", [95, "text"]) };
// Never green: a budget is also ample when little is known. `result` tells the two apart.
export const budget = { ...share, max: 100, ...steps("red", [0.1, "orange"], [25, "text"]) };

// Grafana pads a number with zeros, so the panel turns this field into text.
export const unpadded = (field) => ({
  ...field,
  mappings: [{ type: "regex", options: { pattern: "^(-?[\\d.]+)$", result: { text: "$1%" } } }],
});
export const isText = (field) => field.mappings?.some(({ type }) => type === "regex");

export const burnRate = {
  unit: "suffix:×",
  decimals: 1,
  min: 0,
  ...steps("text", [1, "yellow"], [3, "orange"], [6, "red"], [14.4, "dark-red"]),
};
export const certificate = {
  unit: "suffix:days",
  decimals: 0,
  ...steps("red", [7, "orange"], [14, "green"]),
  mappings: [
    between(-1e6, -1, "Expired", "red"),
    named({
      0: ["Under a day", "red"],
      1: ["1 day", "red"],
      [RENEWS_ITSELF]: ["Renews itself", "green"],
      [NO_TLS]: ["No TLS", "text"],
    }),
  ],
};

export const state = words({
  0: ["Down", "red"],
  1: ["Up", "green"],
  2: ["Excluded", "blue"],
  3: ["Paging", "red"],
  4: ["Blocked", "orange"],
  [NO_FIGURE]: ["Unknown", "gray"],
});
export const blocking = words([
  ["Not blocked", "gray"],
  ["Blocked", "orange"],
]);
export const result = words([
  ["Missed", "red"],
  ["Met, but little is known", "gray"],
  ["Met", "green"],
]);
export const alert = words([
  ["None", "gray"],
  ["Ticket", "orange"],
  ["Page", "red"],
]);
export const counting = words([
  ["Not read", "orange"],
  ["Estimated", "text"],
  ["Exact", "green"],
]);
export const redundancy = words([
  ["Too few", "red"],
  ["Fewer than wanted", "orange"],
  ["All passing", "green"],
  ["Excluded", "blue"],
]);
export const leadership = words([
  ["No leader", "red"],
  ["Leading", "green"],
  ["Not judged", "gray"],
]);
