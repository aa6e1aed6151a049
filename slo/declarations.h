#ifndef SLOPROBE_SLO_DECLARATIONS_H_
#define SLOPROBE_SLO_DECLARATIONS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/labels.h"
#include "slo/declared_window.h"

namespace sloprobe::slo {

using SharedWindow = std::shared_ptr<const DeclaredWindow>;

// The declared windows that a store knows of. A set never changes: merging gives another.
//
// Processes pass their windows to each other with no coordination, so a merge is idempotent and
// independent of order. An ended window stays in the set, and so cannot come back. Where one ID was
// declared twice the earlier terms stand, a cancelling beats an ending, and an earlier end a later.
class Declarations {
 public:
  using ById = std::map<std::string, SharedWindow, std::less<>>;

  // Never null.
  static std::shared_ptr<const Declarations> None();

  explicit Declarations(ById windows = {});

  // Leaves out the windows that were planned to be over by `horizon`.
  std::shared_ptr<const Declarations> With(std::span<const SharedWindow> others,
                                           WallTime horizon = kAllTime.from) const;

  // For a reader of several fleets, which may each have used one ID for a window of their own: it
  // merges only those that one signature made. Find does not work on the result.
  std::shared_ptr<const Declarations> Beside(const Declarations& others) const;

  // In no order. It takes time by the windows that name the target or one of its labels.
  std::vector<SharedWindow> For(std::string_view target, const Labels& labels) const;
  // Null if there is none.
  SharedWindow Find(std::string_view id) const;
  // By ID.
  std::vector<SharedWindow> All() const;

  size_t size() const { return windows_.size(); }
  // Both are of the stored form. Equal sets have equal digests in every process.
  uint64_t digest() const { return digest_; }
  size_t bytes() const { return bytes_; }

 private:
  using LabelView = std::pair<std::string_view, std::string_view>;

  ById windows_;
  std::multimap<std::string_view, SharedWindow> by_target_;
  std::multimap<LabelView, SharedWindow> by_first_label_;  // Of those that name no target.
  uint64_t digest_ = 0;
  size_t bytes_ = 0;
};

using SharedDeclarations = std::shared_ptr<const Declarations>;

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_DECLARATIONS_H_
