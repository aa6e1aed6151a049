#ifndef SLOPROBE_CONFIG_SLO_FORMATS_DRAFT_H_
#define SLOPROBE_CONFIG_SLO_FORMATS_DRAFT_H_

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "config/request_slo.h"
#include "config/slo_formats/queries.h"
#include "config/slo_formats/slo_file.h"
#include "config/yaml/reader.h"
#include "slo/policy.h"

// What the readers of all formats share. A mistake that the file's own tool would refuse is an
// error, and spoils the file. What that tool can run and sloprobe cannot is a warning. Keys that
// mean nothing here are passed over.

namespace sloprobe::config::slo_formats {

// The reading of one file.
struct Import {
  // For what would otherwise be said of every SLO in the file.
  void WarnOnce(const yaml::Value& place, const std::string& message);

  RequestSlo usual;
  SloFile file;
  std::set<std::string> said;
};

// One SLO in the making.
class Draft {
 public:
  Draft(std::string name, const yaml::Value& place, Import& import);

  // Leaves the SLO out. Only the first reason is given.
  void Skip(const yaml::Value& place, std::string_view reason);
  bool skipped() const { return skipped_; }
  // A warning that names the SLO.
  void Warn(const yaml::Value& place, std::string_view message) const;

  void ReadPercentage(const yaml::Value& objective);
  void ReadShare(const yaml::Value& objective);
  void SetWindow(const slo::Window& window) { policy_.window = window; }
  void DropAlerts(slo::Severity severity);
  void SetMeasure(Measure measure);

  // These two take the keys that start with `prefix`, less that. A later value wins.
  void ReadLabels(const yaml::Value& labels, std::string_view prefix = "");
  void ReadRunbook(const yaml::Value& annotations, std::string_view prefix = "");
  // The label `service`, unless the SLO has it from elsewhere. Call it last.
  void NameService(const yaml::Value& service);

  // Adds the SLO to the file, unless it is skipped.
  void Finish() &&;

 private:
  void ReadObjective(const yaml::Value& objective, double whole);

  Import& import_;
  yaml::Value place_;
  RequestSlo slo_;
  slo::Policy policy_;
  bool skipped_ = false;
};

// Nothing, with an error, if the query is absent or is not PromQL.
std::optional<Query> ReadQuery(const yaml::Value& value, Duration window = kEstimateWindow);

}  // namespace sloprobe::config::slo_formats

#endif  // SLOPROBE_CONFIG_SLO_FORMATS_DRAFT_H_
