import { dashboard, labelFilter, labelVariable, placeVariable } from "./dashboard.js";
import * as field from "./fields.js";
import * as figure from "./figures.js";
import { graph, placed, stat, stepped, withThresholds } from "./panels.js";
import * as query from "./queries.js";
import * as requests from "./requests.js";
import { table, targetColumn } from "./table.js";

const where = 'job=~"$job", target=~"(?i).*($search).*"';
const state = query.state(where);
const probed = query.probedTargets(where);
const composed = query.composites(where);
const counted = query.requestSlos(where);
const causeColumn = { name: "Cause", label: "reason" };

// A target in an unknown state does not count towards a green 0.
function firing(severity) {
  const alerts = query.firing(where, severity);
  return `sum(${alerts} == 1 or ${alerts} and ignoring (slo) ${state})`;
}

// While anything is scraped, none is 0 and not "No data".
const countOf = (rows) => `count(${rows}) or 0 * count(${query.targets(where)})`;

// With no known state at all, it is not a green 0.
const downAmong = (rows) => `sum(${state} == bool 0 and ${rows})`;

const headline = [
  {
    title: "Targets",
    description:
      "Each counts once in each cluster, however many replicas probe it. Composites and request SLOs are counted below.",
    expr: countOf(probed),
    field: field.count,
  },
  {
    title: "Down",
    description:
      "Targets past their failure threshold, outside maintenance and startup grace. Blocked ones count too.",
    expr: downAmong(probed),
    field: field.trouble("red"),
  },
  {
    title: "Pages",
    description: "SLOs that burn their budget fast.",
    expr: firing("page"),
    field: field.trouble("red"),
  },
  {
    title: "Tickets",
    description: "SLOs on course to exhaust their budget.",
    expr: firing("ticket"),
    field: field.trouble("orange"),
  },
  {
    title: "Unknown",
    description: "Targets with no verdict yet, or none of late.",
    expr: countOf(`${probed} unless ${state}`),
    field: field.trouble("orange"),
  },
  {
    title: "Not scraped",
    description: "Processes of sloprobe that do not answer. Their targets may be missing here.",
    expr: query.unreachable('job=~"$job"'),
    field: field.trouble("red"),
  },
  {
    title: "Budgets exhausted",
    description: "SLOs with no error budget left in their own window.",
    expr: `sum(${figure.budgetRatio(where)} <= bool 0)`,
    field: { ...field.count, ...field.steps("text", [1, "red"]) },
  },
  {
    title: "Lowest coverage",
    description: "The share of an SLO window that has verdicts. A new target starts near zero.",
    name: "{{window}}",
    expr: `bottomk(1, ${figure.withWindow(figure.coverage(where), where)})`,
    field: field.unpadded(field.coverage),
  },
].map((each) => stat({ width: 3, ...each }));

const others = [
  {
    title: "Blocked",
    description:
      "Of the targets that are down, those that fail only while one that they depend on does.",
    expr: `count(${query.blocked(where)} and ${probed}) or 0 * ${downAmong(probed)}`,
    field: field.trouble("orange"),
  },
  {
    title: "Composites",
    description: "SLOs over other targets. Their pages, tickets and budgets are counted above.",
    expr: countOf(composed),
    field: field.count,
  },
  {
    title: "Composites down",
    description: "Composites past their failure threshold, outside maintenance.",
    expr: countOf(`${composed} and ${state} == 0`),
    field: { ...field.count, ...field.steps("text", [1, "red"]) },
  },
  {
    title: "Composites unknown",
    description: "Composites that their known members do not settle.",
    expr: countOf(`${composed} unless ${state}`),
    field: { ...field.count, ...field.steps("text", [1, "orange"]) },
  },
  {
    title: "Request SLOs",
    description:
      "Request SLOs, counted in Prometheus. Their pages, tickets and budgets are counted above.",
    expr: countOf(counted),
    field: field.count,
  },
  {
    title: "Request SLOs unknown",
    description: "Those that no replica reads now. Their table says why.",
    expr: countOf(`${counted} unless ${state}`),
    field: { ...field.count, ...field.steps("text", [1, "orange"]) },
  },
].map((each) => stat({ width: 4, ...each }));

