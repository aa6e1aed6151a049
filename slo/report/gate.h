#ifndef SLOPROBE_SLO_REPORT_GATE_H_
#define SLOPROBE_SLO_REPORT_GATE_H_

#include <optional>
#include <string>
#include <vector>

#include "base/label_filter.h"
#include "slo/replicas/copies.h"
#include "slo/report/subjects.h"

namespace sloprobe::slo {

// From the mildest. A whole takes the last of its parts: a reason to stop outweighs any doubt.
enum class GateResult { kGo, kCannotTell, kStop };

struct GateRequest {
  std::vector<std::string> names;
  LabelFilter labels;  // If it has terms, the targets that match are judged as well.
  double min_budget = 0.2;
  double min_coverage = 0.5;
  WallTime now;
};

struct GateFinding {
  void Note(GateResult found, std::string reason);

  GateResult result = GateResult::kGo;
  std::vector<std::string> reasons;
};

struct GatedTarget : GateFinding {
  std::string name;
  // The least of its SLOs, in their own windows. Absent for an unknown name.
  std::optional<double> budget_remaining;
  std::optional<double> coverage;
};

// Its own reasons are those that concern no single target.
struct GateReport : GateFinding {
  std::vector<GatedTarget> targets;  // By name.
  Absences absences;
};

// Whether a release may go ahead. A target is down or paging if any replica says so, and its budget
// is that of quorum `any`. What cannot be read is never a reason to go ahead.
GateReport JudgeGate(CopySource& source, Rulebook rulebook, const GateRequest& request);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_GATE_H_
