import * as field from "./fields.js";
import {
  colouredText,
  dashboard,
  graph,
  labelVariable,
  stacked,
  stat,
  table,
  timeline,
} from "./panels.js";

const where = 'job=~"$job", instance=~"$instance"';
const rate = (counter, by = "instance", matcher = "") =>
  `sum by (${by}) (rate(${counter}{${where}${matcher}}[$__rate_interval]))`;
const gauge = (name) => `max by (instance) (${name}{${where}})`;
const healthy = (title, description, name, noValue) =>
  stat({
    title,
    description,
    width: 4,
    expr: `min(${name}{${where}})`,
    field: { ...field.health, noValue },
  });
const third = (title, description, series, shown, style) =>
  graph({ title, description, width: 8, series, field: shown, style });

const headline = [
  stat({
    title: "Instances",
    description: "The processes that Prometheus scrapes, by version.",
    width: 4,
    name: "{{version}}",
    expr: `count by (version) (sloprobe_build_info{${where}})`,
    field: field.count,
  }),
  healthy(
    "Last reload",
    "A refused configuration leaves the old one running.",
    "sloprobe_config_last_reload_successful",
  ),
  stat({
    title: "Configurations in use",
    description: "More than one outside a rollout means that an instance missed a change.",
    width: 4,
    expr: `count(count_values("hash", sloprobe_config_hash{${where}}))`,
    field: { ...field.count, ...field.steps("green", [2, "orange"]) },
  }),
  healthy(
    "Store",
    "Whether the last write succeeded on every instance.",
    "sloprobe_store_healthy",
    "Memory only",
  ),
  healthy(
    "Discovery",
    "Whether every instance can read the Kubernetes API.",
    "sloprobe_discovery_healthy",
    "Off",
  ),
  stat({
    title: "Skipped targets",
    description: "They asked to be probed and are not. The status page says why.",
    width: 4,
    expr: `max(sloprobe_targets_skipped{${where}})`,
    field: field.trouble("orange"),
  }),
];

const probing = [
  third(
    "Schedule lag, p99",
    "How late probes start. It rises when sloprobe lacks CPU.",
    {
      "{{instance}}": `histogram_quantile(0.99, ${rate("sloprobe_schedule_lag_seconds_bucket", "instance, le")})`,
    },
    field.seconds,
  ),
  third(
    "Unknown probes",
    "Probes that failed through sloprobe's own fault. They lower coverage and spend no budget.",
    { "{{instance}}": rate("sloprobe_probes_total", "instance", ', result="unknown"') },
    field.perSecond,
  ),
  third(
    "Scheduled probes",
    "Summed over instances, so each replica counts.",
    { "{{result}}": rate("sloprobe_probes_total", "result") },
    field.perSecond,
    stacked,
  ),
];

const shortages = [
  graph({
    title: "Verdicts lost to a shortage",
    description:
      "For cpu, raise the CPU limit or request, or add shards. For descriptors, raise the limit " +
      "on open files, or --probe.max-in-flight if that is set.",
    width: 14,
    series: {
      "{{resource}} {{instance}}": rate("sloprobe_verdicts_lost_total", "resource, instance"),
    },
    field: field.perSecond,
  }),
];

const misconfigured = table({
  title: "Misconfigured targets",
  description:
    "Each keeps its last good settings, or is not probed if it had none. The status page names the mistake.",
  width: 10,
  empty: "Nothing is misconfigured",
  labels: { target: "Target" },
  sortBy: "Target",
  columns: [
    {
      name: "Settings",
      expr: `group by (target) (sloprobe_target_misconfigured{${where}})`,
      field: { ...field.words(["OK", "green"], ["Mistaken", "orange"]), ...colouredText },
    },
  ],
});

const load = [
  third(
    "Targets",
    "Shards should have like shares, and replicas equal ones.",
    { "{{instance}}": `sum by (instance) (sloprobe_targets{${where}})` },
    { ...field.count, min: 0 },
  ),
  third(
    "Probes in flight",
    "At each scrape, on the busiest instance.",
    { "{{lane}}": `max by (lane) (sloprobe_probes_in_flight{${where}})` },
    { ...field.count, min: 0 },
  ),
  third(
    "Requests to /probe",
    "By outcome, summed over instances.",
    { "{{outcome}}": rate("sloprobe_on_demand_requests_total", "outcome") },
    field.perSecond,
    stacked,
  ),
];

const upkeep = [
  third(
    "Store size",
    "On disk.",
    { "{{instance}}": gauge("sloprobe_store_size_bytes") },
    { unit: "bytes", min: 0, noValue: "Memory only" },
  ),
  third(
    "Store and discovery errors",
    "Failed writes, and failed calls to the Kubernetes API.",
    {
      "store {{instance}}": rate("sloprobe_store_errors_total"),
      "discovery {{instance}}": rate("sloprobe_discovery_errors_total"),
    },
    field.perSecond,
  ),
  timeline({
    title: "Reloads",
    description: "Failing from a refused configuration or target file until a good one loads.",
    width: 8,
    series: {
      "{{instance}}":
        `${gauge("sloprobe_config_last_reload_successful")}` +
        ` * (${gauge("sloprobe_target_files_invalid")} == bool 0)`,
    },
    field: field.health,
  }),
];

const resources = [
  third(
    "CPU",
    "In cores.",
    { "{{instance}}": rate("process_cpu_seconds_total") },
    { unit: "short", decimals: 3, min: 0 },
  ),
  third(
    "Memory",
    "Resident.",
    { "{{instance}}": gauge("process_resident_memory_bytes") },
    { unit: "bytes", min: 0 },
  ),
  third(
    "Descriptors in use",
    "As a share of the limit. A probe that gets none is unknown.",
    {
      "{{instance}}": field.roundDown(
        `${gauge("process_open_fds")} / ${gauge("process_max_fds")}`,
        field.share,
      ),
    },
    { ...field.share, min: 0 },
  ),
];

// "All" must list the values here, since every exporter has process_* series.
const listed = (variable) => ({ ...variable, allValue: undefined });

export default dashboard({
  uid: "sloprobe-self",
  title: "sloprobe / Itself",
  description:
    "Whether the prober can be trusted: lag, unknown probes, store, discovery and reloads.",
  from: "now-6h",
  variables: [
    listed(labelVariable("job", "Job", "sloprobe_build_info", { multi: true })),
    listed(
      labelVariable("instance", "Instance", 'sloprobe_build_info{job=~"$job"}', { multi: true }),
    ),
  ],
  rows: [
    [4, ...headline],
    [8, ...probing],
    [6, ...shortages, misconfigured],
    [8, ...load],
    [8, ...upkeep],
    [8, ...resources],
  ],
});
