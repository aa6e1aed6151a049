// The charts of a target's page. They stretch to any width, so their words are HTML beside them.
import { html, svg } from "./dom.js";
import * as format from "./format.js";

// Shapes are drawn in a square of 100 by 100. `levels` label its top, middle and bottom.
function chart({ description, levels, ends, shapes }) {
  const labels = (name, texts) =>
    html(
      "div",
      { class: name },
      texts.map((text) => html("span", {}, text)),
    );
  const grid = svg("path", { class: "grid", d: "M0 0H100M0 50H100M0 100H100" });
  return html(
    "figure",
    { class: "chart", role: "img", "aria-label": description },
    labels("levels", levels),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, grid, shapes),
    labels("ends", ends),
  );
}

const limitLine = (y, title) =>
  svg("path", { class: "limit", d: `M0 ${y}H100` }, svg("title", {}, title));

export function burnDown({ burn_down: points, budget_remaining: left, window_seconds: span }) {
  const floor = Math.min(0, Math.floor(left));
  const start = new Date(points[0].time).getTime();
  const x = ({ time }) => (100 * format.secondsBetween(start, time)) / span;
  const y = (ratio) => (100 * (1 - ratio)) / (1 - floor);
  const line = `M${points.map((point) => `${x(point)} ${y(point.budget_remaining)}`).join("L")}`;
  const label = span > 2 * 86400 ? format.day : format.clock;
  return chart({
    description: `The error budget went from 100% to ${format.percent(left, 1)} in this window`,
    levels: [1, (1 + floor) / 2, floor].map((ratio) => format.percent(ratio, 0)),
    ends: [0, 0.5, 1].map((share) => label(start + 1000 * span * share)),
    shapes: [
      svg("path", { class: "area", d: `${line}V${y(0)}H0z` }),
      svg("path", { class: "line", d: line }),
      limitLine(y(0), "Budget exhausted"),
    ],
  });
}

function roundUpNicely(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 4, 6, 10].find((step) => step * power >= value);
}

// One bar a probe, newest on the right. A probe that did not succeed gets a full-height band too.
export function latencies(probes, threshold) {
  const slowest = Math.max(...probes.map((probe) => probe.duration_seconds));
  const top = roundUpNicely(Math.max(slowest, 0.001));
  const width = 100 / probes.length;
  const y = (seconds) => 100 * (1 - seconds / top);
  const bar = ({ time, result, duration_seconds: seconds }, index) => {
    const column = { x: width * (index + 0.12), width: width * 0.76 };
    return svg(
      "g",
      { class: `probe ${result}` },
      svg("title", {}, `${format.clock(time)}: ${result} in ${format.latency(seconds)}`),
      svg("rect", { ...column, class: "band", height: 100 }),
      svg("rect", { ...column, y: y(seconds), height: 100 - y(seconds) }),
    );
  };
  return chart({
    description: `The slowest of ${format.count(probes.length, "probe")} took ${format.latency(slowest)}`,
    levels: [top, top / 2, 0].map(format.latency),
    ends: [probes[0], probes.at(-1)].map(({ time }) => format.clock(time)),
    shapes: [probes.map(bar), threshold <= top && limitLine(y(threshold), "Latency threshold")],
  });
}
