#include "prober/http/step_exchange.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "base/status.h"
#include "base/text.h"
#include "config/cel/program.h"
#include "config/re2_text.h"

namespace sloprobe::prober::http {
namespace {

// So little is parsed too quickly to hold up a probe loop, or to be worth a thread.
constexpr size_t kMostJsonOnLoop = 4 << 10;

// Empty if it finds nothing.
std::string_view CapturedBy(const config::Pattern& pattern, std::string_view text) {
  const RE2& compiled = pattern.compiled();
  const int last = compiled.NumberOfCapturingGroups();
  std::array<re2::StringPiece, 2> groups;
  if (!compiled.Match(config::ForRe2(text), 0, text.size(), RE2::UNANCHORED, groups.data(),
                      last + 1))
    return {};
  return {groups.at(last).data(), groups.at(last).size()};
}

absl::StatusOr<std::string> CapturedFromBody(const config::Capture& capture,
                                             std::string_view body) {
  if (capture.json) return capture.json->EvaluateToText(body);
  return std::string(CapturedBy(*capture.pattern, body));
}

std::string WhyNothingIsCaptured(const config::Capture& capture) {
  if (capture.json) return "the expression gives nothing";
  if (!capture.pattern) return fmt::format("the {} header is missing or empty", capture.header);
  return fmt::format("{} finds nothing in the {}", Quote(capture.pattern->expression()),
                     capture.header.empty() ? "body" : capture.header + " header");
}

}  // namespace

StepExchange::StepExchange(std::shared_ptr<const config::JourneyStep> definition, Url url,
                           std::shared_ptr<CookieJar> cookies)
    : definition_(std::move(definition)),
      url_(std::move(url)),
      cookies_(std::move(cookies)),
      captured_(definition_->captures.size()) {}

// A redirect's headers count too, or Location could be had only by not following it.
void StepExchange::NoteHead(const ResponseHead& head) {
  for (size_t i = 0; i < captured_.size(); ++i) {
    const config::Capture& capture = definition_->captures[i];
    if (capture.header.empty()) continue;
    for (std::string_view value : head.Values(capture.header)) {
      if (capture.pattern) value = CapturedBy(*capture.pattern, value);
      if (value.empty()) continue;
      captured_[i] = {Secret(std::string(value)), last_visited_};
      break;
    }
  }
}

bool StepExchange::needs_body() const {
  return std::ranges::count(definition_->captures, "", &config::Capture::header) > 0;
}

ProbeContext::Cost StepExchange::CostOfCaptures(size_t body_bytes) const {
  ProbeContext::Cost cost;
  for (const config::Capture& capture : definition_->captures) {
    cost.runs_cel |= capture.json && (body_bytes > kMostJsonOnLoop || !capture.json->IsPath());
    if (capture.header.empty() && capture.pattern)
      cost.pattern_steps += body_bytes * capture.pattern->size();
  }
  return cost;
}

std::optional<Fault> StepExchange::TakeCaptures(std::string_view body) {
  for (size_t i = 0; i < captured_.size(); ++i) {
    const config::Capture& capture = definition_->captures[i];
    const auto fault = [&capture](std::string_view why) {
      return Fault{capture.header.empty() ? FailureReason::kBody : FailureReason::kHeader,
                   fmt::format("cannot capture {}: {}", capture.variable, why)};
    };
    if (capture.header.empty()) {
      absl::StatusOr<std::string> value = CapturedFromBody(capture, body);
      if (!value.ok()) return fault(Message(value.status()));
      captured_[i] = {Secret(*std::move(value)), last_visited_};
    }
    if (captured_[i].value.empty()) return fault(WhyNothingIsCaptured(capture));
    if (captured_[i].value.Reveal().size() > config::JourneyProbe::kLongestValue) {
      return fault(
          fmt::format("it is longer than {} KiB", config::JourneyProbe::kLongestValue >> 10));
    }
  }
  return std::nullopt;
}

}  // namespace sloprobe::prober::http
