import { dashboard, labelFilter, labelVariable, placeVariable } from "./dashboard.js";
import * as field from "./fields.js";
import { toOneDecimal } from "./figures.js";
import { eachPlaced, graph, stacked, stat, stepped, timeline } from "./panels.js";
import * as query from "./queries.js";
import { table, targetColumn } from "./table.js";

const where = 'job=~"$job", instance=~"$instance"';
const of = (metric) => `${metric}{${where}}`;
const rate = (counter) => `rate(${of(counter)}[$__rate_interval])`;
const loaded = `${of("sloprobe_config_last_reload_successful")} * (${of("sloprobe_target_files_invalid")} == bool 0)`;
// Only a process that reads Prometheus counts SLO files.
const reloaded = `0 * (${of("sloprobe_slo_files_invalid")} > 0) or ${loaded}`;

const health = (unused) =>
  field.words({
    0: ["Failing", "red"],
    1: ["OK", "green"],
    ...(unused && { 2: [unused, "text"] }),
  });
// Only a process that is scraped can be said not to use a feature.
const optional = (metric, unused) => ({
  expr: `min(${of(metric)}) or 2 * group(${of("sloprobe_build_info")})`,
  field: health(unused),
});
const third = (title, description, series, shown, rest) =>
  graph({ title, description, width: 8, series, field: shown, ...rest });
const perInstance = (expr) => eachPlaced({ "{{instance}}": expr });
const SPAN = "in the minute or so before each point, or one step if that is longer";

const headline = [
  {
    title: "Instances",
    description: "The processes that Prometheus scrapes, by version.",
    width: 4,
    name: "{{version}}",
    expr: `count by (version) (${of("sloprobe_build_info")})`,
    field: field.count,
  },
  {
    title: "Not scraped",
    description: "Processes that do not answer Prometheus.",
    expr: query.unreachable(where),
    field: field.trouble("red"),
  },
  {
    title: "Last reload",
    description: "A refused configuration, target file or SLO file leaves the old one running.",
    expr: `min(${reloaded})`,
    field: health(),
  },
  {
    title: "Configurations in use",
    description:
      "In one cluster. More than one outside a rollout means that an instance missed a change.",
    width: 4,
    expr: `max(count without (hash) (count_values without (instance, pod) ("hash", ${of("sloprobe_config_hash")})))`,
    field: { ...field.count, ...field.steps("green", [2, "orange"]) },
  },
  {
    title: "Store",
    description: "Whether the last write succeeded on every instance.",
    width: 4,
    ...optional("sloprobe_store_healthy", "Memory only"),
  },
  {
    title: "Discovery",
    description: "Whether every instance can read the Kubernetes API.",
    ...optional("sloprobe_discovery_healthy", "Off"),
  },
  {
    title: "Skipped targets",
    description: "They asked to be probed and are not. The status page says why.",
    expr: `sum(${query.max(of("sloprobe_targets_skipped"))})`,
    field: field.trouble("orange"),
  },
].map((each) => stat({ width: 3, ...each }));

const unknownProbes = query.events(`sloprobe_probes_total{${where}, result="unknown"}`);

const probing = [
  third(
    "Schedule lag, p99",
    "How late probes start, estimated from a histogram's buckets. It rises when sloprobe lacks CPU.",
    perInstance(`histogram_quantile(0.99, ${rate("sloprobe_schedule_lag_seconds_bucket")}) >= 0`),
    field.seconds,
  ),
  third(
    "Unknown probes",
    `Probes that failed through sloprobe's own fault, ${SPAN}. They lower coverage and spend no budget.`,
    perInstance(`sum by (job, instance, $place) (${unknownProbes})`),
    field.count,
    { style: stepped },
  ),
  third(
    "Scheduled probes",
    "Summed over instances, so each replica counts.",
    { "{{result}}": `sum by (result) (${rate("sloprobe_probes_total")})` },
    field.perSecond,
    { style: stacked },
  ),
];

const shortages = graph({
  title: "Verdicts lost to a shortage",
  description:
    `Counted ${SPAN}. For cpu, raise the CPU limit or request, or add shards. For descriptors, ` +
    "raise the limit on open files, or --probe.max-in-flight if that is set.",
  width: 14,
  series: eachPlaced({
    "{{resource}} {{instance}}": query.events(of("sloprobe_verdicts_lost_total")),
  }),
  field: field.count,
  style: stepped,
});

const misconfigured = table({
  title: "Misconfigured targets",
  description:
    "Each keeps its last good settings, or is not probed if it had none. The status page names the mistake.",
  width: 10,
  empty: "No target is known to be misconfigured",
  sortBy: "Target",
  columns: [
    targetColumn,
    {
      name: "Settings",
      expr: query.max(of("sloprobe_target_misconfigured")),
      field: field.words({ 1: ["Mistaken", "orange"] }),
    },
  ],
});

const load = [
  third(
    "Targets",
    "Shards should have like shares, and replicas equal ones.",
    perInstance(`sum without (source) (${of("sloprobe_targets")})`),
    field.count,
  ),
  third(
    "Probes in flight",
    "At each scrape, on the busiest instance.",
    { "{{lane}}": `max by (lane) (${of("sloprobe_probes_in_flight")})` },
    field.count,
  ),
  third(
    "Requests to /probe",
    "By outcome, summed over instances.",
    { "{{outcome}}": `sum by (outcome) (${rate("sloprobe_on_demand_requests_total")})` },
    field.perSecond,
    { style: stacked },
  ),
];

