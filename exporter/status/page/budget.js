// One SLO on its target's page: its figures, burn-down and burn rates.
import { card, quiet } from "./cards.js";
import { burnDown } from "./charts.js";
import { blockedTimeNote } from "./dependencies.js";
import { html } from "./dom.js";
import * as format from "./format.js";
import * as figures from "./slo.js";

const figure = (name, value, note) =>
  html("div", {}, html("dt", {}, name), html("dd", {}, value, html("small", {}, note)));

const burnRate = ({ window, rate }) =>
  html("span", {}, window, html("strong", {}, rate === null ? "–" : `${Number(rate.toFixed(1))}×`));

function budgetInTime(slo) {
  const budget = format.duration(slo.budget_seconds);
  return figures.hasData(slo)
    ? `${format.duration(slo.bad_seconds)} spent of ${budget}`
    : `${budget} in all`;
}

// A raw ratio has no counts.
function budgetInRequests(slo) {
  if (slo.budget_events === null || !figures.hasData(slo)) return null;
  return `${format.events(slo.bad_events)} bad of ${format.events(slo.budget_events)} allowed`;
}

function requestCount({ good_events: good, bad_events: bad, estimated }) {
  if (good === null) return null;
  const count = html("strong", {}, format.events(good + bad));
  return figure("Requests", count, estimated ? "estimated" : "counted");
}

export function sloCard(slo, { timezone: zone, excuse }) {
  const coverage = html("strong", {}, format.percent(slo.coverage));
  const onRequests = figures.isOnRequests(slo);
  const budget = onRequests ? budgetInRequests(slo) : budgetInTime(slo);
  const knownPart = onRequests ? "of the minutes" : figures.knownTime(slo);
  const hasGaps = slo.burn_down.slice(1).some(({ known }) => !known);
  return card(
    [`${figures.sloName(slo)}, ${figures.windowName(slo, zone)} `, figures.alertTag(slo)],
    html(
      "dl",
      { class: "figures" },
      figure("Achieved", figures.achieved(slo), figures.againstObjective(slo)),
      figure("Error budget", figures.budgetLeft(slo), budget),
      onRequests && requestCount(slo),
      figure("Coverage", coverage, `${knownPart} known`),
    ),
    figures.coverageNote(slo),
    burnDown(slo, zone),
    hasGaps && quiet("Grey time is not known, and spends no budget."),
    blockedTimeNote(slo, excuse),
    slo.burn_rates.length > 0 &&
      html("p", { class: "rates" }, html("span", {}, "Burn rate"), slo.burn_rates.map(burnRate)),
  );
}
