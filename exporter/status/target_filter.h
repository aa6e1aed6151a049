#ifndef SLOPROBE_EXPORTER_STATUS_TARGET_FILTER_H_
#define SLOPROBE_EXPORTER_STATUS_TARGET_FILTER_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/label_filter.h"
#include "exporter/status/condition.h"
#include "slo/directory.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace sloprobe::exporter {

// Which targets a reader wants, in the list or in a report.
class TargetFilter {
 public:
  // Whether it is search, label, state, alert or blocked_by.
  static bool Takes(std::string_view parameter);
  // The error names the parameter and the values that it takes.
  absl::Status Set(std::string_view parameter, std::string_view value);

  // By `search` and `label`.
  bool Matches(const slo::Listing& target) const;
  // By `state`, `alert` and `blocked_by`.
  bool Matches(const slo::Glance& glance) const;
  // Whether the search is the whole name, or the whole of its last part.
  bool Names(std::string_view name) const;

  // What it asks for beside labels, in words. Empty if nothing.
  std::string Describe() const;
  const LabelFilter& labels() const { return labels_; }

 private:
  absl::Status SetSearch(std::string_view text);

  std::shared_ptr<const re2::RE2> search_;  // A literal that ignores case, in all of Unicode.
  LabelFilter labels_;
  std::optional<TargetState> state_;
  std::optional<slo::Severity> alert_;
  std::string blocked_by_;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_TARGET_FILTER_H_