const upkeep = [
  third(
    "Store size",
    "On disk.",
    perInstance(of("sloprobe_store_size_bytes")),
    { unit: "bytes", min: 0 },
    { empty: "No store has been seen" },
  ),
  third(
    "Store and discovery errors",
    `Failed writes, and failed calls to the Kubernetes API, ${SPAN}.`,
    eachPlaced({
      "store {{instance}}": query.events(of("sloprobe_store_errors_total")),
      "discovery {{instance}}": query.events(of("sloprobe_discovery_errors_total")),
    }),
    field.count,
    { style: stepped },
  ),
  timeline({
    title: "Reloads",
    description:
      "Failing from a refused configuration, target file or SLO file until a good one loads.",
    width: 8,
    series: perInstance(reloaded),
    needs: of("sloprobe_config_last_reload_successful"),
    field: health(),
  }),
];

const NO_PROMETHEUS = { empty: "No process is known to read Prometheus" };
const readProblems = `count by (job, instance, reason, $place) (${of("sloprobe_slo_read_problem")})`;

const reading = [
  third(
    "Queries to Prometheus",
    "For request SLOs, over five minutes and summed over instances. They peak while a past is read.",
    { "{{result}}": `sum by (result) (rate(${of("sloprobe_prometheus_queries_total")}[5m]))` },
    field.perSecond,
    { style: stacked, ...NO_PROMETHEUS },
  ),
  third(
    "Request SLOs not read",
    "Unavailable and partial are faults of Prometheus. The other reasons are an SLO's own.",
    eachPlaced({ "{{reason}} {{instance}}": readProblems }),
    field.count,
    { style: stepped, empty: "No failed read is recorded" },
  ),
  third(
    "SLO files",
    "An invalid file keeps its last good SLOs. A skipped SLO cannot run, and the log says why.",
    eachPlaced({
      "invalid files": query.max(of("sloprobe_slo_files_invalid")),
      "skipped SLOs": query.max(of("sloprobe_slo_files_skipped_slos")),
    }),
    field.count,
    { style: stepped, ...NO_PROMETHEUS },
  ),
];

const missingPeers = `sum without (state) (sloprobe_peers{${where}, state="missing"})`;

const fleet = [
  timeline({
    title: "Peers",
    description:
      "As each instance sees them. With a shard missing, its page and reports lack targets. " +
      "/api/v1/fleet names what is missing.",
    width: 12,
    series: perInstance(`${of("sloprobe_fleet_complete")} * (1 + (${missingPeers} == bool 0))`),
    needs: of("sloprobe_fleet_complete"),
    empty: "No peers are recorded",
    field: field.words([
      ["Shard missing", "red"],
      ["Peer missing", "orange"],
      ["All answer", "green"],
    ]),
  }),
  timeline({
    title: "Retiring instances",
    description: "One may be removed once every shard has taken and saved its history.",
    width: 12,
    series: perInstance(of("sloprobe_shard_removable")),
    needs: of("sloprobe_shard_removable"),
    empty: "None is recorded",
    field: field.words([
      ["Handing over", "orange"],
      ["Removable", "green"],
    ]),
  }),
];

const sharing = [
  third(
    "Histories to take over",
    "Those of its peers that an instance has yet to look at. Until then a moved target lacks its past.",
    perInstance(of("sloprobe_handover_pending")),
    field.count,
    { empty: "No peers are recorded" },
  ),
  third(
    "Histories taken over",
    `Those that gained time from a peer, ${SPAN}. An instance that starts is first seen with its total.`,
    perInstance(query.eventsFromStart(of("sloprobe_handover_histories_total"))),
    field.count,
    { style: stepped, empty: "No peers are recorded" },
  ),
  third(
    "Maintenance windows",
    "Those declared by API, past ones too. Peers should keep equally many.",
    perInstance(of("sloprobe_maintenance_windows")),
    field.count,
    { style: stepped },
  ),
];

const resources = [
  third("CPU", "In cores.", perInstance(rate("process_cpu_seconds_total")), {
    unit: "none",
    min: 0,
  }),
  third("Memory", "Resident.", perInstance(of("process_resident_memory_bytes")), {
    unit: "bytes",
    min: 0,
  }),
  third(
    "Descriptors in use",
    "As a share of the limit. A probe that gets none is unknown.",
    perInstance(toOneDecimal(`${of("process_open_fds")} / ${of("process_max_fds")}`)),
    { ...field.share, min: 0 },
  ),
];

// "All" must list the values here, since every exporter has process_* series.
const listed = (variable) => ({ ...variable, allValue: undefined });

export default dashboard({
  uid: "sloprobe-self",
  title: "sloprobe / Itself",
  description:
    "Whether the prober can be trusted: lag, unknown probes, store, discovery, reloads and peers.",
  from: "now-6h",
  variables: [
    listed(labelVariable("job", "Job", "sloprobe_build_info", { multi: true })),
    listed(
      labelVariable("instance", "Instance", 'sloprobe_build_info{job=~"$job"}', { multi: true }),
    ),
    // Named apart, so that links do not bring along a filter on a target's label.
    labelFilter("scrape_labels"),
    placeVariable,
  ],
  rows: [
    [4, ...headline],
    [8, ...probing],
    [6, shortages, misconfigured],
    [8, ...load],
    [8, ...upkeep],
    [8, ...reading],
    [6, ...fleet],
    [8, ...sharing],
    [8, ...resources],
  ],
});
