// One target's own page.
import * as charts from "./charts.js";
import { html } from "./dom.js";
import * as format from "./format.js";
import * as parts from "./parts.js";

const OPEN_OUTAGES = 8;
const OPEN_PODS = 10;
const ANNOUNCED = "sloprobe.io/maintenance-until";
const METHODS = new Map([
  ["kubelet", "each pod"],
  ["webhook", "TLS handshake"],
]);

// Only the list has the mistakes, and only a discovered target can have one.
export async function load(ask) {
  const name = new URLSearchParams(location.search).get("target");
  const answer = await ask(`api/v1/target?${new URLSearchParams({ name })}`);
  const target = answer.data;
  if (target?.source !== "kubernetes") return answer;
  const list = await ask(
    `api/v1/targets?${new URLSearchParams({ search: name, limit: 1, days: 0 })}`,
  );
  if (!list.data) return list;
  const mistakes = list.data.mistakes.filter((mistake) => parts.concerns(mistake, target));
  return { data: { ...target, mistakes } };
}

const quiet = (text) => html("p", { class: "quiet" }, text);
const time = (value) => html("time", { datetime: value, title: value }, format.moment(value));
const cause = ({ reason, error }) =>
  reason || error
    ? [reason && html("span", { class: "tag" }, reason), " ", html("code", {}, error)]
    : "Not recorded";

function heading(target) {
  const { name, url, module, certificate_expiry: expiry, now } = target;
  const left = expiry && format.secondsBetween(now, expiry);
  const facts = [
    !(module === "kubelet" && url === name) && html("code", {}, url),
    `${METHODS.get(module) ?? module} every ${format.duration(target.interval_seconds)}`,
    expiry &&
      (left > 0 ? `certificate expires in ${format.duration(left)}` : "certificate expired"),
  ];
  return [
    html(
      "div",
      { class: "about" },
      html("h1", {}, html("bdi", {}, parts.wrappable(name)), parts.stateLabel(target.state)),
      html(
        "p",
        { class: "facts" },
        facts.map((fact) => fact && html("span", {}, fact)),
        parts.podsFact(target),
        parts.leaderFact(target, now),
      ),
      html(
        "div",
        { class: "chips" },
        parts.labelChips(target, (label) => `./?${new URLSearchParams({ label })}`),
      ),
    ),
    html(
      "nav",
      { class: "actions", "aria-label": "This target" },
      parts.runbookLink(target),
      html(
        "a",
        { href: `api/v1/report?${new URLSearchParams({ target: name, format: "table" })}` },
        "Report",
      ),
      html("a", { href: `badge/${encodeURIComponent(name)}.svg` }, "Badge"),
    ),
  ];
}

function sloCard(slo) {
  const figure = (name, value, note) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, value, html("small", {}, note)));
  const rate = (burn) =>
    html(
      "span",
      {},
      burn.window,
      html("strong", {}, burn.rate === null ? "–" : `${Number(burn.rate.toFixed(1))}×`),
    );
  const title =
    slo.slo === "latency"
      ? `Latency within ${format.latency(slo.threshold_seconds)}`
      : "Availability";
  const span = /^\d/.test(slo.window) ? `last ${slo.window}` : `this ${slo.window}`;
  const seconds = format.duration(Math.abs(slo.budget_remaining) * slo.budget_seconds);
  const budget = format.duration(slo.budget_seconds);
  return parts.card(
    [`${title}, ${span} `, parts.alertTag(slo)],
    html(
      "dl",
      { class: "figures" },
      figure("Achieved", parts.achieved(slo), parts.againstObjective(slo)),
      figure(
        "Error budget",
        html("strong", { class: slo.budget_remaining <= 0 && "missed" }, parts.budgetText(slo)),
        `${seconds} ${slo.budget_remaining < 0 ? "beyond" : "of"} ${budget}`,
      ),
      figure(
        "Coverage",
        html("strong", {}, format.percent(slo.coverage, 1)),
        "of the time has a verdict",
      ),
    ),
    charts.burnDown(slo),
    html("p", { class: "rates" }, html("span", {}, "Burn rate"), slo.burn_rates.map(rate)),
  );
}

function dailyHistory(target) {
  const ends = [format.date(target.days[0].date), `Today (${target.timezone})`];
  return parts.card(
    "Last 30 days",
    parts.dayStrip(target),
    html(
      "div",
      { class: "ends" },
      ends.map((end) => html("span", {}, end)),
    ),
    parts.dayLegend(),
  );
}

function recentLatency({ probes, slos }) {
  if (probes.length === 0) return parts.card("Recent latency", quiet("No probe has ended yet."));
  const failed = probes.filter(({ result }) => result === "failure").length;
  return parts.card(
    "Recent latency",
    charts.latencies(probes, slos.at(-1).threshold_seconds),
    quiet(`${failed || "None"} of the last ${format.count(probes.length, "probe")} failed.`),
  );
}

