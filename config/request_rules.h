#ifndef SLOPROBE_CONFIG_REQUEST_RULES_H_
#define SLOPROBE_CONFIG_REQUEST_RULES_H_

#include <memory>
#include <string_view>
#include "config/request_slo.h"
#include "slo/request_series.h"

namespace sloprobe::config {

// The rules of `slo`, without maintenance. With `by`, those of its SLO for these values.
slo::Rules RulesOf(const RequestSlo& slo, const Labels& by = {});

// The SLO that is called `name`, or that could have it as NAME/VALUE. Null if there is none.
std::shared_ptr<const RequestSlo> FindRequestSlo(const RequestSloList& slos, std::string_view name);

// What it counts, for people.
slo::RequestReading Describe(const RequestSlo& slo);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_REQUEST_RULES_H_
