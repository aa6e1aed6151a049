// PromQL that several dashboards use. `where` is a list of label matchers. Where replicas
// disagree, the worse figure is shown.

const probed = (where, result) =>
  `increase(sloprobe_probes_total{${where}, result="${result}"}[5m]) > 0`;

// 0 down, 1 up. Unknown probes leave the gauge as it was, so a replica that has had only those
// does not vouch for the target.
export function up(where) {
  const gauge = `sloprobe_target_up{${where}}`;
  const unless = "unless on (job, instance, target)";
  const blind = `${probed(where, "unknown")} ${unless} ${probed(where, "success")}`;
  return `min by (target) (${gauge} == 0 or ${gauge} ${unless} (${blind}))`;
}

// 0 down, 1 up, 2 excluded.
export const state = (where) =>
  `2 * (max by (target) (sloprobe_target_excluded{${where}}) == 1) or ${up(where)}`;

// 0 none, 1 ticket, 2 page.
export const alert = (where) =>
  `2 * (max by (target, slo) (sloprobe_slo_alert{${where}, severity="page"}) == 1)` +
  ` or max by (target, slo) (sloprobe_slo_alert{${where}})`;

export const worst = (metric, where) => `min by (target, slo) (${metric}{${where}})`;

export const budget = (where) => worst("sloprobe_slo_error_budget_remaining_ratio", where);

export const certificateDays = (where) =>
  `floor((min by (target) (sloprobe_tls_cert_expiry_timestamp_seconds{${where}}) - time()) / 86400)`;

// A reason's counter first appears with a count, which increase() cannot see.
export function failures(where, range) {
  const counter = `sloprobe_probe_failures_total{${where}}`;
  return (
    `max by (target, reason) (${counter} unless last_over_time(${counter}[1h] offset ${range})` +
    ` or increase(${counter}[${range}]))`
  );
}
