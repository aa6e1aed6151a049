// PromQL for an SLO's figures, in percent, and rounded as slo/figure_text.cc rounds them.
import { max, min } from "./queries.js";

const gauge = (name, where) => `sloprobe_slo_${name}_ratio{${where}}`;

// The nearest double to 0.999 is just below it, and must still read 99.9%.
const SLACK = "1e-12";

export const toOneDecimal = (ratio) => `floor((${ratio} + ${SLACK}) * 1000) / 10`;

// One row for each SLO.
export const slos = (where) => max(gauge("objective", where));

const objectiveInBillionths = (where) => `round(${gauge("objective", where)} * 1e9)`;

export const objective = (where) => max(`${objectiveInBillionths(where)} / 1e7`);

// To three decimals, or as many as the objective has.
export function achieved(where) {
  const billionths = `floor((${gauge("availability", where)} + ${SLACK}) * 1e9)`;
  const zeros = [10, 100, 1000, 10000].map(
    (unit) => `(${objectiveInBillionths(where)} % ${unit} == bool 0)`,
  );
  return min(`(${billionths} - ${billionths} % 10 ^ (${zeros.join(" + ")})) / 1e7`);
}

// With no good or bad probe, a budget is not whole but unknown.
export const budgetRatio = (where) =>
  min(`${gauge("error_budget_remaining", where)} and ${gauge("availability", where)}`);

export const budget = (where) => toOneDecimal(budgetRatio(where));

export const coverage = (where) => toOneDecimal(min(gauge("coverage", where)));

// 0 missed, 1 met with under half of the window known, 2 met.
export const result = (where) =>
  min(
    `(${gauge("availability", where)} + ${SLACK} >= bool ${gauge("objective", where)})` +
      ` * (1 + (${gauge("coverage", where)} >= bool 0.5))`,
  );

export const burnRate = (where) => max(`sloprobe_slo_burn_rate{${where}, window="1h"}`, "window");

// Adds the label `window`. What was scraped before sloprobe named its windows stays without.
export function withWindow(expr, where) {
  const unnamed = `0 * ${slos(where)}`;
  const windows = `0 * ${max(`sloprobe_slo_window_info{${where}}`)} or ignoring (window) ${unnamed}`;
  return `(${windows}) + ignoring (window) group_left () (${expr})`;
}
