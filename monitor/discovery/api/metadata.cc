#include "monitor/discovery/api/metadata.h"

#include "base/text.h"

namespace sloprobe::monitor {

Metadata Metadata::Read(JsonView metadata) {
  Metadata read = {.labels = metadata["labels"].TextMap()};
  for (const auto& [name, value] : metadata["annotations"].TextMap()) {
    if (name.starts_with(config::kAnnotationPrefix)) {
      read.annotations.emplace(name.substr(config::kAnnotationPrefix.size()), Trim(value));
    } else if (name == "prometheus.io/probe") {
      read.prometheus_opt_in = EqualsIgnoreCase(Trim(value), "true");
    }
  }
  return read;
}

}  // namespace sloprobe::monitor
