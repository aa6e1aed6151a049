#ifndef SLOPROBE_SLO_REPORT_SUBJECTS_H_
#define SLOPROBE_SLO_REPORT_SUBJECTS_H_

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/label_filter.h"
#include "slo/history.h"
#include "slo/replicas/copies.h"
#include "slo/replicas/vote.h"
#include "slo/report/span.h"
#include "slo/series_registry.h"

namespace sloprobe::slo {

// How the present configuration judges any history.
struct Rulebook {
  // A target's own rules; else those that it was last probed under, as for one that was removed,
  // discovered or adopted; else, for one that was only imported, the defaults.
  Rules For(std::string_view name, const Rules& stored) const;
  // Takes on the maintenance that the servers behind `catalog` are configured with.
  void AddMaintenanceOf(const Catalog& catalog);

  std::map<std::string, Rules, std::less<>> targets;
  Rules defaults;                      // Its maintenance applies to all.
  std::optional<Objective> objective;  // Replaces the objective that a history was probed under.
};

// What a report is asked for.
struct ReportRequest {
  // The targets that a reader's filter leaves, and that filter in words.
  struct Shortlist {
    std::set<std::string> names;
    std::string words;
  };

  SpanChoice span;
  std::vector<std::string> targets;  // Empty: all.
  LabelFilter labels;
  std::optional<Shortlist> shortlist;
  std::string group_by;  // A label, or empty.
  bool charts = false;
  Quorum quorum = Quorum::kAny;
};

// A history to report on, and how.
struct ReportSubject {
  std::string name;
  Rules rules;
  Span span;
  bool even_if_unprobed = false;  // Else it needs a verdict in the span.
};

struct ReportSubjects {
  std::vector<ReportSubject> chosen;  // Sorted by name.
  SharedDeclarations declarations;
};

// It reads no verdict, and finds every mistake of the request: an unknown target is NotFound, and a
// label that no target has InvalidArgument. While a shard is missing, either is Unavailable.
absl::StatusOr<ReportSubjects> ChooseSubjects(CopySource& source, Rulebook rulebook,
                                              const ReportRequest& request);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_SUBJECTS_H_
