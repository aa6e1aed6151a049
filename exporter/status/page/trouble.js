// What is wrong with a target: since when, why, and what it has cost.
import { note, tag, targetLinks, time } from "./cards.js";
import { allExcluded, compositeCause, whyUndecided } from "./composite.js";
import { html } from "./dom.js";
import * as format from "./format.js";
import { problemText } from "./requests.js";
import { cost } from "./slo.js";
import { isBlocked, isFailing } from "./states.js";
import { idleCause } from "./workload.js";

// A probe is charged its whole interval at once, so an outage can cost more than it has lasted.
const NOTABLE_LEAD_SECONDS = 10;

// An error such as "status 503" needs no tag "status" before it.
const blame = ({ reason, error }) => [
  reason && !error?.startsWith(`${reason} `) && [tag(reason), " "],
  error && html("bdi", {}, error),
];

// The last failed probe is forgotten at a restart, and an imported outage has no cause.
function latestCause(target) {
  const { last_failure: failure, last_outage: outage, cause } = target;
  if (target.composite) return compositeCause(target);
  if (failure?.result === "failure") return blame(failure);
  return cause && outage?.reason === cause ? blame(outage) : "The cause was not recorded.";
}

// On a composite, "1 of 3" alone would read as its members.
const streakText = ({ streak: { count, threshold }, composite }) =>
  `${count} of ${threshold}${composite ? " verdicts in a row" : ""}`;

function outageCost(target, now) {
  const { start, bad_seconds: bad, excused_seconds: excused } = target.last_outage;
  if (bad === null) return null;
  const ahead = bad - format.secondsBetween(start, now) > NOTABLE_LEAD_SECONDS;
  const unit = target.composite ? "verdict" : "probe";
  const weight = ahead ? ` (a ${unit} weighs ${format.setting(target.interval_seconds)})` : "";
  const apart = excused > 0 ? `; ${format.duration(excused)} more was excused` : "";
  return `Cost so far: ${cost(bad, target.slos[0], { start })}${weight}${apart}`;
}

const parentsFact = ({ blocked_by: parents = [] }) =>
  parents.length > 0 && ["It depends on ", targetLinks(parents), ", which failed too"];

function downNote(target, now) {
  const { last_outage: outage, slos, streak } = target;
  const blocked = isBlocked(target);
  const lasted = outage ? ` for ${format.elapsed(outage.start, now)}` : "";
  const paged = slos.find((slo) => slo.alert === "page" && slo.alert_since);
  return note(
    blocked ? "blocked" : "down",
    [`Down${lasted}`, blocked && [", blocked by ", targetLinks(target.blocked_by)], "."],
    latestCause(target),
    outage && ["Since ", time(outage.start)],
    paged && ["Paging since ", time(paged.alert_since)],
    outage && outageCost(target, now),
    streak && `Recovering, ${streakText(target)}`,
    !blocked && parentsFact(target),
  );
}

function alertCause(target, slo) {
  if (target.requests) return "Too many requests have been bad.";
  if (target.composite) return latestCause(target);
  if (slo.slo !== "latency") return ["Probes have been failing: ", latestCause(target)];
  const threshold = format.setting(slo.threshold_seconds);
  return target.cause === "slow"
    ? [tag("slow"), ` Probes have been taking over ${threshold}.`]
    : `Probes have been failing or taking over ${threshold}.`;
}

function alertNote(target, slo, now) {
  const { alert, alert_since: since, alert_cost: spent } = slo;
  const bad = !target.requests?.ratio_only && (spent?.bad_seconds ?? spent?.bad_events);
  const lasted = since ? ` for ${format.elapsed(since, now)}` : "";
  return note(
    alert === "page" ? "paging" : "ticket",
    `${alert === "page" ? "Paging" : "A ticket"} on ${slo.slo}${lasted}.`,
    alertCause(target, slo),
    since && ["Since ", time(since)],
    bad > 0 && ["Cost from ", time(spent.since), `: ${cost(bad, slo, { start: spent.since })}`],
  );
}

function unknownNote(target, now) {
  const { streak, last_verdict: last, last_failure: failure } = target;
  const why = target.composite
    ? whyUndecided(target)
    : failure?.result === "unknown" && blame(failure);
  if (streak) return note("unknown", `Passing, ${streakText(target)}.`);
  if (!last) return note("unknown", "No verdict yet.", why || "No probe of it has ended.");
  const lead = `No verdict for ${format.elapsed(last, now)}.`;
  return note("unknown", lead, why, ["The last was at ", time(last)]);
}

// Whoever is about to end the maintenance must know that it is still down.
function excusedNote(target) {
  const outage = target.last_outage;
  const down = outage &&
    !outage.end && ["Down since ", time(outage.start), ": ", latestCause(target)];
  if (target.composite) {
    const lead = allExcluded(target) ? "All its members are excluded." : "In maintenance.";
    return note("excluded", lead, "It spends no budget.", down);
  }
  return note("excluded", "In maintenance or startup grace.", "Probes spend no budget.", down);
}

// One failed read leaves the counts fresh, and is told all the same.
function readingNotes({ state, last_verdict: last, requests: { problem } }) {
  const counted = last && ["Last counted at ", time(last)];
  const why = problem && html("bdi", {}, problem.error);
  const trouble = problem
    ? note("unread", `${problemText(problem)}.`, why, counted, "Unknown time spends no budget")
    : state === "unknown" &&
      note("unknown", last ? "No fresh counts." : "Not counted yet.", null, counted);
  return [
    trouble,
    state === "excluded" && note("excluded", "In maintenance.", "Requests spend no budget."),
  ];
}

function stateNote(target, now) {
  if (target.requests) return readingNotes(target);
  if (isFailing(target)) {
    const lead = `Failing, ${streakText(target)}.`;
    return note("failing", lead, latestCause(target), parentsFact(target));
  }
  if (target.state === "unknown") return unknownNote(target, now);
  if (target.state !== "excluded") return null;
  return idleCause(target)
    ? note("excluded", `${idleCause(target)}.`, "It is not probed, and spends no budget.")
    : excusedNote(target);
}

// `severities` are the alerts that get a note. An outage explains them all.
export function troubles(target, now, severities) {
  if (target.state === "down") return [downNote(target, now)];
  const alerts = severities.flatMap((severity) =>
    target.slos.filter(({ alert }) => alert === severity),
  );
  return [...alerts.map((slo) => alertNote(target, slo, now)), stateNote(target, now)];
}
