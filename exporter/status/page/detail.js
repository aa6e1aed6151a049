// One target's own page.
import { labelLink, parameter, viewLink } from "./address.js";
import { getCounts } from "./api.js";
import { blocksNote } from "./blocked.js";
import { sloCard } from "./budget.js";
import { labelChips, spans, wrappable } from "./cards.js";
import { compositeFacts } from "./composite.js";
import { daysCard } from "./days.js";
import { dependenciesCard, dependsFact } from "./dependencies.js";
import { html } from "./dom.js";
import { mildNote } from "./fleet.js";
import * as format from "./format.js";
import { percentilesCard, probesCard, slowSpellsCard } from "./latency.js";
import { maintenanceCard } from "./maintenance.js";
import { getTroubledMembers, membersCard } from "./members.js";
import { failuresCard, outagesCard } from "./outages.js";
import { mistakeNote, serverNotices } from "./problems.js";
import { countedCard, requestFacts } from "./requests.js";
import { conditionOf, isAlarming, isFailing, stateLabel } from "./states.js";
import { stepsCard } from "./steps.js";
import { troubles } from "./trouble.js";
import { leaderCard, leaderFact, podsCard, podsFact } from "./workload.js";

const METHODS = new Map([
  ["kubelet", "each pod"],
  ["webhook", "TLS handshake"],
]);

const FLEET_PATIENCE_MS = 1000;

// A peer that hangs must not hold this page up.
const unlessLate = (answer, otherwise) =>
  Promise.race([
    answer.catch(() => otherwise),
    new Promise((resolve) => setTimeout(resolve, FLEET_PATIENCE_MS, otherwise)),
  ]);

export async function load(get) {
  const target = await get("target", { name: parameter("target") });
  const mayBlock = target.state === "down" || isFailing(target);
  const [counts, troubledMembers] = await Promise.all([
    // Only the fleet's list knows whom a target blocks.
    mayBlock ? unlessLate(getCounts(get), {}) : {},
    unlessLate(getTroubledMembers(get, target), []),
  ]);
  return { ...target, counts, troubledMembers };
}

function method({ composite, module, steps = [] }) {
  if (composite) return "composite, judged";
  if (steps.length > 0) return `${module} of ${format.count(steps.length, "step")}`;
  return METHODS.get(module) ?? module;
}

function about(target) {
  const { name, url, module, certificate_expiry: expiry, now } = target;
  const left = expiry && format.secondsBetween(now, expiry);
  const facts = [
    url && !(module === "kubelet" && url === name) && html("code", {}, url),
    !target.requests && `${method(target)} every ${format.setting(target.interval_seconds)}`,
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
      compositeFacts(target),
      requestFacts(target),
      dependsFact(target),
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
        blocksNote(target, target.counts),
        target.mistakes.map(mistakeNote),
        mildNote(target, "These figures are from a pod that answers."),
        serverNotices(target),
      ),
      stepsCard(target),
      columns(target.slos.map((slo) => sloCard(slo, target))),
      countedCard(target),
      membersCard(target),
      !target.composite && !target.requests && columns(probesCard(target), percentilesCard(target)),
      daysCard(target),
      dependenciesCard(target),
      leaderCard(target),
      podsCard(target),
      !target.requests && outagesCard(target),
      slowSpellsCard(target),
      failuresCard(target),
      maintenanceCard(target),
    ],
  };
}