function outageList({ outages, outage_count: all, now }) {
  if (all === 0) return parts.card("Outages", quiet("None on record."));
  const rows = [...outages].reverse().map((outage) => {
    const lasted = format.duration(format.secondsBetween(outage.start, outage.end ?? now));
    const ended = outage.end_seen ? lasted : `at least ${lasted}`;
    return [
      time(outage.start),
      outage.end ? ended : html("strong", { class: "missed" }, `${lasted} so far`),
      cause(outage),
    ];
  });
  const headings = ["Began", "Lasted", "Cause"];
  const earlier = rows.slice(OPEN_OUTAGES);
  return parts.card(
    "Outages",
    parts.table(headings, rows.slice(0, OPEN_OUTAGES)),
    earlier.length > 0 &&
      html(
        "details",
        {},
        html("summary", {}, `${all - OPEN_OUTAGES} earlier`),
        parts.table(headings, earlier),
        all > rows.length && quiet("Reports list the rest."),
      ),
  );
}

function failedProbes({ failures }) {
  const rows = [...failures]
    .reverse()
    .map(({ time: at, reason, error }) => [
      time(at),
      cause({ reason: reason ?? "unknown", error }),
    ]);
  return (
    rows.length > 0 && parts.card("Recent failed probes", parts.table(["Time", "Cause"], rows))
  );
}

const mistakeNote = (mistake) =>
  html(
    "p",
    { class: "trouble mistake" },
    html("strong", {}, `Misconfigured. ${parts.consequence(mistake)}.`),
    " ",
    html("span", {}, mistake.why),
  );

function leadership({ leader }) {
  if (!leader) return null;
  const name = parts.leaderName(leader);
  const holder = name && html("strong", { title: leader.holder }, html("bdi", {}, name));
  const since = (words) => leader.since && [words, time(leader.since)];
  const last = holder && [" Its last holder was ", holder, since(", who took it on "), "."];
  const lease = ["the Lease ", html("code", {}, leader.lease)];
  const sentences = {
    leading: [holder, " has held ", lease, since(" since "), "."],
    none: [html("strong", { class: "missed" }, "Nobody"), " renews ", lease, ".", last],
    unknown: ["Not known: ", lease, " awaits a renewal, or the Kubernetes API cannot tell.", last],
  };
  return parts.card("Leader", html("p", { class: "prose" }, sentences[leader.state]));
}

function pods(target) {
  const { endpoints, pods: counts, leader } = target;
  const leads = (pod) => pod && leader?.state === "leading" && leader.pod === pod;
  const rank = ({ pod, ready, up }) => (up && ready ? 2 - Boolean(leads(pod)) : 0);
  const rows = [...endpoints]
    .sort((one, other) => rank(one) - rank(other))
    .map(({ pod, address, ready, up, error }) => [
      [
        pod && html("div", {}, pod, " ", leads(pod) && html("span", { class: "tag" }, "leader")),
        address ? html("code", {}, address) : html("small", {}, "no address yet"),
      ],
      [parts.stateLabel(up ? "up" : "down"), !ready && html("small", {}, "not ready")],
      html("code", {}, error),
    ]);
  const fact = parts.podsFact(target);
  if (!fact && rows.length === 0) return null;
  return parts.card(
    "Pods",
    fact && html("p", { class: "prose" }, fact, `; at least ${counts.needed} must pass.`),
    rows.length > 0 &&
      html(
        "div",
        { class: "pods" },
        parts.foldedTable(["Pod or address", "Last probe", "Error"], rows, OPEN_PODS),
      ),
  );
}

function exclusions(target) {
  const { maintenance, module, now } = target;
  const idle = ({ reason }) => module === "kubelet" && Object.hasOwn(parts.IDLE_REASONS, reason);
  // Idle time is recorded an interval at a time, so the end of the present spell says nothing.
  const ongoing = (each) =>
    each === maintenance.findLast(idle) &&
    parts.IDLE_REASONS[each.reason] === parts.idleCause(target);
  const phase = (each) => {
    if (idle(each)) return ongoing(each) ? "now" : "past";
    if (format.secondsBetween(now, each.start) > 0) return "planned";
    return format.secondsBetween(now, each.end) > 0 ? "now" : "past";
  };
  const why = (each) => {
    if (idle(each)) return parts.IDLE_REASONS[each.reason];
    if (each.reason !== ANNOUNCED) return each.reason;
    return ["Maintenance, announced by ", html("code", {}, ANNOUNCED)];
  };
  const length = (each) =>
    ongoing(each)
      ? `${format.elapsed(each.start, now)} so far`
      : format.duration(format.secondsBetween(each.start, each.end));
  const rows = maintenance.map((each) => [
    time(each.start),
    length(each),
    [html("span", { class: "tag" }, phase(each)), " ", why(each)],
  ]);
  const title = maintenance.some(idle) ? "Excluded time" : "Maintenance";
  return rows.length > 0 && parts.card(title, parts.table(["Start", "Length", "Reason"], rows));
}

export function render(target) {
  return {
    title: `${target.name}: ${target.state}`,
    headline: heading(target),
    content: [
      html(
        "div",
        { class: "notice" },
        parts.trouble(target, target.now),
        target.mistakes?.map(mistakeNote),
      ),
      html("div", { class: "columns" }, target.slos.map(sloCard), recentLatency(target)),
      dailyHistory(target),
      leadership(target),
      pods(target),
      outageList(target),
      failedProbes(target),
      exclusions(target),
    ],
  };
}
