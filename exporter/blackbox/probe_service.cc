#include "exporter/blackbox/probe_service.h"

#include <algorithm>
#include <string>
#include <utility>
#include <variant>

#include "base/status.h"
#include "exporter/blackbox/probe_call.h"
#include "exporter/blackbox/probe_series.h"
#include "exporter/metrics/target_metrics.h"

namespace sloprobe::exporter {

// While the probe runs, this and `pending`'s callback own each other. Its end or its cancellation
// breaks the cycle, on the probe's thread.
struct ProbeService::Running {
  ProbeCall call;
  WallTime started;
  Finish finish;
  std::unique_ptr<prober::Pending> pending;
  std::shared_ptr<ProbeRecord> record;  // Made at the end, so that a hanging probe holds less.
};

ProbeService::ProbeService(monitor::Monitor& monitor, std::vector<monitor::ProbeThread> threads,
                           const Clock& clock, const Options& options)
    : monitor_(monitor),
      threads_(std::move(threads)),
      clock_(clock),
      options_(options),
      history_(options.history_limit, clock.Now()) {}

Cancel ProbeService::Start(const Request& request, Finish finish) {
  auto read = ReadProbeCall(request, *monitor_.config(), options_.timeout_offset);
  if (const auto* refusal = std::get_if<ProbeRefusal>(&read)) {
    if (refusal->unknown_module) ++unknown_modules_;
    finish([response = refusal->response] { return response; });
    return nullptr;
  }

  const auto running = std::make_shared<Running>(
      Running{std::get<ProbeCall>(std::move(read)), clock_.Now(), std::move(finish)});
  const monitor::ProbeThread thread = threads_[next_thread_++ % threads_.size()];

  thread.loop->Post([this, thread, running] {
    running->pending = thread.prober->Start(
        running->call.probe, [this, held = running](prober::ProbeResult result) mutable {
          const std::shared_ptr<Running> ended = std::move(held);
          prober::ProbeRequest& asked = ended->call.probe;
          ended->record =
              std::make_shared<ProbeRecord>(ProbeRecord{.started = ended->started,
                                                        .target = std::move(asked.target),
                                                        .module = std::move(asked.module),
                                                        .timeout = asked.timeout,
                                                        .result = std::move(result)});
          ended->finish([this, ended] { return Conclude(*ended); });
          ended->pending.reset();
        });
  });
  return [thread, running] { thread.loop->Post([running] { running->pending.reset(); }); };
}

std::array<uint64_t, 5> ProbeService::requests() const {
  std::array<uint64_t, 5> counts{};
  std::ranges::copy(requests_, counts.begin());
  return counts;
}

Response ProbeService::Conclude(const Running& running) {
  ProbeRecord& record = *running.record;
  const prober::ProbeResult& result = record.result;
  ++requests_.at(static_cast<size_t>(result.outcome));
  if (result.shortage) monitor_.shortages().NoteLost(*result.shortage);

  std::string metrics = FormatProbeSeries(record);
  // Only now is it known that the guards allow the target's address and its redirects.
  if (running.call.adoption && HasVerdict(result)) Adopt(*running.call.adoption, record, metrics);
  // A flood of refusals would only push out what is worth reading.
  if (result.outcome != prober::Outcome::kOverloaded) {
    history_.Add(running.record);
    LogProbe(record, options_.log_level);
  }

  if (!HasVerdict(result)) {
    return ErrorResponse(result.outcome == prober::Outcome::kDenied ? 403 : 503, result.error);
  }
  if (running.call.debug) return {.body = FormatDebugText(record, metrics)};
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = std::move(metrics)};
}

void ProbeService::Adopt(const monitor::Adoption& adoption, ProbeRecord& record,
                         std::string& metrics) {
  const auto tracked = monitor_.Adopt(adoption);
  if (!tracked.ok()) {
    // Such as a target that does not parse, whose answer is still probe_success 0.
    record.not_adopted = Message(tracked.status());
  } else if (*tracked) {
    AppendTargetGauges(ListedSnapshot::Of((*tracked)->listed(), nullptr, clock_.Now()), metrics);
  }
}

}  // namespace sloprobe::exporter
