#include "exporter/metrics/routes.h"

#include <memory>
#include <set>
#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "exporter/metrics/target_metrics.h"

namespace sloprobe::exporter {
namespace {

absl::StatusOr<std::set<MetricGroup>> RequestedGroups(const Request& request) {
  std::set<MetricGroup> groups;
  for (const auto& [name, value] : request.query) {
    if (name != "collect[]") continue;
    if (value == "slo") {
      groups.insert(MetricGroup::kSlo);
    } else if (value == "probe") {
      groups.insert(MetricGroup::kProbe);
    } else if (value == "self") {
      groups.insert(MetricGroup::kSelf);
    } else {
      return Invalid("collect[]: {} is not a group; choose slo, probe or self", Quote(value));
    }
  }
  if (groups.empty()) groups = {MetricGroup::kSlo, MetricGroup::kProbe, MetricGroup::kSelf};
  return groups;
}

std::vector<ListedSnapshot> SnapshotsToExport(const slo::Directory& directory,
                                              const monitor::Monitor& monitor, const Clock& clock) {
  // Both are sorted by name. Asking the monitor first waits out a reload that is under way.
  const monitor::TrackedTargets targets = monitor.Targets();
  const slo::Directory::Snapshot all = directory.All();
  auto target = targets.begin();
  std::vector<ListedSnapshot> snapshots;
  snapshots.reserve(all->size());
  for (const slo::ListedHistory& listed : *all) {
    const std::string& name = listed.listing->name;
    if (!listed.listing->in_metrics) continue;
    while (target != targets.end() && (*target)->name() < name) ++target;
    const bool probed = target != targets.end() && (*target)->name() == name;
    snapshots.push_back(ListedSnapshot::Of(listed, probed ? target->get() : nullptr, clock.Now()));
  }
  return snapshots;
}

}  // namespace

void AddMetricsRoute(Router& router, const slo::Directory& directory,
                     const monitor::Monitor& monitor, const Clock& clock,
                     std::function<SelfReadings()> read_self) {
  router.Add(
      "/metrics", Pace::kScrape, [&, read_self = std::move(read_self)](const Request& request) {
        const auto groups = RequestedGroups(request);
        if (!groups.ok()) return ErrorResponse(400, Message(groups.status()));

        const bool only_self = *groups == std::set{MetricGroup::kSelf};
        const auto targets = std::make_shared<TargetExposition>(
            only_self ? std::vector<ListedSnapshot>()
                      : SnapshotsToExport(directory, monitor, clock),
            *groups);
        std::string self;
        if (groups->contains(MetricGroup::kSelf)) {
          const Census census = Census::Take(*directory.All(), *monitor.config(), clock.Now());
          self = FormatSelfMetrics(monitor, read_self(), census);
        }
        return Response{.content_type = "text/plain; version=0.0.4; charset=utf-8",
                        .stream =
                            [targets, self = std::move(self)](std::string& piece) {
                              if (targets->AppendNext(piece)) return true;
                              piece += self;
                              return false;
                            },
                        .stream_bytes = targets->HeldBytes()};
      });
}

void AddHealthRoutes(Router& router, const std::function<bool()>& stuck,
                     const std::function<absl::Status()>& readiness) {
  for (const char* path : {"/healthz", "/-/healthy", "/health"}) {
    router.Add(path, Pace::kInstant, [stuck](const Request&) {
      return stuck() ? ErrorResponse(503, "A loop of sloprobe is stuck")
                     : Response{.body = "Healthy"};
    });
  }
  for (const char* path : {"/readyz", "/-/ready"}) {
    router.Add(path, Pace::kInstant, [readiness](const Request&) {
      const absl::Status status = readiness();
      return status.ok() ? Response{.body = "Ready"} : ErrorResponse(503, Message(status));
    });
  }
}

}  // namespace sloprobe::exporter
