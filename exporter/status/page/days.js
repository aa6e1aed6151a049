// The last 30 days of a target, as a strip and as a table.
import { card, folded, spans, table } from "./cards.js";
import { classes, html } from "./dom.js";
import * as format from "./format.js";

const MARKS = {
  good: "No failure",
  slow: "Slow",
  dented: "Failures, objective met",
  bad: "Objective missed",
  maintenance: "Time excluded",
  partial: "Partly unknown",
  blank: "No data",
};
const NOTABLE_GAP = 0.05;

// Failures count against latency too, and do not make a day slow.
export const isSlow = (day) => day.latency_met === false && day.slow_seconds >= day.bad_seconds;

const knownSeconds = (day) => day.good_seconds + day.bad_seconds + day.excluded_seconds;

// A probe weighs a whole interval, so up to one of them is unknown in a day without a gap.
const hasGap = (day, target) => day.unknown_seconds > target.interval_seconds;

function outcome(day) {
  if (day.met === false) return "bad";
  if (day.bad_seconds > 0) return "dented";
  if (isSlow(day)) return null;
  return day.met === null ? "blank" : "good";
}

// Keys of MARKS. A day can be slow, partly unknown or excluded whatever its outcome.
function marksOf(day, target) {
  const known = knownSeconds(day);
  const share = day.unknown_seconds / (known + day.unknown_seconds);
  const partial = known > 0 && hasGap(day, target) && share > NOTABLE_GAP;
  const excused = day.excluded_seconds > 0 && "maintenance";
  return [outcome(day), isSlow(day) && "slow", partial && "partial", excused].filter(Boolean);
}

function figure({ met, good_seconds: good, bad_seconds: bad }, { slos }) {
  return met === null ? "no data" : format.achieved(good / (good + bad), slos[0].objective);
}

function timeSpent(day, target) {
  return ["bad", "slow", "excluded", hasGap(day, target) && "unknown"]
    .filter((kind) => kind && day[`${kind}_seconds`] > 0)
    .map((kind) => `${format.duration(day[`${kind}_seconds`])} ${kind}`);
}

function dayCell(day, target) {
  const words = [figure(day, target), ...timeSpent(day, target)].join(", ");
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

export const dayLegend = () =>
  html(
    "p",
    { class: "legend" },
    Object.entries(MARKS).map(([mark, name]) =>
      html("span", {}, html("i", { class: `day ${mark}` }), name),
    ),
  );

// What the strip's tooltips say, for a keyboard or a finger.
function dayTable(target) {
  const probed = !target.composite;
  const row = (day) => [
    format.date(day.date),
    figure(day, target),
    ...(probed ? [day.latency_seconds ? format.latency(day.latency_seconds.p95) : "no data"] : []),
    timeSpent(day, target).join(", ") || "all good",
  ];
  const headings = [`Day (${target.timezone})`, "Availability", ...(probed ? ["p95"] : []), "Time"];
  return table("daily", headings, target.days.map(row).reverse());
}

export const daysCard = (target) =>
  card(
    "Last 30 days",
    dayStrip(target),
    dayAxis(target),
    dayLegend(),
    folded("Day by day", dayTable(target)),
  );
