// When a target failed, and why.
import { card, foldedTable, quiet, tag, targetName, time } from "./cards.js";
import { failedMembers } from "./composite.js";
import { html } from "./dom.js";
import * as format from "./format.js";
import { cost } from "./slo.js";

const OPEN_OUTAGES = 8;
const OPEN_FAILURES = 5;

function cause({ reason, error, members }) {
  if (reason === "members") return failedMembers({ members }) || "Too few members were up";
  return reason || error ? [reason && tag(reason), " ", html("code", {}, error)] : "Not recorded";
}

const blockers = ({ blocked_by: parents = [] }) =>
  parents.map(({ name, cost_seconds: seconds }) =>
    html("small", {}, " blocked by ", targetName(name), ` for ${format.duration(seconds)}`),
  );

function lasted({ start, end, end_seen: seen }, now) {
  const length = format.duration(format.secondsBetween(start, end ?? now));
  if (!end) return html("strong", { class: "missed" }, `${length} so far`);
  return seen ? length : `at least ${length}`;
}

function ending({ end, end_seen: seen }) {
  if (!end) return "Not yet";
  return seen ? time(end) : [time(end), html("small", {}, "last seen down")];
}

function outageCost(outage, slo) {
  const { bad_seconds: bad, excused_seconds: excused } = outage;
  if (bad === null) return "Not known";
  if (bad === 0 && excused > 0) return ["None ", tag("all excused")];
  return [cost(bad, slo, outage), excused > 0 && [" ", tag(`${format.duration(excused)} excused`)]];
}

export function outagesCard({ outages, outage_count: all, slos, now }) {
  if (all === 0) return card("Outages", quiet("None on record."));
  const row = (outage) => [
    time(outage.start),
    ending(outage),
    lasted(outage, now),
    outageCost(outage, slos[0]),
    [cause(outage), blockers(outage)],
  ];
  const headings = ["Began", "Ended", "Lasted", "Cost", "Cause"];
  return card(
    "Outages",
    foldedTable("spans", headings, outages.map(row).reverse(), OPEN_OUTAGES),
    all > outages.length &&
      quiet(
        `These are the last ${outages.length} of ${format.number(all)}. Reports list the rest.`,
      ),
  );
}

export function failuresCard({ failures }) {
  if (failures.length === 0) return null;
  const row = (probe) => [time(probe.time), cause({ ...probe, reason: probe.reason ?? "unknown" })];
  const rows = failures.map(row).reverse();
  return card(
    "Recent failed probes",
    foldedTable("moments", ["Time", "Cause"], rows, OPEN_FAILURES),
  );
}
