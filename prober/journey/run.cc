#include "prober/journey/run.h"

#include <fmt/format.h>
#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/clock.h"
#include "base/status.h"
#include "prober/http/probe.h"
#include "prober/http/request.h"
#include "prober/journey/itinerary.h"
#include "prober/net/file_refresh.h"
#include "slo/time_range.h"

namespace sloprobe::prober {

namespace journey {
namespace {

const config::HttpProbe& FirstHttpOf(const config::JourneyProbe& journey) {
  return std::get<config::HttpProbe>(journey.steps.front().module->probe);
}

bool UsesUuid(const config::JourneyStep& step) {
  return std::ranges::count(step.variables, config::JourneyProbe::kUuid) > 0;
}

// The result of a step, or a run, that could send nothing.
ProbeResult Unsent(const absl::Status& status) {
  ProbeResult result = {.error = std::string(Message(status))};
  if (absl::IsInvalidArgument(status)) result.outcome = Outcome::kFailure;
  if (absl::IsPermissionDenied(status)) result.outcome = Outcome::kDenied;
  result.misconfigured = absl::IsFailedPrecondition(status);
  return result;
}

class JourneyRun final : public Pending {
 public:
  JourneyRun(Prober& prober, Network& network, ProbeRequest request,
             std::function<void(ProbeResult)> done)
      : prober_(prober),
        network_(network),
        request_(std::move(request)),
        journey_(std::get<config::JourneyProbe>(request_.module->probe)),
        done_(std::move(done)),
        steps_(result_.details.emplace<JourneyDetails>().steps) {
    steps_.reserve(journey_.steps.size());
    for (const config::JourneyStep& step : journey_.steps)
      steps_.push_back({step.name, step.always});
    if (request_.module->files.empty()) {
      Begin();
    } else {
      files_ = std::make_unique<FileRefresh>(network, request_.module->files, request_.timeout / 2,
                                             [this] { Begin(); });
    }
  }

 private:
  void Begin() {
    absl::StatusOr<Url> base =
        http::ParseTargetUrl(FirstHttpOf(journey_), request_.target.Reveal());
    const absl::Status status = base.ok() ? ReadVariables() : base.status();
    if (status.ok()) {
      itinerary_.emplace(request_, *std::move(base));
    } else {
      EndAs(Unsent(status));
      next_ = steps_.size();
    }
    Proceed();
  }

  absl::Status ReadVariables() {
    for (const auto& [name, setting] : journey_.variables) {
      absl::StatusOr<std::string> text = network_.files.ReadText(setting);
      if (absl::IsResourceExhausted(text.status())) return text.status();
      if (!text.ok()) return absl::FailedPreconditionError(text.status().message());
      // Most likely a secret that is being replaced, which is no fault of the target's.
      if (text->empty() && !setting.file.empty())
        return absl::FailedPreconditionError(setting.file + " is empty");
      variables_[name] = {Secret(*std::move(text))};
    }
    if (std::ranges::any_of(journey_.steps, UsesUuid)) {
      variables_[std::string(config::JourneyProbe::kUuid)] = {
          Secret(to_string(boost::uuids::random_generator()()))};
    }
    return absl::OkStatus();
  }

  // Starts the next step that can run, or else finishes.
  void Proceed() {
    for (; next_ < steps_.size(); ++next_) {
      const config::JourneyStep& step = journey_.steps[next_];
      steps_[next_].error = WhyNotToRun(step);
      if (!steps_[next_].error.empty()) continue;
      absl::StatusOr<ProbeRequest> request = itinerary_->RequestFor(step, variables_);
      if (request.ok()) {
        StartStep(*std::move(request));
        return;
      }
      Record(Unsent(request.status()));
    }
    // Through a timer, since `done` must not run inside StartJourney.
    finish_ =
        network_.loop.MakeTimer([this] { std::exchange(done_, nullptr)(std::move(result_)); });
    finish_->FireAt(EventLoop::kAtOnce);
  }

  std::string WhyNotToRun(const config::JourneyStep& step) const {
    if (!result_.success() && !step.always) return "an earlier step did not pass";
    for (const std::string& name : step.variables) {
      if (!variables_.contains(name)) return fmt::format("{} is not set", name);
    }
    return "";
  }

  Duration TimeLeft() const { return request_.timeout - result_.charged(); }

  // It may use what earlier steps have left, but not what later ones are owed.
  Duration TimeForCleanUp() const {
    const Duration longest = std::min<Duration>(kLongestCleanUpStep, request_.timeout);
    const std::optional<CleanUpRoom>& room = request_.clean_up_room;
    if (!room) return longest;
    const auto is_clean_up = &config::JourneyStep::always;
    const std::span later = std::span(journey_.steps).subspan(next_ + 1);
    const Duration kept_for_each = std::min(longest, room->kept_for_each);
    Duration owed = kept_for_each * std::ranges::count_if(later, is_clean_up);
    if (result_.success() && !std::ranges::all_of(later, is_clean_up)) owed += TimeLeft();
    const Duration left = room->whole - (SystemClock().Steady() - started_);
    return std::clamp<Duration>(std::chrono::floor<Millis>(left - owed), kept_for_each, longest);
  }

