#include "monitor/discovery/api/resource_watch.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/log.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::monitor {
namespace {

constexpr int kHttpOk = 200;
constexpr int kHttpUnauthorized = 401;
constexpr int kHttpNotFound = 404;
constexpr int kHttpGone = 410;
constexpr int kHttpTooManyRequests = 429;

// A healthy watch may have nothing to say, not even a bookmark. So we ask the server to end each
// one soon, and take a connection for dead when that end does not come.
constexpr Duration kShortestWatch = std::chrono::seconds(30);
constexpr Duration kLongestCall = std::chrono::seconds(60);
constexpr Duration kLateness = std::chrono::seconds(10);
// A watch from a version that the server has not reached, as after etcd is restored, is accepted
// and stays empty. Only a list can tell that from a quiet cluster.
constexpr Duration kLongestQuiet = std::chrono::minutes(10);
// A watch that ends sooner than this was not a success, and must not be retried in a tight loop.
constexpr Duration kLastingWatch = std::chrono::seconds(1);

constexpr Duration kFirstBackoff = std::chrono::milliseconds(500);
constexpr Duration kLongestBackoff = std::chrono::seconds(16);
constexpr Duration kLongestRetryAfter = std::chrono::minutes(5);

}  // namespace

ResourceWatch::ResourceWatch(ObjectTable& table, std::string ns, ApiClient& client)
    : table_(table), ns_(std::move(ns)), client_(client) {}

SteadyTime ResourceWatch::Advance(SteadyTime now) {
  now_ = now;
  if (call_) Read();
  if (call_ && now_ >= Deadline()) {
    Fail(fmt::format("no end to the answer after {}", FormatDuration(span_ + kLateness)));
  }
  if (!call_ && now_ >= start_) Start();
  return call_ ? Deadline() : start_;
}

SteadyTime ResourceWatch::Deadline() const { return start_ + span_ + kLateness; }

Duration ResourceWatch::Between(Duration least, Duration most) {
  return Duration(std::uniform_int_distribution(least.count(), most.count())(client_.jitter));
}

void ResourceWatch::Start() {
  const absl::StatusOr<config::ClusterAccess> access = client_.load_access();
  if (!access.ok()) {
    Fail(Message(access.status()));
    return;
  }
  std::string path = table_.resource().CollectionPath(ns_);
  if (listing()) {
    span_ = kLongestCall;
    path += fmt::format("limit={}", table_.resource().page_size);
    if (!next_page_.empty()) path += "&continue=" + PercentEncode(next_page_);
  } else {
    const auto span =
        std::chrono::floor<std::chrono::seconds>(Between(kShortestWatch, kLongestCall));
    span_ = span;
    path += fmt::format("watch=true&allowWatchBookmarks=true&resourceVersion={}&timeoutSeconds={}",
                        PercentEncode(version_), span.count());
  }
  start_ = now_;
  call_ = client_.transport.Get(*access, path);
}

void ResourceWatch::Read() {
  if (call_->status == kHttpOk && !listing()) {
    ReadEvents();
  } else if (!call_->finished) {
    return;
  } else if (!call_->error.empty()) {
    Fail(call_->error);
  } else if (call_->status == kHttpOk) {
    ReadPage();
  } else {
    HandleRefusal({.code = call_->status,
                   .message = DecodeFailure(call_->body).message,
                   .retry_after_seconds = static_cast<int>(ToSeconds(call_->retry_after))});
  }
}

void ResourceWatch::ReadPage() {
  absl::StatusOr<ListPage> page = DecodePage(call_->body, table_);
  if (!page.ok()) {
    Fail(Message(page.status()));
    return;
  }
  if (!page->next.empty() && page->next == next_page_) {
    Fail("the server sent the same page twice");
    return;
  }
  call_.reset();
  listed_.insert(page->keys.begin(), page->keys.end());
  next_page_ = page->next;
  if (!next_page_.empty()) return;
  table_.CompleteList(ns_, std::exchange(listed_, {}));
  ever_listed_ = true;
  version_ = page->version;
  version_time_ = now_;
}

