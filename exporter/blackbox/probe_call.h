#ifndef SLOPROBE_EXPORTER_BLACKBOX_PROBE_CALL_H_
#define SLOPROBE_EXPORTER_BLACKBOX_PROBE_CALL_H_

#include <optional>
#include <string>
#include <variant>

#include "config/config.h"
#include "exporter/server/message.h"
#include "monitor/adoptions.h"
#include "prober/prober.h"

namespace sloprobe::exporter {

// What a valid /probe request asks for.
struct ProbeCall {
  prober::ProbeRequest probe;
  bool debug = false;
  std::optional<monitor::Adoption> adoption;
};

struct ProbeRefusal {
  Response response;
  bool unknown_module = false;
};

// `timeout_offset` is in seconds. Mistakes are found in blackbox_exporter's order.
std::variant<ProbeCall, ProbeRefusal> ReadProbeCall(const Request& request,
                                                    const config::Config& config,
                                                    double timeout_offset);

// blackbox_exporter's rule, but never zero or less. `scrape_seconds` is 0 if the caller gave none.
Duration ProbeTimeout(double scrape_seconds, double offset_seconds,
                      std::optional<Duration> module_timeout);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_BLACKBOX_PROBE_CALL_H_