  void StartStep(ProbeRequest request) {
    request.timeout =
        journey_.steps[next_].always ? TimeForCleanUp() : std::max<Duration>(TimeLeft(), Millis(1));
    std::shared_ptr<http::StepExchange> exchange = request.step;
    step_ = prober_.Start(std::move(request),
                          [this, exchange = std::move(exchange)](ProbeResult result) {
                            itinerary_->Conceal(*exchange, result);
                            if (result.success()) KeepCaptures(*exchange);
                            Record(std::move(result));
                            ++next_;
                            Proceed();
                          });
  }

  void KeepCaptures(http::StepExchange& exchange) {
    auto captured = exchange.captured().begin();
    for (const config::Capture& capture : exchange.definition().captures) {
      variables_[capture.variable] = {std::move(captured->value), std::move(captured->source)};
      if (request_.detailed) steps_[next_].captured.push_back(capture.variable);
      ++captured;
    }
  }

  void Record(ProbeResult probe) {
    StepResult& step = steps_[next_];
    const bool timed_out = probe.FailedFor(FailureReason::kTimeout);
    if (timed_out && !step.always && result_.duration >= Millis(1)) {
      probe.error += fmt::format("; earlier steps took the rest of {}",
                                 FormatDuration(std::chrono::round<Millis>(request_.timeout)));
    }
    step.outcome = probe.outcome;
    step.duration = probe.charged();
    step.error = probe.error;
    if (auto* http = std::get_if<HttpDetails>(&probe.details)) step.hops = std::move(http->hops);
    if (request_.detailed) AddToLog(step);
    if (!step.always) AddTimes(probe);
    AddConnection(probe);
    if (!result_.success() || probe.success()) return;
    probe.error = fmt::format("{}: {}", step.name, probe.error);
    EndAs(probe);
  }

  void AddToLog(const StepResult& step) {
    const Duration time = SystemClock().Steady() - started_;
    for (const HttpHop& hop : step.hops) {
      if (hop.status_code == 0) continue;
      result_.log.push_back(
          {time, LogLevel::kInfo,
           fmt::format("{}: status {} from {}", step.name, hop.status_code, hop.url)});
    }
    const bool passed = step.outcome == Outcome::kSuccess;
    result_.log.push_back({time, passed ? LogLevel::kInfo : LogLevel::kError,
                           fmt::format("{}: {}", step.name, passed ? "passed" : step.error)});
  }

  void AddTimes(const ProbeResult& probe) {
    result_.duration += probe.duration;
    result_.own_time += probe.own_time;
    for (size_t index = 0; index < kPhaseNames.size(); ++index) {
      const auto phase = static_cast<Phase>(index);
      if (probe.phases[phase]) result_.phases.Add(phase, *probe.phases[phase]);
    }
  }

  // Of several certificates, the one that was refused or else expires first is of most interest.
  void AddConnection(ProbeResult& probe) {
    if (!result_.lookup) result_.lookup = probe.lookup;
    result_.soonest_cert_expiry =
        slo::Earlier(result_.soonest_cert_expiry, probe.soonest_cert_expiry);
    if (!probe.tls || !result_.success()) return;
    const bool refused = !probe.success() && probe.reason == FailureReason::kTls;
    if (!result_.tls || refused || probe.tls->earliest_expiry < result_.tls->earliest_expiry) {
      result_.tls = std::move(probe.tls);
    }
  }

  void EndAs(const ProbeResult& probe) {
    result_.outcome = probe.outcome;
    result_.reason = probe.reason;
    result_.error = probe.error;
    result_.misconfigured = probe.misconfigured;
    result_.shortage = probe.shortage;
  }

  Prober& prober_;
  Network& network_;
  const ProbeRequest request_;
  const config::JourneyProbe& journey_;
  std::function<void(ProbeResult)> done_;
  const SteadyTime started_ = SystemClock().Steady();
  ProbeResult result_ = {.outcome = Outcome::kSuccess};  // Of the steps so far.
  std::vector<StepResult>& steps_;
  size_t next_ = 0;
  Variables variables_;
  std::optional<Itinerary> itinerary_;
  std::unique_ptr<FileRefresh> files_;
  std::unique_ptr<Pending> step_;
  std::unique_ptr<Timer> finish_;
};

}  // namespace
}  // namespace journey

std::unique_ptr<Pending> StartJourney(Prober& prober, Network& network, ProbeRequest request,
                                      std::function<void(ProbeResult)> done) {
  return std::make_unique<journey::JourneyRun>(prober, network, std::move(request),
                                               std::move(done));
}

absl::StatusOr<HostPort> ParseTarget(const config::JourneyProbe& journey, std::string_view target) {
  return ParseTarget(journey::FirstHttpOf(journey), target);
}

}  // namespace sloprobe::prober
