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
#include "slo/report/span.h"
#include "slo/series_registry.h"

namespace sloprobe::slo {

// How the present configuration judges any history.
struct Rulebook {
  // A target's own rules; else those that it was last probed under, as for one that was removed,
  // discovered or adopted; else, for one that was only imported, the defaults.
  Rules For(const History& history) const;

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
};

// A history to report on, and how.
struct ReportSubject {
  std::string name;
  Rules rules;
  Span span;
  bool even_if_unprobed = false;  // Else it needs a verdict in the span.
};

// Sorted by name. It reads no verdict, and finds every mistake of the request: an unknown target is
// NotFound, and a label that no target has InvalidArgument.
absl::StatusOr<std::vector<ReportSubject>> ChooseSubjects(const SeriesRegistry& registry,
                                                          const Rulebook& rulebook,
                                                          const ReportRequest& request);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_SUBJECTS_H_
