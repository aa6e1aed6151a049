#ifndef SLOPROBE_EXPORTER_BLACKBOX_GAUGE_SET_H_
#define SLOPROBE_EXPORTER_BLACKBOX_GAUGE_SET_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/labels.h"

namespace sloprobe::exporter {

// The gauges of one reply.
class GaugeSet {
 public:
  GaugeSet();

  // The samples of one name must be added one after another. `name` must outlive this.
  void Add(std::string_view name, std::string_view help, double value, const Labels& labels = {});

  // Prometheus's text format, sorted by name, and valid UTF-8 whatever the labels held.
  std::string Format();

 private:
  struct Family {
    std::string_view name;
    size_t start = 0;  // In `text_`.
    size_t size = 0;
  };

  std::string text_;
  std::vector<Family> families_;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_BLACKBOX_GAUGE_SET_H_
