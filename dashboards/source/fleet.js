import * as field from "./fields.js";
import {
  bar,
  colouredText,
  dashboard,
  graph,
  labelFilter,
  labelVariable,
  stat,
  table,
  withThresholds,
} from "./panels.js";
import * as query from "./queries.js";

const where = 'job=~"$job", target=~"(?i).*($search).*"';
const down = `(${query.state(where)}) == 0`;
const ratio = (name, metric, shown, cell) => ({
  name,
  expr: field.roundDown(query.worst(metric, where), shown),
  field: { ...shown, ...cell },
});
const burnRate = `max by (target, slo) (sloprobe_slo_burn_rate{${where}, window="1h"})`;
const firing = (severity) =>
  `sum(max by (target, slo) (sloprobe_slo_alert{${where}, severity="${severity}"}))`;

const headline = [
  stat({
    title: "Targets",
    description: "Each counts once, however many replicas probe it.",
    width: 4,
    expr: `count(group by (target) (sloprobe_target_info{${where}}))`,
    field: field.count,
  }),
  stat({
    title: "Down",
    description: "Targets past their failure threshold, outside maintenance and startup grace.",
    width: 4,
    expr: `sum((${query.state(where)}) == bool 0)`,
    field: field.trouble("red"),
  }),
  stat({
    title: "Pages",
    description: "SLOs that burn their budget fast.",
    width: 4,
    expr: firing("page"),
    field: field.trouble("red"),
  }),
  stat({
    title: "Tickets",
    description: "SLOs on course to exhaust their budget.",
    width: 4,
    expr: firing("ticket"),
    field: field.trouble("orange"),
  }),
  stat({
    title: "Budgets exhausted",
    description: "SLOs with no error budget left in their window.",
    width: 4,
    expr: `sum(${query.budget(where)} <= bool 0)`,
    field: field.trouble("red"),
  }),
  stat({
    title: "Lowest coverage",
    description: "The share of an SLO window that has verdicts. A new target starts near zero.",
    width: 4,
    expr: field.roundDown(`min(sloprobe_slo_coverage_ratio{${where}})`, field.coverage),
    field: field.coverage,
  }),
];

const downNow = table({
  title: "Down now",
  description: "Last up is empty if the target was down for the whole time range.",
  width: 12,
  empty: "Nothing is down",
  labels: { target: "Target" },
  sortBy: "Last up",
  columns: [
    { name: "State", expr: down, field: { ...field.state, ...colouredText } },
    {
      name: "Last up",
      expr:
        `1000 * max_over_time(timestamp(${query.up(where)} == 1)` +
        `[$__range:$__interval]) and on (target) (${down})`,
      field: { unit: "dateTimeFromNow" },
    },
  ],
});

const reasons = graph({
  title: "Failing targets by reason",
  description: "Many targets with one reason point to something that they share.",
  width: 12,
  series: {
    "{{reason}}": `sum by (reason) (${query.failures(where, "$__rate_interval")} > bool 0)`,
  },
  field: { ...field.count, min: 0, noValue: "No failed probes" },
  style: { lineInterpolation: "stepAfter" },
});

const slos = table({
  title: "SLOs, worst budget first",
  description: "Over each SLO's own window, whatever the time range. The worst replica is shown.",
  width: 24,
  labels: { target: "Target", slo: "SLO" },
  sortBy: "Budget left",
  columns: [
    { name: "Alert", expr: query.alert(where), field: { ...field.alert, ...colouredText } },
    ratio("Achieved", "sloprobe_slo_availability_ratio", field.availability),
    ratio("Objective", "sloprobe_slo_objective_ratio", field.availability),
    ratio("Budget left", "sloprobe_slo_error_budget_remaining_ratio", field.budget, bar),
    { name: "Burn rate, 1h", expr: burnRate, field: { ...field.burnRate, ...colouredText } },
    ratio("Coverage", "sloprobe_slo_coverage_ratio", field.coverage, colouredText),
  ],
});

const fastest = graph({
  title: "Ten fastest burns",
  description:
    "The one-hour burn rate of the SLOs that peaked highest. At 1× a budget lasts exactly its window.",
  width: 16,
  series: {
    "{{target}} {{slo}}":
      `${burnRate} and topk(10, max by (target, slo)` +
      ` (max_over_time(sloprobe_slo_burn_rate{${where}, window="1h"}[$__range] @ end())))`,
  },
  field: field.burnRate,
  style: withThresholds,
});

const certificates = table({
  title: "Certificates, soonest first",
  description: "The soonest expiry over all hops of a probe, for the first 50 targets.",
  width: 8,
  empty: "No target uses TLS",
  labels: { target: "Target" },
  sortBy: "Expires in",
  columns: [
    {
      name: "Expires in",
      expr: `bottomk(50, ${query.certificateDays(where)})`,
      field: { ...field.certificate, ...colouredText },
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
    labelFilter,
  ],
  rows: [
    [4, ...headline],
    [7, downNow, reasons],
    [14, slos],
    [9, fastest, certificates],
  ],
});