const inTrouble = query.inTrouble(where);
const lastUp = `1000 * max_over_time(timestamp(${query.up(where)} == 1)[$__range:$__interval])`;

const trouble = table({
  title: "Down or paging now",
  description:
    "Blocked targets come last: their cause is a target that they depend on, which their status " +
    "page names. Last up is as exact as one step of the time range.",
  width: 14,
  empty: "No target is known to be down or paging",
  sortBy: "State",
  columns: [
    targetColumn,
    { name: "State", expr: query.withCause(inTrouble, where), field: field.state },
    causeColumn,
    {
      name: "Last up",
      expr: query.orNoFigure(`${lastUp} and ${inTrouble}`, inTrouble),
      field: { ...field.moment, "custom.minWidth": 190 },
      absent: "Not in this time range",
    },
  ],
});

const reasons = graph({
  title: "Failing targets by reason",
  description: "Many targets with one reason point to something that they share.",
  width: 10,
  series: { "{{reason}}": `sum by (reason) (${query.failures(where)} > bool 0)` },
  field: field.count,
  empty: "No failed probe is recorded",
  style: stepped,
});

const wide = { "custom.minWidth": 180 };

// Budget and coverage stay numbers, padded to their one decimal, so that they sort as numbers.
const slos = table({
  title: "SLOs, worst budget first",
  description: "Over each SLO's own window, whatever the time range. The worst replica is shown.",
  width: 24,
  sortBy: "Budget left",
  rows: figure.slos(where),
  columns: [
    targetColumn,
    { name: "SLO", label: "slo" },
    { name: "Window", label: "window", field: wide },
    { name: "Alert", expr: query.alert(where), field: field.alert },
    { name: "Result", expr: figure.result(where), field: { ...field.result, ...wide } },
    { name: "Achieved", expr: figure.achieved(where), field: field.unpadded(field.achieved) },
    {
      name: "Objective",
      expr: figure.withWindow(figure.objective(where), where),
      field: field.unpadded(field.achieved),
    },
    { name: "Budget left", expr: figure.budget(where), field: field.budget },
    { name: "Coverage", expr: figure.coverage(where), field: field.coverage },
    { name: "Burn rate, 1h", expr: figure.burnRate(where), field: field.burnRate },
  ],
});

const peakBurnRate = query.max(
  `max_over_time(sloprobe_slo_burn_rate{${where}, window="1h"}[$__range] @ end())`,
  "window",
);

const fastest = graph({
  title: "Ten fastest burns",
  description:
    "The one-hour burn rate of the SLOs that peaked highest. At 1× a budget lasts exactly its window.",
  width: 14,
  series: {
    [placed("{{target}} {{slo}}")]: `${figure.burnRate(where)} and topk(10, ${peakBurnRate})`,
  },
  field: field.burnRate,
  style: withThresholds,
});

const certificates = table({
  title: "Certificates, soonest first",
  description: "The soonest expiry over all hops of a probe, for the first 50 targets.",
  width: 10,
  empty: "No certificate has been seen",
  sortBy: "Expires in",
  columns: [
    targetColumn,
    {
      name: "Expires in",
      expr: `bottomk(50, ${query.certificateDays(where)})`,
      field: field.certificate,
    },
  ],
});

const countColumn = (name, expr) => ({ name, expr, field: { ...field.count, ...wide } });

const requestSlos = table({
  title: "Requests",
  description:
    "In each SLO's own window, and in the time range as far as sloprobe was running. A raw ratio " +
    "has no counts. The table above has their budgets, beside those of probes.",
  width: 24,
  empty: "No request SLO has been seen",
  sortBy: "Counting",
  rows: counted,
  columns: [
    targetColumn,
    { name: "Counting", expr: requests.counting(where), field: field.counting },
    { name: "Problem", label: "reason" },
    { name: "Past read", expr: requests.filled(where), field: field.coverage },
    countColumn("All, SLO window", requests.all(requests.inWindow, where)),
    countColumn("Bad, SLO window", requests.bad(requests.inWindow, where)),
    countColumn("All, time range", requests.all(requests.inRange, where)),
    countColumn("Bad, time range", requests.bad(requests.inRange, where)),
  ],
});

