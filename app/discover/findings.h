#ifndef SLOPROBE_APP_DISCOVER_FINDINGS_H_
#define SLOPROBE_APP_DISCOVER_FINDINGS_H_

#include <string>
#include <vector>

#include "config/config.h"
#include "monitor/offer.h"
#include "monitor/round.h"

namespace sloprobe::app {

// What `sloprobe discover` has to show.
struct Findings {
  monitor::Offer found;
  std::vector<monitor::RoundResult> rounds;  // One for each target that was found.
  bool inside_cluster = false;
};

std::string FormatFindingsTable(const Findings& findings);

// A whole configuration. `config` is the one that the targets were found with.
std::string FormatFindingsYaml(const Findings& findings, const config::Config& config);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_DISCOVER_FINDINGS_H_
