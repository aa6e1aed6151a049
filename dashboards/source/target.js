import * as field from "./fields.js";
import {
  dashboard,
  graph,
  labelVariable,
  stacked,
  stat,
  timeline,
  withThresholds,
} from "./panels.js";
import * as query from "./queries.js";

const where = 'job=~"$job", target="$target"';
const ratio = (title, description, metric, shown) =>
  stat({
    title,
    description,
    width: 4,
    name: "{{slo}}",
    expr: field.roundDown(query.worst(metric, where), shown),
    field: shown,
  });
const quantile = (q) =>
  `histogram_quantile(${q}, sum by (le) (rate(sloprobe_probe_duration_seconds_bucket{${where}}[$__rate_interval])))`;
const overAllProbes = (suffix) =>
  `sum(rate(sloprobe_probe_duration_seconds_${suffix}{${where}}[$__rate_interval]))`;

const headline = [
  stat({
    title: "State",
    description:
      "After the failure and success thresholds. Excluded is maintenance, startup grace or an idle workload.",
    width: 4,
    expr: query.state(where),
    field: { ...field.state, noValue: "Unknown" },
  }),
  ratio(
    "Achieved",
    "Good time as a share of judged time, over the SLO window.",
    "sloprobe_slo_availability_ratio",
    field.availability,
  ),
  ratio("Objective", "What the SLO promises.", "sloprobe_slo_objective_ratio", field.availability),
  ratio(
    "Budget left",
    "Negative once overspent.",
    "sloprobe_slo_error_budget_remaining_ratio",
    field.budget,
  ),
  ratio(
    "Coverage",
    "The share of the SLO window that has verdicts.",
    "sloprobe_slo_coverage_ratio",
    field.coverage,
  ),
  stat({
    title: "Certificate",
    description: "Until the soonest expiry over all hops.",
    width: 4,
    expr: query.certificateDays(where),
    field: { ...field.certificate, noValue: "No TLS" },
  }),
];

const states = timeline({
  title: "Up and down",
  description:
    "A gap is time without a scrape or a known state. An outage shorter than a step may not show.",
  width: 12,
  series: { State: query.state(where) },
  field: field.state,
});

const alerts = timeline({
  title: "Alerts",
  description: "The highest severity that fired for each SLO.",
  width: 12,
  series: { "{{slo}}": query.alert(where) },
  field: field.alert,
});

const burnDown = graph({
  title: "Budget burn-down",
  description: "The share of the error budget that was left at each moment.",
  width: 12,
  series: { "{{slo}}": field.roundDown(query.budget(where), field.budget) },
  field: { ...field.budget, ...field.steps("red", [0, "red"]) },
  style: { ...withThresholds, axisSoftMin: 0, fillOpacity: 10 },
});

const burnRates = graph({
  title: "Burn rates",
  description:
    "The dashed lines are the default factors. Page: 14.4× over 5m and 1h, or 6× over 30m and 6h. " +
    "Ticket: 3× over 2h and 1d, or 1× over 6h and 3d.",
  width: 12,
  series: { "{{slo}} {{window}}": `max by (slo, window) (sloprobe_slo_burn_rate{${where}})` },
  field: field.burnRate,
  style: {
    ...withThresholds,
    axisSoftMax: 20,
    scaleDistribution: { type: "symlog", log: 10, linearThreshold: 1 },
  },
});

const failures = graph({
  title: "Failed probes by reason",
  description:
    "In the few minutes before each point, as seen by the replica that saw most. Adopted targets have none.",
  width: 8,
  series: { "{{reason}}": query.failures(where, "$__rate_interval") },
  field: { ...field.count, min: 0, noValue: "No failed probes" },
  style: stacked,
});

const latency = graph({
  title: "Latency",
  description: "Percentiles are estimated from the histogram's buckets; the mean is exact.",
  width: 8,
  series: {
    p99: quantile(0.99),
    p50: quantile(0.5),
    mean: `${overAllProbes("sum")} / ${overAllProbes("count")}`,
  },
  field: field.seconds,
});

const phases = graph({
  title: "Phases",
  description: "Of the last probe before each scrape. A phase that never finished is missing.",
  width: 8,
  series: { "{{phase}}": `avg by (phase) (sloprobe_probe_phase_seconds{${where}})` },
  field: field.seconds,
  style: stacked,
});

// A `pod` label that the target's other series have too is sloprobe's own, attached by Prometheus.
// The series' own pod, if it has one, is then in exported_pod.
function withOwnPod(metric) {
  const series = (operator) =>
    `${metric}{${where}} ${operator} on (job, instance, pod) sloprobe_target_info{${where}}`;
  return `${series("unless")} or label_replace(${series("and")}, "pod", "$1", "exported_pod", "(.*)")`;
}

const podCounts = graph({
  title: "Pods",
  description:
    "A workload is up while as many pods pass as are needed. Fewer passing than wanted is lost redundancy.",
  width: 12,
  series: {
    passing: `min(sloprobe_pods_passing{${where}})`,
    needed: `max(sloprobe_pods_needed{${where}})`,
    wanted: `max(sloprobe_pods_wanted{${where}})`,
  },
  field: { ...field.count, min: 0, noValue: "This target is not a workload" },
  style: { lineInterpolation: "stepAfter" },
});

// The first row always has a value, since Grafana shows an empty timeline as an error.
const leader = timeline({
  title: "Leader",
  description:
    "Whether the Lease is renewed, and by which pod. Not judged: the target has no Lease, " +
    "is idle or between leaders, or the Kubernetes API cannot tell.",
  width: 12,
  series: {
    Lease: `min(sloprobe_leader_up{${where}}) or 2 * group(sloprobe_target_info{${where}})`,
    "{{pod}}": `group by (pod) (${withOwnPod("sloprobe_leader_info")})`,
  },
  field: field.leadership,
});

const pods = timeline({
  title: "Each pod",
  description:
    "The last probe of each address, for a workload, a webhook or a target whose `endpoints` is any, majority or all.",
  width: 24,
  series: {
    "{{pod}} {{address}}": `min by (pod, address) (${withOwnPod("sloprobe_endpoint_up")})`,
  },
  field: { ...field.upOrDown, noValue: "This target is probed as one service" },
});

export default dashboard({
  uid: "sloprobe-target",
  title: "sloprobe / Target",
  description: "One target: its state, its budget, and why it fails.",
  from: "now-24h",
  variables: [
    labelVariable("job", "Job", "sloprobe_target_info", { multi: true }),
    labelVariable("target", "Target", 'sloprobe_target_info{job=~"$job"}', { multi: false }),
  ],
  rows: [
    [4, ...headline],
    [4, states, alerts],
    [9, burnDown, burnRates],
    [8, failures, latency, phases],
    [6, podCounts, leader],
    [7, pods],
  ],
});
