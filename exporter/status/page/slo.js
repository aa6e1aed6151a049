// An SLO's figures, as the list and a target's page both word them.
import { classes, html, svg } from "./dom.js";
import * as format from "./format.js";

// Below the first, a figure comes with its coverage. Below the second, it is no good news.
const THIN_COVERAGE = 0.95;
const SCANT_COVERAGE = 0.5;
const LOW_BUDGET = 0.25;

export const PERCENTILES = ["p50", "p95", "p99"];

const isRolling = ({ window }) => /^\d/.test(window);

export const hasData = ({ availability }) => availability !== null;

const isScant = ({ coverage }) => coverage < SCANT_COVERAGE;

export const latencySlo = ({ slos }) => slos.find(({ slo }) => slo === "latency");

export const isOnRequests = ({ slo }) => slo === "requests";

export function sloName({ slo, threshold_seconds: threshold, estimated }) {
  if (slo === "requests") return estimated ? "Requests, estimated" : "Requests";
  return slo === "latency" ? `Latency within ${format.setting(threshold)}` : "Availability";
}

export const windowName = (slo, zone) =>
  isRolling(slo) ? `last ${slo.window}` : `this ${slo.window} (${zone})`;

export const alertTag = ({ alert }) =>
  alert &&
  html(
    "span",
    { class: `tag ${alert}`, title: `The ${alert} alert is firing` },
    format.capitalised(alert),
  );

// The class of a figure, which is `bad` news or not.
const tone = (slo, bad) => (bad ? "missed" : (!hasData(slo) || isScant(slo)) && "unsure");

const noFigure = (slo) => (isOnRequests(slo) && slo.coverage > 0 ? "No requests" : "No data");

export const achieved = (slo) =>
  html(
    "strong",
    { class: classes("achieved", tone(slo, slo.met === false)) },
    hasData(slo) ? format.achieved(slo.availability, slo.objective) : noFigure(slo),
  );

export const againstObjective = ({ met, objective }) =>
  `${met === false ? "below" : "objective"} ${format.objective(objective)}`;

export function budgetLeft(slo) {
  const left = slo.budget_remaining;
  const text = left < 0 ? `${format.spent(-left)} over` : `${format.percent(left)} left`;
  return html(
    "strong",
    { class: classes("left", tone(slo, left <= 0)) },
    hasData(slo) ? text : "No data",
  );
}

function budgetLevel(slo) {
  if (slo.budget_remaining <= 0) return "spent";
  if (slo.budget_remaining < LOW_BUDGET) return "low";
  return isScant(slo) || !hasData(slo) ? "unsure" : "ample";
}

export function budgetBar(slo) {
  const width = hasData(slo) ? Math.max(slo.budget_remaining, 0) * 100 : 0;
  return svg(
    "svg",
    { class: `budget ${budgetLevel(slo)}`, "aria-hidden": true },
    svg("rect", { width: `${width}%`, height: "100%" }),
  );
}

// A part of a whole, as `text` and a bar. `kind` is the class that colours it.
export const shareBar = (ratio, text, kind) =>
  html(
    "span",
    { class: "share" },
    html("span", {}, text),
    svg(
      "svg",
      { class: classes("budget", kind), "aria-hidden": true },
      svg("rect", { width: `${Math.min(ratio, 1) * 100}%`, height: "100%" }),
    ),
  );

export const knownTime = (slo) =>
  format.duration(slo.good_seconds + slo.bad_seconds + slo.excluded_seconds);

export function coverageNote(slo) {
  if (slo.coverage >= THIN_COVERAGE || !hasData(slo)) return null;
  const coverage = `${format.percent(slo.coverage)} coverage`;
  const withTime = isScant(slo) && !isOnRequests(slo);
  const text = withTime ? `Only ${knownTime(slo)} known: ${coverage}` : coverage;
  return html("small", { class: "coverage" }, text);
}

function badText(amount, slo) {
  if (!isOnRequests(slo)) return format.duration(amount);
  const about = slo.estimated ? "about " : "";
  const shown = format.events(amount);
  return `${about}${shown} bad request${shown === "1" ? "" : "s"}`;
}

// Bad seconds or requests, and their share of the budget if all of them, from `start` to `end`, lie
// in the window.
export function cost(amount, slo, { start, end }) {
  const isBefore = (time) => time && format.secondsBetween(time, slo.window_start) > 0;
  if (isBefore(start)) {
    return `${badText(amount, slo)}, ${isBefore(end) ? "" : "partly "}before this window`;
  }
  return costInWindow(amount, slo);
}

export function costInWindow(amount, slo) {
  const window = isRolling(slo) ? slo.window : `${slo.window}'s`;
  const budget = slo.slo === "latency" ? "latency budget" : "budget";
  const whole = slo.budget_seconds ?? slo.budget_events;
  if (!whole) return badText(amount, slo);
  const share = format.spent(amount / whole);
  return `${badText(amount, slo)}, or ${share} of the ${window} ${budget}`;
}
