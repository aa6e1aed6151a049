#include "monitor/discovery/lease/lease_checker.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace sloprobe::monitor {
namespace {

constexpr size_t kMostChecksAtOnce = 4;
// An API that is slower than this may be too slow for a leader as well.
constexpr Duration kCheckTimeout = std::chrono::seconds(3);
// Rounds begin to follow Leases on threads of their own, which cannot wake this one.
constexpr Duration kLongestBetweenLooks = std::chrono::seconds(1);

}  // namespace

SteadyTime LeaseChecker::Advance(SteadyTime now) {
  running_.remove_if([&](const Check& check) {
    const bool over = check.call->finished || now - check.asked >= kCheckTimeout;
    if (over) Finish(check);
    return over;
  });
  if (waiting_.empty() && running_.empty() && now >= next_look_) {
    const Leaders::DueChecks due = leaders_.FindDueChecks();
    waiting_.assign(due.keys.begin(), due.keys.end());
    next_look_ = std::min(due.next, now + kLongestBetweenLooks);
  }
  while (!waiting_.empty() && running_.size() < kMostChecksAtOnce) {
    const ObjectKey key = std::move(waiting_.front());
    waiting_.pop_front();
    Start(key, now);
  }
  return running_.empty() ? next_look_ : running_.front().asked + kCheckTimeout;
}

void LeaseChecker::Start(const ObjectKey& key, SteadyTime now) {
  const absl::StatusOr<config::ClusterAccess> access = client_.load_access();
  if (!access.ok()) {
    DoubtApi();
    return;
  }
  const std::string filter = "fieldSelector=" + PercentEncode("metadata.name=" + key.name);
  Resource one = kLeases;
  one.filter = filter;
  running_.push_back(
      {key, now, client_.transport.Get(*access, one.CollectionPath(key.ns) + "limit=2")});
}

void LeaseChecker::Finish(const Check& check) {
  constexpr int kOk = 200;
  constexpr int kForbidden = 403;
  const ApiCall& call = *check.call;
  if (call.status == kForbidden) {
    ++client_.errors;
    leaders_.NoteSilence(check.key);
    return;
  }
  const bool answered = call.finished && call.error.empty() && call.status == kOk;
  const auto page = answered ? DecodePage(call.body, leaders_.table()) : absl::UnavailableError("");
  if (!page.ok()) {
    DoubtApi();
    return;
  }
  if (page->keys.empty()) leaders_.table().Erase(check.key);
  leaders_.NoteAnswer(check.key, check.asked);
}

void LeaseChecker::DoubtApi() {
  ++client_.errors;
  waiting_.clear();
  leaders_.NoteSilence(std::nullopt);
}

}  // namespace sloprobe::monitor
