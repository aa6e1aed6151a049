// A journey's steps: which one fails, and which is slow.
import { card, quiet, table, tag } from "./cards.js";
import { html } from "./dom.js";
import * as format from "./format.js";
import { shareBar } from "./slo.js";
import { stateLabel } from "./states.js";

const RESULTS = {
  success: ["up", "Passed"],
  failure: ["down", "Failed"],
  unknown: ["unknown", "No verdict"],
  skipped: ["unknown", "Skipped"],
};
// A step is slower than usual by both, since a few milliseconds double all the time.
const UNUSUAL_FACTOR = 2;
const UNUSUAL_SECONDS = 0.1;

const isUnusual = ({ result, duration_seconds: last, mean_seconds: mean }) =>
  result === "success" && last > UNUSUAL_FACTOR * mean && last - mean > UNUSUAL_SECONDS;

// Like a skipped step, but with no reason for it.
const awaitsRun = ({ result, error }) => result === "skipped" && !error;

// Each step's share of a mean run, less its clean-up. There is none until all have passed once.
function sharesOf(steps) {
  const judged = steps.filter(({ always }) => !always);
  const whole = judged.reduce((sum, step) => sum + step.mean_seconds, 0);
  const known = whole > 0 && judged.every((step) => step.mean_seconds !== null);
  return new Map(known ? judged.map((step) => [step, step.mean_seconds / whole]) : []);
}

function slowestOf(shares) {
  const most = Math.max(...shares.values());
  return shares.size > 1 ? [...shares.keys()].find((step) => shares.get(step) === most) : null;
}

const named = ({ name }) => html("strong", {}, html("bdi", {}, name));

function lastRun(steps) {
  const stopped = steps.find(({ result }) => result === "failure" || result === "unknown");
  if (stopped) {
    const outcome = stopped.result === "failure" ? "failed" : "got no verdict";
    return [`The last run ${outcome} at `, named(stopped), "."];
  }
  if (steps.some(({ result }) => result === "success")) return "The last run passed.";
  return steps.every(awaitsRun) ? "No step has run yet." : "The last run took no step.";
}

function resultCell(step) {
  if (awaitsRun(step)) return "Not run yet";
  const detail = step.result === "skipped" ? "small" : "code";
  return [
    html("div", {}, stateLabel(...RESULTS[step.result])),
    step.error && html(detail, {}, step.error),
  ];
}

const timeOrDash = (seconds) => (seconds === null ? "–" : format.latency(seconds));

const failuresCell = ({ failures, passes }) =>
  failures > 0 ? `${format.number(failures)} of ${format.number(failures + passes)}` : "None";

export function stepsCard({ steps = [] }) {
  if (steps.length === 0) return null;
  const shares = sharesOf(steps);
  const slowest = slowestOf(shares);
  const share = (step) => format.percent(shares.get(step), 0);
  const row = (step) => [
    [html("bdi", {}, step.name), step.always && [" ", tag("clean-up")]],
    resultCell(step),
    [
      timeOrDash(step.duration_seconds),
      isUnusual(step) && [" ", html("small", { class: "short" }, "slower than usual")],
    ],
    timeOrDash(step.mean_seconds),
    shares.has(step) ? shareBar(shares.get(step), share(step), step === slowest && "most") : "–",
    failuresCell(step),
  ];
  return card(
    "Steps",
    html(
      "p",
      { class: "prose" },
      lastRun(steps),
      slowest && [" The slowest step is ", named(slowest), `, with ${share(slowest)} of a run.`],
    ),
    table("steps", ["Step", "Last run", "Time", "Mean", "Share", "Failures"], steps.map(row)),
    quiet(
      "Means, shares and failures are since sloprobe started, and a mean is of the times that passed.",
      steps.some(({ always }) => always) &&
        " Clean-up steps run after a failure too, and are no part of a run's time.",
    ),
  );
}
