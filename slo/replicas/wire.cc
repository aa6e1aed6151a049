#include "slo/replicas/wire.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slo/replicas/merge.h"
#include "slo/store/change_codec.h"
#include "slo/store/declaration_codec.h"
#include "slo/store/fields.h"
#include "slo/store/rules_codec.h"

namespace sloprobe::slo {
namespace {

// Other releases read these tags: never change or reuse one.
struct RequestTag {
  enum : uint32_t {
    kName = 1,
    kKeepsHours,
    kVerdictsFrom,
    kVerdictsTo,
    kOutagesFrom,
    kOutagesTo,
    kDurationsFrom,
    kDurationsTo,
  };
};
struct CopyTag {
  enum : uint32_t { kName = 1, kTracked, kHead, kOrigin, kHeldFrom, kHeldTo, kPast };
};
struct AnswerTag {
  enum : uint32_t {
    kEntry = 1,
    kConfigured,
    kDeclared,
    kCopy,
    kMissing,
    kIncomplete,
    kEnd,
    kLacksTargets
  };
};
constexpr uint32_t kRequestInList = 1;

// Unlike a stored time, it may be an end of kAllTime.
WallTime ReadEdge(FieldReader& in) {
  return WallTime(Millis(in.Signed(kAllTime.to.time_since_epoch().count())));
}

// In the order of their tags.
auto EdgesOfReach(Reach& reach) {
  return std::array{&reach.verdicts.from, &reach.verdicts.to,    &reach.outages.from,
                    &reach.outages.to,    &reach.durations.from, &reach.durations.to};
}

std::string EncodeRequest(CopyRequest request) {
  FieldWriter out;
  out.Bytes(RequestTag::kName, request.name);
  out.Flag(RequestTag::kKeepsHours, request.keeps_hours);
  uint32_t tag = RequestTag::kVerdictsFrom;
  for (const WallTime* edge : EdgesOfReach(request.reach)) {
    out.Time(tag++, std::clamp(*edge, kAllTime.from, kAllTime.to));
  }
  return std::move(out).bytes();
}

CopyRequest ReadRequest(FieldReader in) {
  CopyRequest request;
  while (in.Next()) {
    if (in.tag() == RequestTag::kName) request.name = in.Bytes();
    if (in.tag() == RequestTag::kKeepsHours) request.keeps_hours = in.Flag();
    if (in.tag() >= RequestTag::kVerdictsFrom && in.tag() <= RequestTag::kDurationsTo) {
      *EdgesOfReach(request.reach)[in.tag() - RequestTag::kVerdictsFrom] = ReadEdge(in);
    }
  }
  return request;
}

FieldWriter BeginCopy(const std::string& name, bool tracked, const HistoryRecord& head) {
  FieldWriter out;
  out.Bytes(CopyTag::kName, name);
  out.Flag(CopyTag::kTracked, tracked);
  out.Bytes(CopyTag::kHead, EncodeHead(head));
  return out;
}

std::string EncodeEntry(const std::string& name, const CatalogEntry& entry) {
  HistoryRecord head = {
      .rules = entry.rules,
      .state = {.former_name = entry.former_name, .renamed_at = entry.renamed_at}};
  head.extents[MainIndicator(*entry.rules.policy)] = entry.extent;
  if (entry.removed) head.state.presence.gone_since = entry.extent.last.to;
  return BeginCopy(name, entry.tracked, head).bytes();
}

std::string EncodeCopy(const CopyRequest& request, const HistoryCopy& copy) {
  const HistoryRecord record = ExcerptFor(request, copy.history);
  FieldWriter out = BeginCopy(request.name, copy.tracked, record);
  out.Bytes(CopyTag::kOrigin, copy.origin);
  out.Time(CopyTag::kHeldFrom, request.reach.verdicts.from);
  out.Time(CopyTag::kHeldTo, request.reach.verdicts.to);

  out.Bytes(CopyTag::kPast, EncodeChange(record.Past()));
  return std::move(out).bytes();
}

// An entry of a catalog is a copy with no past.
HistoryCopy ReadCopy(FieldReader in) {
  std::string name;
  std::string origin;
  bool tracked = false;
  HistoryRecord record;
  TimeRange held;
  std::optional<HistoryChange> past = HistoryChange();
  while (in.Next()) {
    if (in.tag() == CopyTag::kName) name = in.Bytes();
    if (in.tag() == CopyTag::kTracked) tracked = in.Flag();
    if (in.tag() == CopyTag::kHead) in.Require(DecodeHead(in.Bytes(), record));
    if (in.tag() == CopyTag::kOrigin) origin = in.Bytes();
    if (in.tag() == CopyTag::kHeldFrom) held.from = ReadEdge(in);
    if (in.tag() == CopyTag::kHeldTo) held.to = ReadEdge(in);
    if (in.tag() == CopyTag::kPast) past = DecodeChange(in.Bytes());
  }
  in.Require(past && !name.empty());
  if (past) record.Apply(*past);
  return {std::move(origin), tracked, History(std::move(name), std::move(record), held)};
}

// Its last field tells a whole answer from an empty or a cut one.
std::string EndAnswer(const Absences& absences, FieldWriter out) {
  for (const std::string& missing : absences.missing) out.Bytes(AnswerTag::kMissing, missing);
  out.Flag(AnswerTag::kIncomplete, !absences.complete);
  out.Flag(AnswerTag::kEnd, true);
  return std::move(out).bytes();
}

}  // namespace

void CopyAnswer::Add(CopyAnswer other) {
  catalog.Add(std::move(other.catalog));
  std::ranges::move(other.copies, std::back_inserter(copies));
  absences.Add(other.absences);
}

std::vector<std::string> EncodeRequests(std::span<const CopyRequest> requests, size_t most_bytes) {
  std::vector<std::string> messages;
  for (const CopyRequest& request : requests) {
    FieldWriter out;
    out.Bytes(kRequestInList, EncodeRequest(request));
    if (messages.empty() || messages.back().size() + out.bytes().size() > most_bytes) {
      messages.emplace_back();
    }
    messages.back() += out.bytes();
  }
  return messages;
}

std::vector<std::string> EncodeNames(std::span<const std::string> names, size_t most_bytes) {
  if (names.empty()) return {""};
  std::vector<CopyRequest> requests;
  for (const std::string& name : names) requests.push_back({name});
  return EncodeRequests(requests, most_bytes);
}

std::string EncodeCatalog(const Catalog& catalog, const Absences& absences) {
  FieldWriter out;
  for (const auto& [name, entry] : catalog.entries)
    out.Bytes(AnswerTag::kEntry, EncodeEntry(name, entry));
  out.Bytes(AnswerTag::kConfigured, EncodeWindows(catalog.configured));
  out.Bytes(AnswerTag::kDeclared, EncodeDeclarations(catalog.declarations->All()));
  out.Flag(AnswerTag::kLacksTargets, catalog.lacks_targets);
  return EndAnswer(absences, std::move(out));
}

std::string EncodeCopies(std::span<const CopyRequest> requests, std::span<const HistoryCopy> copies,
                         const Absences& absences) {
  FieldWriter out;
  for (const HistoryCopy& copy : copies) {
    const auto request = std::ranges::find(requests, copy.history.name(), &CopyRequest::name);
    if (request != requests.end()) out.Bytes(AnswerTag::kCopy, EncodeCopy(*request, copy));
  }
  return EndAnswer(absences, std::move(out));
}

std::optional<std::vector<CopyRequest>> DecodeRequests(std::string_view bytes) {
  bool sound = true;
  std::vector<CopyRequest> requests;
  for (FieldReader in(bytes, sound); in.Next();) {
    if (in.tag() == kRequestInList) requests.push_back(ReadRequest(in.Message()));
  }
  if (!sound) return std::nullopt;
  return requests;
}

std::optional<CopyAnswer> DecodeAnswer(std::string_view bytes) {
  bool sound = true;
  bool whole = false;
  CopyAnswer answer;
  Catalog& catalog = answer.catalog;
  for (FieldReader in(bytes, sound); in.Next();) {
    if (in.tag() == AnswerTag::kEntry) {
      const HistoryCopy head = ReadCopy(in.Message());
      catalog.Add(head.history.name(), CatalogEntry::Of(head.history, head.tracked));
    }
    if (in.tag() == AnswerTag::kConfigured) catalog.configured = ReadWindows(in.Message());
    if (in.tag() == AnswerTag::kDeclared) {
      catalog.declarations = Declarations().With(ReadDeclarations(in.Message()));
    }
    if (in.tag() == AnswerTag::kLacksTargets) catalog.lacks_targets = in.Flag();
    if (in.tag() == AnswerTag::kCopy) answer.copies.push_back(ReadCopy(in.Message()));
    if (in.tag() == AnswerTag::kMissing) answer.absences.missing.emplace(in.Bytes());
    if (in.tag() == AnswerTag::kIncomplete) answer.absences.complete = !in.Flag();
    if (in.tag() == AnswerTag::kEnd) whole = in.Flag();
  }
  if (!sound || !whole) return std::nullopt;
  return answer;
}

}  // namespace sloprobe::slo
