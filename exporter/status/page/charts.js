// The charts of a target's page. They stretch to any width, so their words are HTML beside them.
import { spans } from "./cards.js";
import { dayEnds, isSlow } from "./days.js";
import { classes, html, svg } from "./dom.js";
import * as format from "./format.js";
import { hasData, PERCENTILES } from "./slo.js";

const THICKEST_BAR = 4;
const HOUR = 3600;

// Shapes are drawn in a square of 100 by 100. `levels` label its top, middle and bottom.
function chart({ description, levels, ends, shapes }) {
  const grid = svg("path", { class: "grid", d: "M0 0H100M0 50H100M0 100H100" });
  return html(
    "figure",
    { class: "chart", role: "img", "aria-label": description },
    html("div", { class: "levels" }, spans(levels)),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, grid, shapes),
    html("div", { class: "ends" }, spans(ends)),
  );
}

const limitLine = (y, title) =>
  svg("path", { class: "limit", d: `M0 ${y}H100` }, svg("title", {}, title));

// Splits a burn-down into stretches that are known throughout, or not at all. Neighbours share a
// point, since `known` is about the step that ends at a point.
function stretches(points) {
  const found = [];
  points.slice(1).forEach((point, index) => {
    if (found.at(-1)?.known === point.known) found.at(-1).points.push(point);
    else found.push({ known: point.known, points: [points[index], point] });
  });
  return found;
}

export function burnDown(slo, zone) {
  const { burn_down: points, budget_remaining: left, window_seconds: span } = slo;
  const floor = Math.min(0, Math.floor(left));
  const start = new Date(points[0].time).getTime();
  const x = ({ time }) => (100 * format.secondsBetween(start, time)) / span;
  const y = (ratio) => (100 * (1 - ratio)) / (1 - floor);
  const draw = ({ known, points: own }) => {
    const [from, to] = [x(own[0]), x(own.at(-1))];
    if (!known) {
      const band = { class: "gap", x: from, width: to - from, height: 100 };
      return svg("rect", band, svg("title", {}, "Not known"));
    }
    const line = `M${own.map((point) => `${x(point)} ${y(point.budget_remaining)}`).join("L")}`;
    return [
      svg("path", { class: "area", d: `${line}V${y(0)}H${from}z` }),
      svg("path", { class: "line", d: line }),
    ];
  };
  return chart({
    description: hasData(slo)
      ? `The error budget went from 100% to ${format.percent(left)} in this window`
      : "Nothing is known of this window",
    levels: [1, (1 + floor) / 2, floor].map((ratio) => format.percent(ratio, 0)),
    ends: [start, start + 1000 * span].map((time) => format.minuteIn(zone, time)),
    shapes: [stretches(points).map(draw), limitLine(y(0), "Budget exhausted")],
  });
}

function roundUpNicely(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 4, 6, 10].find((step) => step * power >= value);
}

// One column for each of `bars`: {kind, title, heights}, with its heights in seconds, lowest first.
// `kind` can ask for a band behind it, and "slow" puts a mark on top.
function latencyBars({ description, ends, bars, threshold }) {
  const top = roundUpNicely(Math.max(...bars.flatMap(({ heights }) => heights), 0.001));
  const width = 100 / bars.length;
  const thickness = Math.min(0.76 * width, THICKEST_BAR);
  const y = (seconds) => 100 * (1 - seconds / top);
  const draw = ({ kind, title, heights }, index) => {
    const middle = width * (index + 0.5);
    const column = { x: middle - thickness / 2, width: thickness };
    const bar = (seconds, layer) =>
      svg("rect", {
        ...column,
        class: layer > 0 && "tail",
        y: y(seconds),
        height: 100 - y(seconds),
      });
    return svg(
      "g",
      { class: classes("bar", kind) },
      svg("title", {}, title),
      svg("rect", { ...column, class: "band", height: 100 }),
      heights.map(bar),
      kind === "slow" && svg("path", { class: "dot", d: `M${middle} -5h0` }),
    );
  };
  return chart({
    description,
    levels: [top, top / 2, 0].map(format.latency),
    ends,
    shapes: [bars.map(draw), threshold <= top && limitLine(y(threshold), "Latency threshold")],
  });
}

export function recentProbes(probes, threshold) {
  const slowest = format.latency(Math.max(...probes.map((probe) => probe.duration_seconds)));
  const ends = [probes[0].time, probes.at(-1).time];
  const bar = ({ time, result, slow, duration_seconds: seconds }) => {
    const kind = slow ? "slow" : result;
    const title = `${format.clock(time)}: ${kind}, ${format.latency(seconds)}`;
    return { kind, title, heights: [seconds] };
  };
  return latencyBars({
    description: `The slowest of ${format.count(probes.length, "probe")} took ${slowest}`,
    ends: ends.map(format.secondsBetween(...ends) < HOUR ? format.clock : format.moment),
    bars: probes.map(bar),
    threshold,
  });
}

export function dailyLatency(target, threshold) {
  const bar = (day) => {
    const heights = day.latency_seconds ? PERCENTILES.map((name) => day.latency_seconds[name]) : [];
    const named = heights.map(
      (seconds, index) => `${PERCENTILES[index]} ${format.latency(seconds)}`,
    );
    const words = named.join(", ") || "no data";
    return { kind: isSlow(day) && "slow", title: `${format.date(day.date)}: ${words}`, heights };
  };
  return latencyBars({
    description: "The p50, p95 and p99 of each of the last 30 days",
    ends: dayEnds(target),
    bars: target.days.map(bar),
    threshold,
  });
}
