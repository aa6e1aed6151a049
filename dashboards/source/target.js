import { dashboard, labelFilter, labelVariable, placeVariable } from "./dashboard.js";
import * as field from "./fields.js";
import * as figure from "./figures.js";
import {
  eachPlaced,
  graph,
  placed,
  stacked,
  stat,
  stepped,
  timeline,
  withThresholds,
} from "./panels.js";
import * as query from "./queries.js";
import * as requests from "./requests.js";
import { table } from "./table.js";

const where = 'job=~"$job", target="$target"';
const of = (metric) => `${metric}{${where}}`;
const places = query.targets(where);
const perSlo = "{{slo}}, {{window}}";

const headline = [
  {
    title: "State",
    description:
      "After the failure and success thresholds, with the cause of any trouble. Paging is not down, " +
      "but burning a budget fast. Blocked is down for a target that it depends on. Excluded is " +
      "maintenance, startup grace or an idle workload.",
    name: placed("{{reason}}"),
    expr: query.orNoFigure(query.withCause(query.condition(where), where), places),
    field: field.state,
  },
  {
    title: "Alert",
    description: "The highest severity that fires for each SLO.",
    name: placed("{{slo}}"),
    expr: query.alert(where),
    field: field.alert,
  },
  {
    title: "Certificate",
    description: "Whole days until the soonest expiry over all hops.",
    name: "{{$place}} ",
    expr: query.orNoFigure(`${query.certificateDays(where)} or ${query.withoutTls(where)}`, places),
    field: field.certificate,
  },
  {
    title: "Clusters",
    description:
      "Targets of this name whose labels differ, as in two clusters, regions or jobs. Each has its " +
      "own values and lines here. Choose one under Labels or Job.",
    expr: `count(${places})`,
    field: {
      mappings: [
        field.named({ 1: ["One", "text"] }),
        field.between(2, 1e6, "Several: filter by a label", "orange"),
      ],
    },
  },
].map((each) => stat({ width: 6, ...each }));

const sloStat = (title, description, width, exprOf, shown) =>
  stat({
    title,
    description,
    width,
    name: placed(perSlo),
    expr: figure.withWindow(query.orNoFigure(exprOf(where), figure.slos(where)), where),
    field: shown,
  });

const figures = [
  sloStat(
    "Result",
    "Over the SLO window so far. Little is known while under half of it has verdicts.",
    5,
    figure.result,
    field.result,
  ),
  sloStat(
    "Achieved",
    "Good time as a share of judged time, or good requests as a share of all.",
    5,
    figure.achieved,
    field.unpadded(field.achieved),
  ),
  sloStat(
    "Objective",
    "What the SLO promises.",
    4,
    figure.objective,
    field.unpadded(field.achieved),
  ),
  sloStat(
    "Budget left",
    "Negative once overspent.",
    5,
    figure.budget,
    field.unpadded(field.budget),
  ),
  sloStat(
    "Coverage",
    "The share of the SLO window that has verdicts.",
    5,
    figure.coverage,
    field.unpadded(field.coverage),
  ),
];

const states = timeline({
  title: "Up and down",
  description: "A gap is time without a scrape. An outage shorter than a step may not show.",
  width: 12,
  series: eachPlaced({
    State: query.orNoFigure(query.orBlocked(query.state(where), where), places),
  }),
  needs: of("sloprobe_target_info"),
  field: field.state,
});

const alerts = timeline({
  title: "Alerts",
  description: "The highest severity that fired for each SLO.",
  width: 12,
  series: eachPlaced({ "{{slo}}": query.alert(where) }),
  needs: of("sloprobe_slo_alert"),
  field: field.alert,
});

const blocked = timeline({
  title: "Blocked time",
  description:
    "While a target that it depends on fails, on every replica. Its burn-rate alerts leave this " +
    "time out. Its budget counts it, unless it is excused.",
  width: 24,
  series: eachPlaced({ Dependencies: query.min(of("sloprobe_target_blocked")) }),
  needs: of("sloprobe_target_blocked"),
  empty: "No dependency is recorded",
  field: field.blocking,
});

