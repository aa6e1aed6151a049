#include "slo/declarations.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "slo/store/declaration_codec.h"

namespace sloprobe::slo {
namespace {

auto TermsOf(const DeclaredWindow& window) {
  return std::tie(window.created, window.planned.from, window.planned.to, window.reason,
                  window.targets, window.labels);
}

auto EndingOf(const DeclaredWindow& window) {
  return std::tuple(!window.ended, !window.cancelled, window.ended);
}

SharedWindow JoinWindows(const SharedWindow& a, const SharedWindow& b) {
  if (!a || *a == *b) return a ? a : b;
  DeclaredWindow joined = TermsOf(*a) < TermsOf(*b) ? *a : *b;
  const DeclaredWindow& ending = EndingOf(*a) < EndingOf(*b) ? *a : *b;
  joined.ended = ending.ended;
  joined.cancelled = ending.cancelled;
  return std::make_shared<const DeclaredWindow>(std::move(joined));
}

}  // namespace

SharedDeclarations Declarations::None() {
  static const auto kNone = std::make_shared<const Declarations>();
  return kNone;
}

Declarations::Declarations(ById windows) : windows_(std::move(windows)) {
  for (const auto& [id, window] : windows_) {
    for (const std::string& target : window->targets) by_target_.emplace(target, window);
    if (window->targets.empty() && !window->labels.empty()) {
      by_first_label_.emplace(*window->labels.begin(), window);
    }
  }
  const std::string stored = EncodeDeclarations(All());
  digest_ = StableHash(stored);
  bytes_ = stored.size();
}

SharedDeclarations Declarations::With(std::span<const SharedWindow> others,
                                      WallTime horizon) const {
  const auto is_over = [horizon](const SharedWindow& window) {
    return window->planned.to <= horizon;
  };
  ById merged = windows_;
  std::erase_if(merged, [&](const auto& entry) { return is_over(entry.second); });
  for (const SharedWindow& other : others) {
    if (!is_over(other)) merged[other->id] = JoinWindows(merged[other->id], other);
  }
  return std::make_shared<const Declarations>(std::move(merged));
}

SharedDeclarations Declarations::Beside(const Declarations& others) const {
  ById merged;
  for (const Declarations* set : {this, &others}) {
    for (const SharedWindow& window : set->All()) {
      const auto& [time, by] = window->created;
      SharedWindow& known =
          merged[fmt::format("{} {} {}", window->id, time.time_since_epoch().count(), by)];
      known = JoinWindows(known, window);
    }
  }
  return std::make_shared<const Declarations>(std::move(merged));
}

std::vector<SharedWindow> Declarations::For(std::string_view target, const Labels& labels) const {
  std::vector<SharedWindow> found;
  const auto take = [&](const auto& candidates) {
    for (auto entry = candidates.first; entry != candidates.second; ++entry) {
      if (std::ranges::includes(labels, entry->second->labels)) found.push_back(entry->second);
    }
  };
  take(by_target_.equal_range(target));
  for (const auto& label : labels) take(by_first_label_.equal_range(label));
  return found;
}

SharedWindow Declarations::Find(std::string_view id) const {
  const auto found = windows_.find(id);
  return found == windows_.end() ? nullptr : found->second;
}

std::vector<SharedWindow> Declarations::All() const {
  std::vector<SharedWindow> all;
  all.reserve(windows_.size());
  for (const auto& [id, window] : windows_) all.push_back(window);
  return all;
}

}  // namespace sloprobe::slo