const composites = table({
  title: "Composites and their members",
  description:
    "Members count by their last verdict. Unknown and excluded ones are in neither count.",
  width: 24,
  empty: "No composite has been seen",
  sortBy: "State",
  rows: composed,
  columns: [
    targetColumn,
    {
      name: "State",
      expr: `${query.condition(where)} and ${composed}`,
      field: field.state,
      absent: "Unknown",
    },
    { name: "Members up", expr: query.membersThatAre(1, where), field: field.count },
    { name: "Members down", expr: query.membersThatAre(0, where), field: field.trouble("red") },
  ],
});

const pods = (which) => `sloprobe_pods_${which}{${where}}`;
const enough = (bar) => `(${pods("passing")} >= bool ${pods(bar)})`;
const redundancy = query.min(`${enough("needed")} * (1 + ${enough("wanted")})`);

const workloads = table({
  title: "Workloads",
  description:
    "A workload is up while as many pods pass as are needed. Fewer than wanted is lost redundancy.",
  width: 24,
  empty: "No workload has been seen",
  sortBy: "Pods",
  rows: query.max(pods("wanted")),
  columns: [
    targetColumn,
    {
      name: "Pods",
      expr: `3 * (${query.excluded(where)}) and ${query.max(pods("wanted"))} or ${redundancy}`,
      field: { ...field.redundancy, ...wide },
    },
    { name: "Passing", expr: query.min(pods("passing")), field: field.count },
    { name: "Needed", expr: query.max(pods("needed")), field: field.count },
    { name: "Wanted", expr: query.max(pods("wanted")), field: field.count },
  ],
});

const lease = query.min(`sloprobe_leader_up{${where}}`);
const changed = query.max(`sloprobe_leader_changed_timestamp_seconds{${where}}`);
const holder = `topk without (pod) (1, ${query.byOwnPod("sloprobe_leader_info", where)})`;

const leaders = table({
  title: "Leaders",
  description: "Not judged: idle, between leaders, or the Kubernetes API cannot tell.",
  width: 12,
  empty: "No Lease has been seen",
  sortBy: "Lease",
  rows: `${lease} or ${changed}`,
  columns: [
    targetColumn,
    {
      name: "Lease",
      expr: `${holder} * ignoring (pod) group_left () (${lease} == 1) or ignoring (pod) ${lease}`,
      field: field.leadership,
      absent: "Not judged",
    },
    { name: "Led by", label: "pod", field: wide },
    {
      name: "Changed hands",
      expr: `1000 * ${changed}`,
      field: { ...field.moment, "custom.minWidth": 190 },
    },
  ],
});

const hooks = query.targets(`${where}, module="webhook", source="kubernetes"`);
const ofPods = (operator) =>
  query.min(`${operator} without (address, pod, exported_pod) (sloprobe_endpoint_up{${where}})`);

const webhooks = table({
  title: "Webhooks",
  description: "The Services behind admission webhooks, conversion webhooks and APIServices.",
  width: 12,
  empty: "No webhook has been seen",
  sortBy: "State",
  rows: hooks,
  columns: [
    targetColumn,
    {
      name: "State",
      expr: query.withCause(`(${query.condition(where)} and ${hooks})`, where),
      field: field.state,
    },
    causeColumn,
    { name: "Pods passing", expr: `${ofPods("sum")} and ${hooks}`, field: field.count },
    { name: "Pods probed", expr: `${ofPods("count")} and ${hooks}`, field: field.count },
    {
      name: "Certificate",
      expr: `${query.certificateDays(where)} and ${hooks}`,
      field: field.certificate,
    },
  ],
});

export default dashboard({
  uid: "sloprobe-fleet",
  title: "sloprobe / Fleet",
  description: "Every SLO against its objective.",
  from: "now-6h",
  variables: [
    labelVariable("job", "Job", "sloprobe_target_info", { multi: true }),
    { type: "textbox", name: "search", label: "Target matches", query: "" },
    labelFilter("labels"),
    placeVariable,
  ],
  rows: [
    [4, ...headline],
    [3, ...others],
    [7, trouble, reasons],
    [14, slos],
    [9, fastest, certificates],
    [8, requestSlos],
    [8, composites],
    [8, workloads],
    [8, leaders, webhooks],
  ],
});
