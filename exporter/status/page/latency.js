// How slow a target is: its percentiles, its last probes and its slow spells.
import { card, foldedTable, quiet, table, time } from "./cards.js";
import * as charts from "./charts.js";
import { isSlow } from "./days.js";
import * as format from "./format.js";
import { cost, latencySlo, PERCENTILES } from "./slo.js";

const OPEN_SPELLS = 5;
const PERIODS = { "1d": "Last 24h", "7d": "Last 7d", "30d": "Last 30d" };

const thresholdOf = (target) => latencySlo(target)?.threshold_seconds;

function percentileTable({ latency_seconds: periods }) {
  const row = ([period, name]) => [
    name,
    ...PERCENTILES.map((each) => (periods[period] ? format.latency(periods[period][each]) : "–")),
  ];
  return table("percentiles", ["Period", ...PERCENTILES], Object.entries(PERIODS).map(row));
}

function dailyCaption(target) {
  const measured = target.days.filter((day) => day.latency_seconds).length;
  const slow = target.days.filter(isSlow).length;
  return quiet(
    "Each day's p50, with p95 and p99 fainter above it. ",
    slow > 0 && `${format.count(slow, "slow day")}, marked with a dot. `,
    measured < target.days.length && `Measured on only ${measured} of ${target.days.length} days.`,
  );
}

export function percentilesCard(target) {
  const title = "Latency of successful probes";
  if (!target.latency_seconds["30d"]) return card(title, quiet("None in the last 30 days."));
  return card(
    title,
    percentileTable(target),
    charts.dailyLatency(target, thresholdOf(target)),
    dailyCaption(target),
  );
}

function probesCaption(target) {
  const { probes } = target;
  const amount = (test) => probes.filter(test).length;
  const failed = amount(({ result }) => result === "failure");
  const unjudged = amount(({ result }) => result === "unknown");
  const slow = amount((probe) => probe.slow);
  const threshold = thresholdOf(target);
  const clauses = [
    `${failed || "none"} failed`,
    threshold &&
      `${slow || (failed ? "none of the others" : "none")} took over ${format.setting(threshold)}`,
    unjudged > 0 && `${unjudged} got no verdict`,
  ];
  return quiet(
    `Of the last ${format.count(probes.length, "probe")}, ${clauses.filter(Boolean).join(", ")}.`,
    failed > 0 && " A failed one is shaded.",
    slow > 0 && " A slow one has a dot.",
  );
}

export function probesCard(target) {
  const title = "Recent probes";
  if (target.probes.length === 0) return card(title, quiet("None since sloprobe started."));
  const chart = charts.recentProbes(target.probes, thresholdOf(target));
  return card(title, chart, probesCaption(target));
}

export function slowSpellsCard(target) {
  const slo = latencySlo(target);
  if (!slo || target.slow_spells.length === 0) return null;
  const row = ({ start, end, slow_seconds: slow }) => [
    time(start),
    time(end),
    format.elapsed(start, end),
    cost(slow, slo, { start, end }),
  ];
  const headings = ["Began", "Until", "Lasted", "Slow for"];
  const rows = target.slow_spells.map(row).reverse();
  return card("Slow spells", foldedTable("spans", headings, rows, OPEN_SPELLS));
}