const burnDown = graph({
  title: "Budget burn-down",
  description: "The share of the error budget that was left at each moment.",
  width: 12,
  series: eachPlaced({ [perSlo]: figure.withWindow(figure.budget(where), where) }),
  field: { ...field.budget, ...field.steps("red", [0, "red"]) },
  style: { ...withThresholds, axisSoftMin: 0, fillOpacity: 10 },
});

const burnRates = graph({
  title: "Burn rates",
  description:
    "The dashed lines are the default factors. Page: 14.4× over 5m and 1h, or 6× over 30m and 6h. " +
    "Ticket: 3× over 2h and 1d, or 1× over 6h and 3d.",
  width: 12,
  series: eachPlaced({ "{{slo}} {{window}}": query.max(of("sloprobe_slo_burn_rate")) }),
  field: field.burnRate,
  style: {
    ...withThresholds,
    axisSoftMax: 20,
    scaleDistribution: { type: "symlog", log: 10, linearThreshold: 1 },
  },
});

const requestCount = (title, description, expr) =>
  stat({ title, description, width: 5, name: placed("{{verdict}}"), expr, field: field.count });

const requestPanels = [
  graph({
    title: "Requests",
    description: "A second, over the five minutes before each point. Maintenance is left out.",
    width: 10,
    series: eachPlaced({ "{{verdict}}": requests.perSecond(where) }),
    field: field.perSecond,
    empty: "No requests are recorded. Only a request SLO has them",
    style: stacked,
  }),
  requestCount(
    "Requests, SLO window",
    "Those behind the figures above, whatever the time range.",
    requests.inWindow(where),
  ),
  requestCount(
    "Requests, time range",
    "Those that sloprobe counted while it ran, to within one step at each end of the range.",
    requests.inRange(where),
  ),
  stat({
    title: "Counting",
    description: "How requests are counted, or why they are not. The status page has the error.",
    width: 4,
    name: placed("{{reason}}"),
    expr: requests.counting(where),
    field: field.counting,
  }),
];

const failures = graph({
  title: "Failed probes by reason",
  description:
    "In the minute or so before each point, or one step if that is longer, as seen by the replica " +
    "that saw most. Adopted targets have none.",
  width: 8,
  series: eachPlaced({ "{{reason}}": query.failures(where) }),
  field: field.count,
  empty: "No failed probe is recorded",
  style: stacked,
});

const percentile = (name) => query.max(of(`sloprobe_probe_latency_${name}_seconds`));
const durations = (part) =>
  `rate(${of(`sloprobe_probe_duration_seconds_${part}`)}[$__rate_interval])`;

const latency = graph({
  title: "Latency",
  description:
    "Percentiles are exact, of the recent successful probes on the slowest replica. The threshold " +
    "is the latency SLO's.",
  width: 8,
  series: eachPlaced({
    p99: percentile("p99"),
    p95: percentile("p95"),
    p50: percentile("p50"),
    "mean, failures too": query.max(`${durations("sum")} / (${durations("count")} > 0)`),
    threshold: query.min(of("sloprobe_slo_threshold_seconds")),
  }),
  field: field.seconds,
});

const phases = graph({
  title: "Phases",
  description: "Of the last probe before each scrape. A phase that never finished is missing.",
  width: 8,
  series: eachPlaced({ "{{phase}}": query.avg(of("sloprobe_probe_phase_seconds")) }),
  field: field.seconds,
  style: stacked,
});

const stepFailures = graph({
  title: "Failures by step",
  description:
    "In the minute or so before each point, or one step of the graph if that is longer, as seen " +
    "by the replica that saw most.",
  width: 12,
  series: eachPlaced({ "{{step}}": query.max(query.events(of("sloprobe_step_failures_total"))) }),
  field: field.count,
  empty: "No steps are recorded. Only a journey has them",
  style: stacked,
});

const stepDurations = graph({
  title: "Time by step",
  description:
    "Of the last run before each scrape, on the slowest replica. A skipped step is missing.",
  width: 12,
  series: eachPlaced({ "{{step}}": query.max(of("sloprobe_step_duration_seconds")) }),
  field: field.seconds,
  empty: "No steps are recorded. Only a journey has them",
  style: stacked,
});

