// The last 30 days of a target, as a strip and as a table.
import { card, folded, spans, table } from "./cards.js";
import { classes, html } from "./dom.js";
import * as format from "./format.js";

const MARKS = {
  good: "No failure",
  few: "Few bad requests",
  slow: "Slow",
  dented: "Failures, objective met",
  bad: "Objective missed",
  maintenance: "Time excluded",
  partial: "Partly unknown",
  blank: "No data",
};
const NOTABLE_GAP = 0.05;
const FEW_OF_ALLOWED = 0.5;
const DAY_SECONDS = 86400;

// Failures count against latency too, and do not make a day slow.
export const isSlow = (day) => day.latency_met === false && day.slow_seconds >= day.bad_seconds;

// A day of requests tells only of its unknown time, so today is taken for a whole day too.
function knownSeconds(day, { requests }) {
  if (!requests) return day.good_seconds + day.bad_seconds + day.excluded_seconds;
  const whole = Math.max(DAY_SECONDS - day.unknown_seconds, 1);
  return day.met === null ? day.excluded_seconds : whole;
}

// A probe weighs a whole interval, so up to one of them is unknown in a day without a gap. A minute
// of requests is counted only after its end.
const hasGap = (day, { interval_seconds: interval, requests }) =>
  day.unknown_seconds > (requests ? 2 : 1) * interval;

const availabilityOf = ({ availability, good_seconds: good, bad_seconds: bad }) =>
  availability ?? good / (good + bad);

// A busy service has some bad requests every day, which would leave its whole strip amber.
const hasFewBad = (day, { requests, slos }) =>
  requests && 1 - day.availability < FEW_OF_ALLOWED * (1 - slos[0].objective);

function outcome(day, target) {
  if (day.met === false) return "bad";
  if (day.met && availabilityOf(day) < 1) return hasFewBad(day, target) ? "few" : "dented";
  if (isSlow(day)) return null;
  return day.met === null ? "blank" : "good";
}

// Keys of MARKS. A day can be slow, partly unknown or excluded whatever its outcome.
function marksOf(day, target) {
  const known = knownSeconds(day, target);
  const share = day.unknown_seconds / (known + day.unknown_seconds);
  const partial = known > 0 && hasGap(day, target) && share > NOTABLE_GAP;
  const excused = day.excluded_seconds > 0 && "maintenance";
  return [outcome(day, target), isSlow(day) && "slow", partial && "partial", excused].filter(
    Boolean,
  );
}

function figure(day, target) {
  if (day.met !== null) return format.achieved(availabilityOf(day), target.slos[0].objective);
  const idle = target.requests && !hasGap(day, target) && day.excluded_seconds === 0;
  return idle ? "no requests" : "no data";
}

function requestsOf({ good_events: good, bad_events: bad }) {
  if (!(good + bad > 0)) return [];
  return [`${format.events(bad)} bad of ${format.events(good + bad)}`];
}

function timeSpent(day, target) {
  return ["bad", "slow", "excluded", hasGap(day, target) && "unknown"]
    .filter((kind) => kind && day[`${kind}_seconds`] > 0)
    .map((kind) => `${format.duration(day[`${kind}_seconds`])} ${kind}`);
}

function dayCell(day, target) {
  const words = [figure(day, target), ...requestsOf(day), ...timeSpent(day, target)].join(", ");
  return html("i", {
    class: classes("day", ...marksOf(day, target)),
    title: `${format.date(day.date)} (${target.timezone}): ${words}`,
  });
}

export function dayStrip(target) {
  const marks = target.days.flatMap((day) => marksOf(day, target));
  const summary = Object.entries(MARKS)
    .map(([mark, name]) => [name, marks.filter((each) => each === mark).length])
    .filter(([, days]) => days > 0)
    .map(([name, days]) => `${name}: ${format.count(days, "day")}`);
  return html(
    "div",
    { class: "strip", role: "img", "aria-label": summary.join(". ") },
    target.days.map((day) => dayCell(day, target)),
  );
}

export const dayEnds = ({ days, timezone }) => [format.date(days[0].date), `today (${timezone})`];

export const dayAxis = (target) => html("div", { class: "ends" }, spans(dayEnds(target)));

export function dayLegend(targets) {
  const unused = {
    few: !targets.some(({ requests }) => requests),
    slow: targets.length > 0 && targets.every(({ requests }) => requests),
  };
  const entries = Object.entries(MARKS)
    .filter(([mark]) => !unused[mark])
    .map(([mark, name]) => html("span", {}, html("i", { class: `day ${mark}` }), name));
  return html("p", { class: "legend" }, entries);
}

// What the strip's tooltips say, for a keyboard or a finger.
function dayTable(target) {
  const { composite, requests } = target;
  const probed = !composite && !requests;
  const row = (day) => [
    format.date(day.date),
    figure(day, target),
    ...(probed ? [day.latency_seconds ? format.latency(day.latency_seconds.p95) : "no data"] : []),
    [...requestsOf(day), ...timeSpent(day, target)].join(", ") || (requests ? "–" : "all good"),
  ];
  const headings = [
    `Day (${target.timezone})`,
    "Availability",
    ...(probed ? ["p95"] : []),
    requests ? "Requests" : "Time",
  ];
  return table("daily", headings, target.days.map(row).reverse());
}

export const daysCard = (target) =>
  card(
    "Last 30 days",
    dayStrip(target),
    dayAxis(target),
    dayLegend([target]),
    folded("Day by day", dayTable(target)),
  );
