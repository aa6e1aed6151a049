// What only a target in Kubernetes has: pods, a leader and idle time.
import { card, foldedTable, tag, time } from "./cards.js";
import { html } from "./dom.js";
import * as format from "./format.js";
import { stateLabel } from "./states.js";

const OPEN_PODS = 10;

// Why a workload is idle, by the reason that the API gives to that time.
export const IDLE_REASONS = {
  "scaled to zero": "Scaled to zero",
  starting: "Starting its first pods",
};

// Why a workload is not probed, or else null. An idle one needs no pod to pass.
export function idleCause({ pods }) {
  if (pods?.needed !== 0) return null;
  return IDLE_REASONS[pods.wanted === 0 ? "scaled to zero" : "starting"];
}

// A rollout can have more pods than it wants.
const podsText = ({ passing, wanted }) =>
  passing > wanted
    ? `${format.count(passing, "pod")} passing, ${format.number(wanted)} wanted`
    : `${format.number(passing)} of ${format.count(wanted, "pod")} passing`;

function podsLevel({ passing, needed, wanted }) {
  if (passing < needed) return "missed";
  return passing < wanted && "short";
}

export const podsFact = (target) =>
  target.pods &&
  !idleCause(target) &&
  html("span", { class: podsLevel(target.pods) }, podsText(target.pods));

const leaderName = ({ pod, holder }) => pod ?? holder;

export function leaderFact({ leader }, now) {
  if (!leader) return null;
  if (leader.state === "none") return html("span", { class: "missed" }, "No leader");
  if (leader.state === "unknown") return html("span", {}, "Leader not known");
  const lasted = leader.since && ` for ${format.elapsed(leader.since, now)}`;
  return html("span", {}, "Led by ", html("bdi", {}, leaderName(leader)), lasted);
}

export function leaderCard({ leader }) {
  if (!leader) return null;
  const name = leaderName(leader);
  const holder = name && html("strong", { title: leader.holder }, html("bdi", {}, name));
  const since = (words) => leader.since && [words, time(leader.since)];
  const last = holder && [" Its last holder was ", holder, since(", who took it on "), "."];
  const lease = ["the Lease ", html("code", {}, leader.lease)];
  const sentences = {
    leading: [holder, " has held ", lease, since(" since "), "."],
    none: [html("strong", { class: "missed" }, "Nobody"), " renews ", lease, ".", last],
    unknown: ["Not known: ", lease, " awaits a renewal, or the Kubernetes API cannot tell.", last],
  };
  return card("Leader", html("p", { class: "prose" }, sentences[leader.state]));
}

export function podsCard(target) {
  const { endpoints, pods: counts, leader } = target;
  const leads = (pod) => pod && leader?.state === "leading" && leader.pod === pod;
  const rank = ({ pod, ready, up }) => (up && ready ? 2 - Boolean(leads(pod)) : 0);
  const rows = [...endpoints]
    .sort((one, other) => rank(one) - rank(other))
    .map(({ pod, address, ready, up, error }) => [
      [
        pod && html("div", {}, pod, " ", leads(pod) && tag("leader")),
        address ? html("code", {}, address) : html("small", {}, "no address yet"),
      ],
      [stateLabel(up ? "up" : "down"), !ready && html("small", {}, "not ready")],
      html("code", {}, error),
    ]);
  const fact = podsFact(target);
  if (!fact && rows.length === 0) return null;
  return card(
    "Pods",
    fact && html("p", { class: "prose" }, fact, `; at least ${counts.needed} must pass.`),
    rows.length > 0 && foldedTable("pods", ["Pod", "Probe", "Error"], rows, OPEN_PODS),
  );
}