const shareUp = query.min(`avg_over_time(${of("sloprobe_member_up")}[$__range] @ end())`);

const members = timeline({
  title: "Members",
  description:
    "The last verdict of the twenty members that failed most in this time range. A gap is time " +
    "in which a member was unknown or excluded.",
  width: 16,
  series: eachPlaced({ "{{member}}": `${query.members(where)} and bottomk(20, ${shareUp})` }),
  needs: of("sloprobe_member_up"),
  empty: "No verdicts of members are recorded. Only a composite has them",
  field: field.state,
});

const memberCounts = graph({
  title: "Members up and down",
  description: "All members that have a vote. Unknown and excluded ones are in neither count.",
  width: 8,
  series: eachPlaced({ up: query.membersThatAre(1, where), down: query.membersThatAre(0, where) }),
  field: field.count,
  empty: "No verdicts of members are recorded. Only a composite has them",
  style: stepped,
});

const podCounts = graph({
  title: "Pods",
  description:
    "A workload is up while as many pods pass as are needed. Fewer passing than wanted is lost redundancy.",
  width: 12,
  series: eachPlaced({
    passing: query.min(of("sloprobe_pods_passing")),
    needed: query.max(of("sloprobe_pods_needed")),
    wanted: query.max(of("sloprobe_pods_wanted")),
  }),
  field: field.count,
  empty: "No pods are recorded. Only a workload has them",
  style: stepped,
});

const leader = timeline({
  title: "Leader",
  description:
    "Whether the Lease is renewed, and by which pod. Not judged: the target has no Lease, " +
    "is idle or between leaders, or the Kubernetes API cannot tell.",
  width: 12,
  series: eachPlaced({
    Lease: `${query.min(of("sloprobe_leader_up"))} or 2 * ${places}`,
    "{{pod}}": query.byOwnPod("sloprobe_leader_info", where),
  }),
  needs: of("sloprobe_target_info"),
  field: field.leadership,
});

const pods = timeline({
  title: "Each pod",
  description:
    "The last probe of each address, for a workload, a webhook or a target whose `endpoints` is any, majority or all.",
  width: 24,
  series: eachPlaced({ "{{pod}} {{address}}": query.byOwnPod("sloprobe_endpoint_up", where) }),
  needs: of("sloprobe_endpoint_up"),
  empty: "No probes of single pods are recorded. An ordinary target is probed as one service",
  field: field.state,
});

const toPage = {
  title: "Open this target's status page",
  url: "${__value.raw:raw}?target=${target:percentencode}",
  targetBlank: true,
};

const pages = table({
  title: "Status pages",
  description:
    "Each process that probes this target. Its page has the outages and the last probes.",
  width: 24,
  empty: "No status page is known. A filter on a target's own label hides them",
  sortBy: "Status page",
  rows:
    `${of("sloprobe_target_process_info")} * on (sloprobe_process) group_left (url)` +
    " topk by (sloprobe_process) (1, sloprobe_process_info)",
  columns: [
    { name: "Status page", label: "url", field: { links: [toPage], "custom.minWidth": 320 } },
  ],
});

export default dashboard({
  uid: "sloprobe-target",
  title: "sloprobe / Target",
  description: "One target: its state, its budget, and why it fails.",
  from: "now-24h",
  variables: [
    labelVariable("job", "Job", "sloprobe_target_info", { multi: true }),
    labelVariable("target", "Target", 'sloprobe_target_info{job=~"$job"}', { multi: false }),
    labelFilter("labels"),
    placeVariable,
  ],
  rows: [
    [3, ...headline],
    [4, ...figures],
    [4, states, alerts],
    [3, blocked],
    [9, burnDown, burnRates],
    [8, failures, latency, phases],
    [7, ...requestPanels],
    [7, stepFailures, stepDurations],
    [9, members, memberCounts],
    [6, podCounts, leader],
    [7, pods],
    [4, pages],
  ],
});
