#include "exporter/blackbox/gauge_set.h"

#include <algorithm>
#include <utility>

#include "exporter/metrics/sample_writer.h"

namespace sloprobe::exporter {

GaugeSet::GaugeSet() {
  text_.reserve(2 << 10);
  families_.reserve(24);
}

void GaugeSet::Add(std::string_view name, std::string_view help, double value,
                   const Labels& labels) {
  if (families_.empty() || families_.back().name != name) {
    families_.push_back({name, text_.size()});
    AppendFamilyHeader(name, help, "gauge", text_);
  }
  text_ += name;
  char joint = '{';
  for (const auto& [key, text] : labels) {
    text_ += std::exchange(joint, ',');
    AppendLabel(key, text, text_);
  }
  text_ += labels.empty() ? " " : "} ";
  AppendNumber(value, text_);
  text_ += '\n';
  families_.back().size = text_.size() - families_.back().start;
}

std::string GaugeSet::Format() {
  std::ranges::sort(families_, {}, &Family::name);
  std::string sorted;
  sorted.reserve(text_.size());
  for (const Family& family : families_) sorted.append(text_, family.start, family.size);
  return sorted;
}

}  // namespace sloprobe::exporter
