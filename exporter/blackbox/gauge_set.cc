#include "exporter/blackbox/gauge_set.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>

#include "base/text.h"

namespace sloprobe::exporter {

GaugeSet::GaugeSet() { families_.reserve(24); }
GaugeSet::~GaugeSet() = default;

void GaugeSet::Add(std::string_view name, std::string_view help, double value,
                   const Labels& labels) {
  if (families_.empty() || families_.back().name != name) {
    families_.push_back({std::string(name), std::string(help), prometheus::MetricType::Gauge});
  }
  prometheus::ClientMetric& sample = families_.back().metric.emplace_back();
  sample.gauge.value = value;
  for (const auto& [key, text] : labels) sample.label.push_back({key, ToValidUtf8(text)});
}

std::string GaugeSet::Format() {
  std::ranges::sort(families_, {}, &prometheus::MetricFamily::name);
  return prometheus::TextSerializer().Serialize(families_);
}

}  // namespace sloprobe::exporter
