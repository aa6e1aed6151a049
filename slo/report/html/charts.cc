#include "slo/report/html/charts.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "slo/figure_text.h"
#include "slo/report/wording.h"

namespace sloprobe::slo {
namespace {

// The plot, within a picture of 330 by 74.
constexpr double kPlotRight = 328;
constexpr double kPlotTop = 6;
constexpr double kPlotBottom = 52;
constexpr double kBurnDownLeft = 40;
constexpr double kDaysLeft = 2;

struct DayKind {
  const char* style;
  const char* words;
  double height;
};

// As on the status page, the worse a day the lower its bar.
constexpr DayKind kCleanDay = {"clean", "nothing bad", 38};
constexpr DayKind kDentedDay = {"dented", "something bad, objective met", 25};
constexpr DayKind kMissedDay = {"bad", "objective missed", 13};
constexpr DayKind kBlankDay = {"blank", "no data", 38};

const DayKind& KindOf(const Tally& tally, Objective objective) {
  const std::optional<bool> met = Met(tally.weights(), objective);
  if (!met) return kBlankDay;
  if (!*met) return kMissedDay;
  return tally.bad > Amount() ? kDentedDay : kCleanDay;
}

bool IsPartlyUnknown(const DayTally& day) {
  const Millis length = day.range.length();
  return day.tally.unknown < length && Coverage(length - day.tally.unknown, length) < kThinCoverage;
}

Html BarPath(double x, double width, double height) {
  return Html::Of("M{:.1f} {}h{:.1f}v-{}h-{:.1f}z", x, kPlotBottom, width, height, width);
}

Html TrianglePath(double x, double y) { return Html::Of("M{:.1f} {}l2.5 4.5h-5z", x, y); }
Html RingPath(double x, double y) { return Html::Of("M{:.1f} {}a2 2 0 1 0 .01 0", x, y); }

Html Figure(std::string_view caption, std::string_view description, const Html& shapes) {
  return Html::Of(
      R"(<figure><figcaption>{}</figcaption><svg viewBox="0 0 330 74" role="img" aria-label="{}">{}</svg></figure>)",
      caption, description, shapes);
}

std::string AxisLabel(const Span& span, WallTime time) {
  const Millis length = span.period().whole;
  if (length <= std::chrono::days(3)) return LocalTime(time, span.zone, "%e %b %H:%M");
  return LocalTime(time, span.zone, length > std::chrono::days(300) ? "%e %b %Y" : "%e %b");
}

Html BurnDownAxis(const Span& span) {
  return Html::Of(R"(<text x="{}" y="72">{}</text><text x="{}" y="72" class="end">{}</text>)",
                  kBurnDownLeft, AxisLabel(span, span.range.from), kPlotRight,
                  AxisLabel(span, span.range.from + span.period().whole - Millis(1)));
}

// At most five dates, whole weeks apart where there are many bars.
Html DaysAxis(const SloReport& slo, double step) {
  const std::vector<DayTally>& days = slo.charts.days;
  const size_t every = days.size() < 15 ? (days.size() + 3) / 4 : 7 * ((days.size() + 30) / 31);
  Html axis;
  for (size_t index = 0; index < days.size(); index += every) {
    const double x = kDaysLeft + step * (static_cast<double>(index) + 0.5);
    const char* anchor = x > kPlotRight - 25 ? "end" : "middle";
    axis += Html::Of(
        R"(<path class="tick" d="M{0:.1f} 60v3"/><text x="{0:.1f}" y="72" text-anchor="{1}">{2}</text>)",
        x, x < 25 ? "start" : anchor, AxisLabel(slo.span, days[index].range.from));
  }
  return axis;
}

}  // namespace

Html BurnDownChart(const SloReport& slo) {
  const Millis whole = slo.span.period().whole;
  const double lowest = std::min(0.0, std::floor(slo.budget_remaining * 4) / 4);
  const auto x = [&](WallTime time) {
    const double share =
        std::chrono::duration<double, std::milli>(time - slo.span.range.from) / whole;
    return kBurnDownLeft + (kPlotRight - kBurnDownLeft) * share;
  };
  const auto y = [&](double left) {
    return kPlotTop + (kPlotBottom - kPlotTop) * (1 - left) / (1 - lowest);
  };
  const auto level = [&](double left) {
    return Html::Of(R"(<text x="{}" y="{:.0f}" class="end">{}</text>)", kBurnDownLeft - 3,
                    y(left) + 3, FormatPercent(left, 0));
  };

  // It breaks where nothing is known, and skips the points inside a level stretch.
  Html line;
  const std::vector<BudgetPoint>& points = slo.charts.burn_down;
  for (size_t i = 1; i < points.size(); ++i) {
    const BudgetPoint& before = points[i - 1];
    if (!points[i].known) continue;
    if (!before.known) line += Html::Of("M{:.1f} {:.1f}", x(before.time), y(before.remaining));
    const bool goes_on_level =
        i + 1 < points.size() && points[i + 1].known && points[i + 1].remaining == before.remaining;
    if (!goes_on_level)
      line += Html::Of("L{:.1f} {:.1f}", x(points[i].time), y(points[i].remaining));
  }

  Html shapes = Html::Of(
      R"(<path class="axis" d="M{0} {1}H{2}M{0} {3}H{2}"/><path class="limit" d="M{0} {4:.1f}H{2}"/>)"
      R"(<path class="line" d="{5}"/>)",
      kBurnDownLeft, kPlotTop, kPlotRight, kPlotBottom, y(0), line);
  shapes += level(1);
  shapes += level(lowest);
  if (y(0) > kPlotTop + 9 && y(0) < kPlotBottom - 9) shapes += level(0);
  shapes += BurnDownAxis(slo.span);
  return Figure("Error budget left",
                fmt::format("It went from 100% to {}", FormatBudgetLeft(slo.budget_remaining)),
                shapes);
}

Html DaysChart(const SloReport& slo) {
  const std::vector<DayTally>& days = slo.charts.days;
  const double step = (kPlotRight - kDaysLeft) / static_cast<double>(days.size());
  const double width = std::min(0.72 * step, 40.0);
  std::map<std::string_view, Html> paths;  // By style.
  size_t missed = 0;
  for (size_t index = 0; index < days.size(); ++index) {
    const DayKind& kind = KindOf(days[index].tally, slo.objective);
    const double middle = kDaysLeft + step * (static_cast<double>(index) + 0.5);
    paths[kind.style] += BarPath(middle - width / 2, width, kind.height);
    if (days[index].tally.excluded > Millis(0))
      paths["excluded"] += TrianglePath(middle, kPlotBottom + 2);
    if (IsPartlyUnknown(days[index]))
      paths["partly"] += RingPath(middle, kPlotBottom - kind.height - 6);
    if (&kind == &kMissedDay) ++missed;
  }

  Html shapes = DaysAxis(slo, step);
  for (const auto& [style, path] : paths)
    shapes += Html::Of(R"(<path class="{}" d="{}"/>)", style, path);
  const int days_in_one = slo.charts.days_in_one;
  const std::string caption =
      days_in_one == 1
          ? fmt::format("Days in {}: missed on {} of {}", slo.span.zone.name(), missed, days.size())
          : fmt::format("A bar for each {} days: missed in {} of {}", days_in_one, missed,
                        days.size());
  return Figure(caption, caption, shapes);
}

Html DaysLegend() {
  const auto entry = [](const char* style, const Html& path, const char* words) {
    return Html::Of(
        R"(<span><svg viewBox="0 38 10 15" aria-hidden="true"><path class="{}" d="{}"/></svg>{}</span> )",
        style, path, words);
  };
  Html legend;
  for (const DayKind& kind : {kCleanDay, kDentedDay, kMissedDay, kBlankDay}) {
    legend += entry(kind.style, BarPath(1, 8, std::round(kind.height * 0.35)), kind.words);
  }
  legend += entry("partly", RingPath(5, 46), "partly unknown");
  legend += entry("excluded", TrianglePath(5, 46), "had excluded time");
  return Html::Of(R"(<p class="legend">Days: {}</p>)", legend);
}

}  // namespace sloprobe::slo
