// PromQL for a target's state, which several dashboards use. `where` is a list of label matchers.
import { NO_TLS, RENEWS_ITSELF } from "./fields.js";

// Replicas differ by `instance` and `pod`, as in the alerting rules. Every other label is kept,
// since any may tell two clusters apart. Where replicas disagree, the worse figure is shown.
const overReplicas =
  (operator) =>
  (expr, ...dropped) =>
    `${operator} without (${["instance", "pod", ...dropped].join(", ")}) (${expr})`;
export const min = overReplicas("min");
export const max = overReplicas("max");
export const avg = overReplicas("avg");

export const constant = (value, rows) => `(${rows}) * 0 + ${value}`;

// `expr`, and NO_FIGURE for each of `rows` that it lacks.
export const orNoFigure = (expr, rows) =>
  `${expr} or ignoring (window, reason, pod) (${rows}) + Inf`;

export const targets = (where) =>
  max(`sloprobe_target_info{${where}}`, "url", "module", "source", "runbook");

export const probedTargets = (where) => targets(`${where}, source!~"composite|prometheus"`);
export const composites = (where) => targets(`${where}, source="composite"`);
export const requestSlos = (where) => targets(`${where}, source="prometheus"`);

// Composites that were due several stamps in the last five minutes, and had no verdict at any.
function unjudgedComposites(where) {
  const judged = `increase(sloprobe_slo_time_seconds_total{${where}, slo="availability"}[5m])`;
  const frequent = `sloprobe_composite_interval_seconds{${where}} <= 120`;
  return `${frequent} and sum without (slo, verdict) (${judged}) == 0`;
}

// 1 for an SLO on requests on each replica that reads its counts.
function counted(where) {
  const read = `sloprobe_slo_fill_ratio{${where}} > 0`;
  const problem = `sloprobe_slo_read_problem{${where}}`;
  return `group without (slo) (${read} unless ignoring (request_slo, reason) ${problem})`;
}

// 0 down, 1 up. Unknown probes leave the gauge as it was, so a replica that has had only those
// does not vouch for the target.
export function up(where) {
  const gauge = `sloprobe_target_up{${where}}`;
  const probed = (result) =>
    `increase(sloprobe_probes_total{${where}, result="${result}"}[5m]) > 0`;
  const unless = "unless ignoring (result)";
  const blind = `${probed("unknown")} ${unless} ${probed("success")}`;
  const vouched = `${gauge} ${unless} (${blind} or ${unjudgedComposites(where)})`;
  return min(`${gauge} == 0 or ${vouched} or ${counted(where)}`);
}

export const excluded = (where) => `${max(`sloprobe_target_excluded{${where}}`)} == 1`;

// 0 down, 1 up, 2 excluded.
export const state = (where) => `(2 * (${excluded(where)}) or ${up(where)})`;

// Down, and on no replica for anything but a parent that is failing now.
export function blocked(where) {
  const gauge = (name) => `sloprobe_target_${name}{${where}}`;
  const forParent = `${gauge("blocked")} == 1 and ${gauge("down_by_itself")} == 0`;
  const down = (operator) => max(`${gauge("up")} == 0 ${operator} (${forParent})`);
  return `(${down("and")} unless ${down("unless")} unless ${excluded(where)})`;
}

// 4 blocked, which sorts after its cause, or else `expr`.
export const orBlocked = (expr, where) => `(${constant(4, blocked(where))} or ${expr})`;

export const firing = (where, severity, ...dropped) =>
  max(`sloprobe_slo_alert{${where}, severity="${severity}"}`, "severity", ...dropped);

// 0 down, 3 paging though not down, 4 blocked.
export const inTrouble = (where) =>
  orBlocked(`${state(where)} == 0 or 3 * (${firing(where, "page", "slo")} == 1)`, where);

// For each member of a composite: 0 down, 1 up, and nothing while it is unknown or excluded.
export const members = (where) => min(`sloprobe_member_up{${where}}`);
export const membersThatAre = (vote, where) =>
  `sum without (member) (${members(where)} == bool ${vote})`;

export const condition = (where) => `(${inTrouble(where)} or ${state(where)})`;

// Adds the label `reason` where a cause is known. Of replicas that disagree, one is believed.
export function withCause(expr, where) {
  const cause = `topk without (reason) (1, ${max(`sloprobe_target_cause_info{${where}}`)})`;
  return `${expr} + ignoring (reason) group_left (reason) (0 * ${cause} or ignoring (reason) 0 * ${targets(where)})`;
}

// 0 none, 1 ticket, 2 page.
export const alert = (where) =>
  `2 * (${firing(where, "page")} == 1) or ${max(`sloprobe_slo_alert{${where}}`, "severity")}`;

// Whole days. A short-lived certificate is always about to expire, which matters only once it
// should have been replaced.
export function certificateDays(where) {
  const when = (event) => min(`sloprobe_tls_cert_${event}_timestamp_seconds{${where}}`);
  const renewing = constant(RENEWS_ITSELF, `${when("renewal_due")} > time()`);
  return `(${renewing} or floor((${when("expiry")} - time()) / 86400))`;
}

// An adopted target reports no certificate, even if it is redirected to one.
export const withoutTls = (where) =>
  constant(NO_TLS, targets(`${where}, url=~"http://.*", source!="adopted"`));

// A `pod` label that the target's other series have too is sloprobe's own, attached by Prometheus.
// The series' own pod, if it has one, is then in exported_pod.
export function byOwnPod(metric, where) {
  const series = (operator) =>
    `${metric}{${where}} ${operator} on (job, instance, pod) sloprobe_target_info{${where}}`;
  const renamed = `label_replace(${series("and")}, "pod", "$1", "exported_pod", "(.*)")`;
  return `min without (instance, exported_pod) (${series("unless")} or ${renamed})`;
}

// How often a counter counted in the moments before each point. increase() extrapolates, so it
// serves only across a restart.
const SPAN = "$__rate_interval";
const difference = (counter) => `${counter} - ${counter} offset ${SPAN} >= 0`;
const estimate = (counter) => `round(increase(${counter}[${SPAN}]))`;
export const events = (counter) => `${difference(counter)} or ${estimate(counter)}`;

// For a counter that first appears with a count, which no difference can see.
export const eventsFromStart = (counter) =>
  `${counter} unless last_over_time(${counter}[1h] offset ${SPAN}) or ${events(counter)}`;

export const failures = (where) => max(eventsFromStart(`sloprobe_probe_failures_total{${where}}`));

// Processes that Prometheus has scraped in the last day, and still tries to, in vain.
export const unreachable = (where) =>
  `sum(up{${where}} == bool 0 and ignoring (version) last_over_time(sloprobe_build_info{${where}}[1d]))`;
