// How values are shown: units, decimals, colours and words.

// Grafana rounds to the nearest, which would show 99.9999% as 100.000%, so ratios are cut to
// their decimals in the query. The small addend keeps 0.57 from becoming 0.569.
export function roundDown(expr, { decimals }) {
  const scale = 10 ** (decimals + 2);
  return `floor(${expr} * ${scale} + 1e-6) / ${scale}`;
}

// steps("green", [1, "red"]) is green below 1 and red from there on.
export function steps(base, ...rest) {
  const colours = [[null, base], ...rest].map(([value, color]) => ({ color, value }));
  return { color: { mode: "thresholds" }, thresholds: { mode: "absolute", steps: colours } };
}

// words(["Down", "red"], ["Up", "green"]) names the values 0 and 1. Colours come from the mappings
// alone, as a state timeline would otherwise label its spans by threshold.
export function words(...names) {
  const options = names.map(([text, color], index) => [index, { text, color, index }]);
  return {
    color: { mode: "fixed", fixedColor: "text" },
    mappings: [{ type: "value", options: Object.fromEntries(options) }],
  };
}

export const count = { unit: "short", decimals: 0 };
export const perSecond = { unit: "ops", decimals: 2, min: 0 };
export const seconds = { unit: "s", min: 0 };
export const trouble = (colour) => ({ ...count, ...steps("green", [1, colour]) });

export const availability = { unit: "percentunit", decimals: 3 };
export const share = { unit: "percentunit", decimals: 1 };
export const coverage = { ...share, ...steps("orange", [0.95, "text"]) };
export const budget = { ...share, max: 1, ...steps("red", [0.001, "orange"], [0.25, "green"]) };
export const burnRate = {
  unit: "suffix:×",
  decimals: 1,
  min: 0,
  ...steps("green", [1, "yellow"], [3, "orange"], [6, "red"], [14.4, "dark-red"]),
};
export const certificate = {
  unit: "suffix: days",
  decimals: 0,
  ...steps("red", [7, "orange"], [14, "green"]),
};

export const upOrDown = words(["Down", "red"], ["Up", "green"]);
export const state = words(["Down", "red"], ["Up", "green"], ["Excluded", "blue"]);
export const alert = words(["None", "green"], ["Ticket", "orange"], ["Page", "red"]);
export const leadership = words(["No leader", "red"], ["Leading", "green"], ["Not judged", "gray"]);
export const health = words(["Failing", "red"], ["OK", "green"]);
