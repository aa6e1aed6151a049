#include "slo/report/html/slo_views.h"

#include <string>

#include "slo/figure_text.h"
#include "slo/report/html/charts.h"
#include "slo/report/html/phrases.h"
#include "slo/report/wording.h"

namespace sloprobe::slo {
namespace {

size_t AnchorOf(const Report& report, const SloReport& slo) { return &slo - report.slos.data(); }

// Exactly as it was configured.
std::string ThresholdText(Duration threshold) {
  const double seconds = ToSeconds(threshold);
  return seconds < 1 ? fmt::format("{:g} ms", seconds * 1000) : fmt::format("{:g} s", seconds);
}

std::string PromiseOf(const SloReport& slo) {
  if (slo.indicator == Indicator::kRequests)
    return IsEstimated(slo.counting) ? "Requests, estimated" : "Requests";
  return slo.threshold ? fmt::format("Latency within {}", ThresholdText(*slo.threshold))
                       : "Availability";
}

Html ResultTag(const SloReport& slo) {
  if (!slo.met) return Html::Of("<b class=tag>No data</b>");
  if (!*slo.met) return Html::Of(R"(<b class="tag missed">Missed</b>)");
  if (slo.coverage < kScantCoverage) return Html::Of("<b class=tag>Met, little known</b>");
  return Html::Of(R"(<b class="tag met">Met</b>)");
}

std::string AchievedText(const SloReport& slo) {
  return slo.availability ? FormatAchieved(*slo.availability, slo.objective) : "–";
}

std::string BudgetLeftText(const SloReport& slo) {
  return slo.met ? FormatBudgetLeft(slo.budget_remaining) : "–";
}

std::string SpentText(const SloReport& slo) {
  if (slo.counting == Counting::kRatio) return "from each minute's ratio";
  if (slo.counting == Counting::kTime)
    return fmt::format("{} spent of {}", LengthText(slo.tally.bad.time()),
                       LengthText(BudgetOf(slo)));
  return fmt::format("{} bad of {} requests; {} allowed", AmountText(slo.tally.bad, slo),
                     AmountText(slo.tally.weights().total(), slo), BudgetText(slo));
}

Html CardFigures(const SloReport& slo) {
  const auto figure = [](const char* name, const std::string& value, const std::string& note) {
    return Html::Of("<div><dt>{}<dd><b>{}</b> {}</div>", name, value, note);
  };
  Html figures =
      figure("Achieved", AchievedText(slo), "objective " + FormatObjective(slo.objective));
  figures += figure("Error budget left", BudgetLeftText(slo), SpentText(slo));
  figures += figure("Coverage", FormatCoverage(slo.coverage),
                    slo.tally.excluded > Millis(0) ? LengthText(slo.tally.excluded) + " excluded"
                                                   : "of the time");
  if (slo.latency) {
    figures += figure("Median latency", FormatLatency(slo.latency->p50),
                      fmt::format("p95 {}, p99 {}", FormatLatency(slo.latency->p95),
                                  FormatLatency(slo.latency->p99)));
  }
  return Html::Of("<dl>{}</dl>", figures);
}

std::string RuleText(const Composition& composition) {
  std::string members = Counted(composition.names.size(), "member");
  if (composition.names.empty()) {
    members = "the members with";
    for (const auto& [name, value] : composition.labels)
      members += fmt::format(" {}={}", name, value);
  }
  if (composition.rule == Composition::Rule::kAtLeast)
    return fmt::format("at least {} of {}", composition.at_least, members);
  return (composition.rule == Composition::Rule::kAllOf ? "all of " : "any of ") + members;
}

std::string CardFacts(const SloReport& slo) {
  std::string facts = SpanText(slo.span);
  if (slo.counting == Counting::kTime) facts += " · " + Counted(slo.outages.size(), "outage");
  facts += " · " + Counted(CountAlerts(slo, Severity::kPage), "paging alert");
  if (slo.composition) facts += " · needs " + RuleText(*slo.composition);
  if (slo.disputed > Millis(0)) facts += fmt::format(" · {} disputed", LengthText(slo.disputed));
  if (const std::string note = CoverageNote(slo); !note.empty()) facts += " · " + note;
  return facts;
}

}  // namespace

Html ResultsTable(const Report& report, std::span<const SloReport* const> slos) {
  const bool names_spans = report.spans_differ || report.zones_differ;
  Html rows;
  for (const SloReport* listed : slos) {
    const SloReport& slo = *listed;
    rows += Html::Of(
        "<tr><td class=name><a href=#slo{}><bdi>{}</bdi></a><td class=t>{}{}<td>{}<td "
        "class=n>{}<td "
        "class=n>{}"
        "<td class=n>{}<td class=n>{}\n",
        AnchorOf(report, slo), slo.target, PromiseOf(slo),
        names_spans ? Html::Of("<small>{}</small>", SpanText(slo.span)) : Html(), ResultTag(slo),
        AchievedText(slo), FormatObjective(slo.objective), BudgetLeftText(slo),
        Html::Of(slo.coverage < kThinCoverage ? "<b>{}</b>" : "{}", FormatCoverage(slo.coverage)));
  }
  return Html::Of(
      "<table class=results><thead><tr><th>Service<th>SLO<th>Result<th class=n>Achieved<th "
      "class=n>Objective"
      "<th class=n>Budget left<th class=n>Coverage<tbody>\n{}</table>\n",
      rows);
}

Html SloCard(const Report& report, const SloReport& slo) {
  const Html body = slo.met ? Html::Of("{}<div class=charts>{}{}</div>", CardFigures(slo),
                                       BurnDownChart(slo), DaysChart(slo))
                            : Html::Of("<p>{}</p>", WhyNoResult({&slo, 1}));
  return Html::Of(
      "<article id=slo{}><h3><bdi>{}</bdi> <span>{}</span> {}</h3><p "
      "class=facts>{}</p>{}</article>\n",
      AnchorOf(report, slo), slo.target, PromiseOf(slo), ResultTag(slo), CardFacts(slo), body);
}

}  // namespace sloprobe::slo
