#include "exporter/status/badge.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "exporter/status/condition.h"
#include "slo/figure_text.h"

namespace sloprobe::exporter {
namespace {

constexpr std::string_view kBadgeGreen = "#1a7f4b";
constexpr std::string_view kBadgeAmber = "#9a6700";
constexpr std::string_view kBadgeRed = "#c62f3b";
constexpr std::string_view kBadgeBlue = "#2f66c9";
constexpr std::string_view kBadgeGrey = "#69727d";

struct Badge {
  std::string label;
  std::string value;
  std::string_view colour;
};

Badge StateBadge(TargetState state) {
  constexpr std::array kColours = {kBadgeRed, kBadgeGrey, kBadgeBlue, kBadgeGreen};
  return {"state", std::string(Name(state)), kColours[static_cast<size_t>(state)]};
}

// Good news that rests on little is grey, and any figure says when its coverage is thin.
Badge FigureBadge(std::string_view title, const slo::Window& window, const slo::Figures& figures,
                  std::string value, std::string_view colour) {
  const std::string label = fmt::format("{} {}", title, slo::WindowAndZone(window));
  if (!figures.availability) return {label, "no data", kBadgeGrey};
  if (IsEstimated(figures.counting)) value += ", estimated";
  if (figures.coverage < slo::kThinCoverage) {
    value += fmt::format(", {} coverage", slo::FormatCoverage(figures.coverage));
  }
  if (figures.coverage < slo::kScantCoverage && colour == kBadgeGreen) colour = kBadgeGrey;
  return {label, std::move(value), colour};
}

Badge BudgetBadge(const slo::Window& window, const slo::Figures& figures) {
  const double left = figures.budget_remaining;
  std::string_view colour = left < 0.25 ? kBadgeAmber : kBadgeGreen;
  if (left <= 0) colour = kBadgeRed;
  return FigureBadge("error budget", window, figures, slo::FormatBudgetLeft(left) + " left",
                     colour);
}

Badge SloBadge(const slo::Window& window, const slo::Figures& figures) {
  const bool missed = figures.met == false;
  const std::string achieved =
      slo::FormatAchieved(figures.availability.value_or(0), figures.objective);
  return FigureBadge(Name(figures.indicator), window, figures,
                     missed ? achieved + ", missed" : achieved, missed ? kBadgeRed : kBadgeGreen);
}

// textLength fits the words to their box, whichever font the reader has.
std::string BadgeSvg(const Badge& badge) {
  constexpr size_t kPadding = 6;
  const size_t label_length = badge.label.size() * 23 / 4;
  const size_t value_length = badge.value.size() * 27 / 4;
  const size_t divide = label_length + 2 * kPadding;
  return fmt::format(
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img">
<title>{label}: {value}</title>
<clipPath id="round"><rect width="{width}" height="20" rx="3"/></clipPath>
<g clip-path="url(#round)">
<rect width="{width}" height="20" fill="{colour}"/><rect width="{divide}" height="20" fill="#3d444d"/>
</g>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="{label_x}" y="14" textLength="{label_length}" lengthAdjust="spacingAndGlyphs">{label}</text>
<text x="{value_x}" y="14" textLength="{value_length}" lengthAdjust="spacingAndGlyphs">{value}</text>
</g>
</svg>
)svg",
      fmt::arg("width", divide + value_length + 2 * kPadding), fmt::arg("divide", divide),
      fmt::arg("colour", badge.colour), fmt::arg("label", EscapeHtml(badge.label)),
      fmt::arg("label_x", kPadding), fmt::arg("label_length", label_length),
      fmt::arg("value", badge.value), fmt::arg("value_x", divide + kPadding),
      fmt::arg("value_length", value_length));
}

}  // namespace

absl::StatusOr<std::string> DrawBadge(const slo::History& history, std::string_view show,
                                      WallTime now) {
  if (show == "state") return BadgeSvg(StateBadge(StateOf(history.TakeGlance(now))));
  const slo::SloStatus status = history.Read(now);
  if (show == "budget") return BadgeSvg(BudgetBadge(status.policy->window, status.slos.front()));
  for (const slo::Figures& figures : status.slos) {
    const bool is_main = figures.indicator == MainIndicator(*status.policy);
    if (show == Name(figures.indicator) || (show == "availability" && is_main))
      return BadgeSvg(SloBadge(status.policy->window, figures));
  }
  if (show == "latency" || show == "requests")
    return Invalid("{} has no {} SLO", Quote(history.name()), show);
  return Invalid("show must be availability, latency, budget or state, not {}", Quote(show));
}

}  // namespace sloprobe::exporter
