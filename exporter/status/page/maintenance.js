// The time that spends none of a target's budget: maintenance, and a workload's idle spells.
import { viewLink } from "./address.js";
import { card, table, tag, time } from "./cards.js";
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

export function maintenanceCard(target) {
  const { maintenance, module, now } = target;
  if (maintenance.length === 0) return null;
  const idle = ({ id, reason }) =>
    !id && module === "kubelet" && Object.hasOwn(IDLE_REASONS, reason);
  // Idle time is recorded an interval at a time, so the end of the present spell says nothing.
  const ongoing = (each) =>
    each === maintenance.findLast(idle) && IDLE_REASONS[each.reason] === idleCause(target);
  const phase = (each) => {
    if (idle(each)) return ongoing(each) ? "now" : "past";
    if (format.secondsBetween(now, each.start) > 0) return "planned";
    return format.secondsBetween(now, each.end) > 0 ? "now" : "past";
  };
  const why = (each) => {
    if (idle(each)) return IDLE_REASONS[each.reason];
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
