#ifndef SLOPROBE_EXPORTER_REPORT_RULEBOOK_H_
#define SLOPROBE_EXPORTER_REPORT_RULEBOOK_H_

#include "config/config.h"
#include "slo/report/subjects.h"

namespace sloprobe::exporter {

// The rules that `config` gives to `targets`, and its defaults for any other history.
slo::Rulebook MakeRulebook(const config::Config& config, const config::TargetList& targets);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_REPORT_RULEBOOK_H_
