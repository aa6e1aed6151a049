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
#include "slo/replicas/rulebook.h"
#include "slo/replicas/vote.h"
#include "slo/report/span.h"
#include "slo/series_registry.h"

namespace sloprobe::slo {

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
