// The time that spends none of a target's budget: maintenance, a workload's idle spells, and a
// composite's time without a member that votes.
import { viewLink } from "./address.js";
import { card, table, tag, time } from "./cards.js";
import { ALL_EXCLUDED, allExcluded } from "./composite.js";
import { html } from "./dom.js";
import * as format from "./format.js";
import { IDLE_REASONS, idleCause } from "./workload.js";

const ANNOUNCED = "sloprobe.io/maintenance-until";

const declaredBy = ({ id, created_by: who, created_at: when }) =>
  id &&
  html("small", {}, html("a", { href: viewLink("maintenance", { search: id }) }, "Declared"), [
    " by ",
    html("bdi", {}, who),
    ", ",
    time(when),
  ]);

// What a target is idle for, by the API's reasons, and which of those holds now.
function idleness(target) {
  if (!target.composite)
    return [target.module === "kubelet" ? IDLE_REASONS : {}, idleCause(target)];
  const words = format.capitalised(ALL_EXCLUDED);
  return [{ [ALL_EXCLUDED]: words }, allExcluded(target) && words];
}

export function maintenanceCard(target) {
  const { maintenance, now } = target;
  if (maintenance.length === 0) return null;
  const [idleReasons, idleNow] = idleness(target);
  const idle = ({ id, reason }) => !id && Object.hasOwn(idleReasons, reason);
  // Idle time is recorded an interval at a time, so the end of the present spell says nothing.
  const ongoing = (each) =>
    each === maintenance.findLast(idle) && idleReasons[each.reason] === idleNow;
  const phase = (each) => {
    if (idle(each)) return ongoing(each) ? "now" : "past";
    if (format.secondsBetween(now, each.start) > 0) return "planned";
    return format.secondsBetween(now, each.end) > 0 ? "now" : "past";
  };
  const why = (each) => {
    if (idle(each)) return idleReasons[each.reason];
    if (each.id || each.reason !== ANNOUNCED) return html("bdi", {}, each.reason);
    return ["Maintenance, announced by ", html("code", {}, ANNOUNCED)];
  };
  const row = (each) => [
    time(each.start),
    ongoing(each) ? "Not yet" : time(each.end),
    ongoing(each)
      ? `${format.elapsed(each.start, now)} so far`
      : format.duration(format.secondsBetween(each.start, each.end)),
    [tag(phase(each)), " ", why(each), declaredBy(each)],
  ];
  return card(
    maintenance.some(idle) ? "Excluded time" : "Maintenance",
    table("spans", ["Start", "End", "Length", "Reason"], maintenance.map(row)),
  );
}
