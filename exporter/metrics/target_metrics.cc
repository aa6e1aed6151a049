#include "exporter/metrics/target_metrics.h"

#include <utility>

#include "base/memory.h"

namespace sloprobe::exporter {
namespace {

constexpr size_t kExpositionPieceBytes = 64 << 10;

std::string RenderTargetLabels(const slo::Listing& target) {
  std::string text;
  AppendLabel("target", target.name, text);
  for (const auto& [name, value] : target.labels) {
    text += ',';
    AppendLabel(name, value, text);
  }
  return text;
}

}  // namespace

TargetExposition::TargetExposition(std::vector<ListedSnapshot> snapshots,
                                   const std::set<MetricGroup>& groups)
    : snapshots_(std::move(snapshots)) {
  labels_.reserve(snapshots_.size());
  for (const auto& snapshot : snapshots_) labels_.push_back(RenderTargetLabels(*snapshot.listing));
  for (const TargetFamily& family : TargetFamilies()) {
    if (!snapshots_.empty() && groups.contains(family.group)) families_.push_back(&family);
  }
}

bool TargetExposition::AppendNext(std::string& out) {
  const size_t limit = out.size() + kExpositionPieceBytes;
  while (family_ < families_.size() && out.size() < limit) {
    const TargetFamily& family = *families_[family_];
    if (target_ == 0) AppendFamilyHeader(family.name, family.help, family.type, out);
    SampleWriter samples(family.name, labels_[target_], out);
    const ListedSnapshot& snapshot = snapshots_[target_];
    if (family.group != MetricGroup::kProbe || snapshot.stats) family.write(snapshot, samples);
    if (++target_ == snapshots_.size()) {
      target_ = 0;
      ++family_;
    }
  }
  return family_ < families_.size();
}

size_t TargetExposition::HeldBytes() const {
  size_t bytes = HeapBytesOf(snapshots_) + HeapBytesOf(labels_);
  for (const std::string& labels : labels_) bytes += labels.capacity();
  for (const auto& [listing, status, stats, latency] : snapshots_) {
    if (stats) bytes += HeapBytesOf(stats->duration_counts) + HeapBytesOf(stats->endpoints);
    bytes += HeapBytesOf(status.slos) + HeapBytesOf(status.members_up);
    for (const slo::Figures& figures : status.slos) bytes += HeapBytesOf(figures.burn_rates);
  }
  return bytes;
}

void AppendTargetGauges(const ListedSnapshot& snapshot, std::string& out) {
  const std::string labels = RenderTargetLabels(*snapshot.listing);
  for (const TargetFamily& family : TargetFamilies()) {
    if (family.group != MetricGroup::kSlo || family.type != "gauge") continue;
    AppendFamilyHeader(family.name, family.help, family.type, out);
    SampleWriter samples(family.name, labels, out);
    family.write(snapshot, samples);
  }
}

}  // namespace sloprobe::exporter
