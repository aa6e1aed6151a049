// One target's own page.
import { labelLink, parameter, viewLink } from "./address.js";
import { sloCard } from "./budget.js";
import { labelChips, spans, wrappable } from "./cards.js";
import { daysCard } from "./days.js";
import { html } from "./dom.js";
import { mildNote } from "./fleet.js";
import * as format from "./format.js";
import { percentilesCard, probesCard, slowSpellsCard } from "./latency.js";
import { maintenanceCard } from "./maintenance.js";
import { failuresCard, outagesCard } from "./outages.js";
import { mistakeNote, serverNotices } from "./problems.js";
import { conditionOf, isAlarming, stateLabel } from "./states.js";
import { troubles } from "./trouble.js";
import { leaderCard, leaderFact, podsCard, podsFact } from "./workload.js";

const METHODS = new Map([
  ["kubelet", "each pod"],
  ["webhook", "TLS handshake"],
]);

export const load = (get) => get("target", { name: parameter("target") });

function about(target) {
  const { name, url, module, certificate_expiry: expiry, now } = target;
  const left = expiry && format.secondsBetween(now, expiry);
  const facts = [
    !(module === "kubelet" && url === name) && html("code", {}, url),
    `${METHODS.get(module) ?? module} every ${format.setting(target.interval_seconds)}`,
    expiry &&
      (left > 0 ? `certificate expires in ${format.duration(left)}` : "certificate expired"),
  ];
  return html(
    "div",
    { class: "about" },
    html("h1", {}, html("bdi", {}, wrappable(name)), stateLabel(conditionOf(target))),
    html(
      "p",
      { class: "facts" },
      spans(facts.filter(Boolean)),
      podsFact(target),
      leaderFact(target, now),
    ),
    html("div", { class: "chips" }, labelChips(target.labels, labelLink)),
  );
}

function actions({ name, runbook, maintenance_writable: writable }) {
  const link = (text, href) => html("a", { class: "button", href, rel: "noreferrer" }, text);
  const report = { scope: "fleet", target: name, window: true, timezone: "slo", format: "html" };
  return html(
    "nav",
    { class: "actions", "aria-label": "This target" },
    /^https?:\/\//i.test(runbook) && link("Runbook", runbook),
    link("Report", `api/v1/report?${new URLSearchParams(report)}`),
    link("Other periods", viewLink("report", { target: name })),
    link("Badge", `badge/${encodeURIComponent(name)}.svg`),
    writable && link("Declare maintenance", viewLink("declare", { target: name })),
  );
}

const columns = (...cards) => html("div", { class: "columns" }, cards);

export function render(target) {
  const condition = conditionOf(target);
  return {
    // A narrow tab shows only the start of its title.
    title: `${format.capitalised(condition)}: ${target.name}`,
    alarming: isAlarming(condition),
    headline: [about(target), actions(target)],
    content: [
      html(
        "div",
        { class: "notice" },
        troubles(target, target.now, ["page", "ticket"]),
        target.mistakes.map(mistakeNote),
        mildNote(target, "These figures are from a pod that answers."),
        serverNotices(target),
      ),
      columns(target.slos.map((slo) => sloCard(slo, target.timezone))),
      columns(probesCard(target), percentilesCard(target)),
      daysCard(target),
      leaderCard(target),
      podsCard(target),
      outagesCard(target),
      slowSpellsCard(target),
      failuresCard(target),
      maintenanceCard(target),
    ],
  };
}