void ResourceWatch::ReadEvents() {
  size_t read = 0;
  for (size_t end = 0; (end = call_->body.find('\n', read)) != std::string::npos; read = end + 1) {
    const std::string_view line = Trim(std::string_view(call_->body).substr(read, end - read));
    if (line.empty()) continue;
    const absl::StatusOr<WatchEvent> event = DecodeEvent(line, table_);
    if (event.ok()) {
      Apply(*event);
    } else {
      Fail(Message(event.status()));
    }
    if (!call_) return;
  }
  call_->body.erase(0, read);
  if (call_->finished) {
    EndWatch();
  } else {
    Recover();
    if (now_ - start_ >= kLastingWatch) backoff_ = {};
  }
}

void ResourceWatch::Apply(const WatchEvent& event) {
  if (event.failure) {
    HandleRefusal(*event.failure);
    return;
  }
  if (event.version != version_) version_time_ = now_;
  version_ = event.version;
}

// Load balancers cut long requests, so a broken end is as good as a clean one.
void ResourceWatch::EndWatch() {
  if (now_ - start_ < kLastingWatch) {
    Fail(call_->error.empty() ? "the server ended the watch at once" : call_->error);
    return;
  }
  call_.reset();
  backoff_ = {};
  if (now_ - version_time_ >= kLongestQuiet) ListAgain();
}

void ResourceWatch::HandleRefusal(const ApiFailure& failure) {
  if (failure.code == kHttpGone && (!listing() || !next_page_.empty())) {
    // Our version or continue token has expired, which is routine.
    ListAgain();
    BackOff();
    return;
  }
  if (failure.code == kHttpNotFound && table_.resource().is_custom) {
    HandleAbsence();
    return;
  }
  if (failure.code == kHttpUnauthorized && client_.note_refused) client_.note_refused();
  std::string why = fmt::format("HTTP {}", failure.code);
  if (!failure.message.empty()) why += ": " + failure.message.substr(0, 500);
  Report(why);
  // A server that is shedding load is the last one to ask for a whole list.
  if (failure.code != kHttpTooManyRequests) ListAgain();
  BackOff(std::chrono::seconds(failure.retry_after_seconds));
}

void ResourceWatch::HandleAbsence() {
  if (!std::exchange(ever_listed_, true)) {
    Log(LogLevel::kInfo,
        "the cluster lacks a kind of object, which is followed once it is installed",
        {{"kind", table_.resource().kind}, {"api", table_.resource().api}});
  }
  table_.CompleteList(ns_, {});
  Recover();
  ListAgain();
  BackOff();
}

void ResourceWatch::Recover() {
  watched_ = true;
  if (problem_.empty()) return;
  problem_.clear();
  table_.SetStale(ns_, false);
}

// Whatever answers next may have another history, so our version is not to be trusted.
void ResourceWatch::Fail(std::string_view why) {
  Report(why);
  ListAgain();
  BackOff();
}

void ResourceWatch::Report(std::string_view why) {
  ++client_.errors;
  why_ = why;
  table_.SetStale(ns_, true);
  problem_ =
      fmt::format("cannot {} {} in {}: {}", listing() ? "list" : "watch", table_.resource().plural,
                  ns_.empty() ? "all namespaces" : "namespace " + ns_, why);
}

void ResourceWatch::ListAgain() {
  version_.clear();
  next_page_.clear();
  listed_.clear();
}

void ResourceWatch::BackOff(Duration at_least) {
  call_.reset();
  backoff_ = std::clamp(2 * backoff_, kFirstBackoff, kLongestBackoff);
  start_ = now_ + std::min(at_least, kLongestRetryAfter) + Between(backoff_ / 2, backoff_);
}

}  // namespace sloprobe::monitor
