// PromQL for SLOs on requests. Counts keep the label `verdict`.
import { toOneDecimal } from "./figures.js";
import { avg, constant, max, min } from "./queries.js";

const inWindowGauge = (where) => `sloprobe_slo_window_events{${where}}`;
const counter = (where) => `sloprobe_slo_events_total{${where}}`;

// The counter of a raw ratio holds weights and not requests. Only the gauge tells, by its absence.
const ifRequests = (expr, where) =>
  `(${expr} and ${max(`last_over_time(${inWindowGauge(where)}[$__range])`, "slo")})`;

export const inWindow = (where) => max(inWindowGauge(where), "slo");

// Step by step, since increase() extrapolates and knows nothing of a pod that took another's place.
// Replicas may count one minute in different steps, so their maximum would count it twice.
export function inRange(where) {
  const [now, before] = [
    counter(where),
    `last_over_time(${counter(where)}[5m] offset $__interval)`,
  ];
  const step = avg(`${now} - ${before} >= 0 or ${now} < ${before}`, "slo");
  return ifRequests(`sum_over_time((${step})[$__range:$__interval])`, where);
}

// The counter moves once a minute, so a shorter span would show only its steps.
export function perSecond(where) {
  const exact = `(${counter(where)} - ${counter(where)} offset 5m >= 0) / 300`;
  return ifRequests(max(`${exact} or rate(${counter(where)}[5m])`, "slo"), where);
}

// One of the counts above: of both verdicts, and of the bad one.
export const all = (count, where) => `sum without (verdict) (${count(where)})`;
export const bad = (count, where) => all(count, `${where}, verdict="bad"`);

export const filled = (where) => toOneDecimal(min(`sloprobe_slo_fill_ratio{${where}}`, "slo"));

// 0 some replica cannot read it, with the label `reason`; 1 estimated; 2 exact.
export function counting(where) {
  const problems = max(`sloprobe_slo_read_problem{${where}}`, "slo", "request_slo");
  const exactness = `2 - ${max(`sloprobe_slo_estimated{${where}}`, "slo")}`;
  return `(${constant(0, `topk without (reason) (1, ${problems})`)} or ignoring (reason) ${exactness})`;
}
