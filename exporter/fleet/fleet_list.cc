#include "exporter/fleet/fleet_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "exporter/fleet/speakers.h"
#include "exporter/server/request_parser.h"
#include "exporter/status/api_json.h"
#include "exporter/status/target_filter.h"

namespace sloprobe::exporter {
namespace {

constexpr auto kListPatience = std::chrono::seconds(5);
// Up to this many places are simply fetched and passed over.
constexpr size_t kMostPassedOver = 200;
// What one round of samples divides a deep offset by.
constexpr size_t kSampleDensity = 8;

struct Place {
  Cursor cursor;
  SharedMember member;
};

struct Ranking {
  Json head;                  // As ListHeadJson gives it, for all the members.
  std::vector<Place> places;  // In order.
};

// Which places to give: from those after a cursor, every `stride`th, up to `count` of them.
struct Sampling {
  std::optional<Cursor> after;
  size_t count = 0;
  size_t stride = 1;
};

Fields FilterOf(const Request& request) {
  Fields filter = request.query;
  std::erase_if(filter, [](const auto& field) {
    return !TargetFilter::Takes(field.first) && field.first != "name" && field.first != "sort";
  });
  return filter;
}

void AddHead(const Json& head, Json& sum) {
  for (const char* count : {"tracked", "total", "offset", "paging_not_down", "failing"}) {
    sum[count] = sum.value(count, size_t{0}) + head.at(count).get<size_t>();
  }
  for (const char* counts : {"states", "alerts"}) {
    for (const auto& [name, count] : head.at(counts).items()) {
      sum[counts][name] = sum[counts].value(name, size_t{0}) + count.get<size_t>();
    }
  }
  // A peer of an older release has neither.
  sum["blocked_total"] =
      sum.value("blocked_total", size_t{0}) + head.value("blocked_total", size_t{0});
  const Json blocked = head.value("blocked", Json::object());
  for (const auto& [parent, count] : blocked.items()) {
    sum["blocked"][parent] = sum["blocked"].value(parent, size_t{0}) + count.get<size_t>();
  }
  for (const char* list : {"skipped", "mistakes"}) {
    for (const Json& entry : head.at(list)) sum[list].push_back(entry);
  }
}

// Each speaker is told who comes before it, and leaves those their targets, claims aside.
Json ShareOf(const SharedMember& member, const Speakers& speakers) {
  Json share = {{"leave", Json::array()}, {"claimed", Json::array()}, {"yielded", Json::array()}};
  for (const SharedMember& earlier : speakers.members) {
    if (earlier == member) break;
    if (!SharesNames(earlier, member)) continue;
    share["leave"].push_back(
        {{"run", earlier->run}, {"shard", earlier->shard.index}, {"shards", earlier->shard.count}});
  }
  for (const auto& [name, claimant] : speakers.claims) {
    if (claimant->shard.Overlaps(member->shard))
      share[claimant == member ? "claimed" : "yielded"].push_back(name);
  }
  return share;
}

// Absent if a member fails.
std::optional<Ranking> RankFleet(Conversation& conversation, const Speakers& speakers, Fields query,
                                 const Sampling& sampling) {
  if (sampling.after) query.emplace_back("after", sampling.after->ToString());
  std::vector<PeerQuestion> questions;
  for (const SharedMember& member : speakers.members) {
    Json body = ShareOf(member, speakers);
    body["count"] = sampling.count;
    body["stride"] = sampling.stride;
    questions.push_back({member, "places", query, body.dump()});
  }

  Ranking ranking = {.head = ListHeadJson({}, {}, {})};
  const auto read = [&](const SharedMember& member, const Response& response) {
    const Json answer = Json::parse(response.body);
    AddHead(answer, ranking.head);
    for (const Json& place : answer.at("places")) {
      ranking.places.push_back({{{place.at(0), place.at(1)}, place.at(2)}, member});
    }
    return true;
  };
  if (!conversation.Ask(questions, kListPatience, read)) return std::nullopt;
  std::ranges::sort(ranking.places, {}, &Place::cursor);
  for (const char* list : {"skipped", "mistakes"}) {
    ranking.head[list] = ranking.head[list].get<std::set<Json>>();
  }
  return ranking;
}

// How many places lie between the cursor that `ranking` began after and `offset`.
size_t PlacesUntil(size_t offset, const Ranking& ranking) {
  return offset - std::min<size_t>(offset, ranking.head.at("offset"));
}

// Turns a deep offset into a cursor a little before it, with `count` at most the places between.
// The nth sample of all has at least n strides before it, and at most one more for each member.
std::optional<Sampling> ApproachOffset(Conversation& conversation, const Speakers& speakers,
                                       const Fields& filter, size_t offset) {
  const size_t members = speakers.members.size();
  const size_t density = kSampleDensity * members;
  Sampling near = {.count = offset};
  while (members > 0 && near.count > std::max(kMostPassedOver, 2 * density)) {
    const size_t stride = near.count / density;
    const std::optional<Ranking> samples =
        RankFleet(conversation, speakers, filter, {near.after, near.count / stride, stride});
    if (!samples) return std::nullopt;
    if (offset >= samples->head.at("total")) return Sampling{near.after};
    const size_t left = std::min(near.count, PlacesUntil(offset, *samples));
    const size_t passed =
        std::min(left / stride - std::min(left / stride, members), samples->places.size());
    if (passed > 0) near.after = samples->places[passed - 1].cursor;
    if (left - passed * stride == near.count) break;
    near.count = left - passed * stride;
  }
  return near;
}

// A target that has gone since it was ranked is left out. Absent if a member fails.
std::optional<Json> FetchRows(Conversation& conversation, std::span<const Place> places,
                              size_t days) {
  std::vector<PeerQuestion> questions;
  std::map<SharedMember, size_t> open_question;
  for (const auto& [cursor, member] : places) {
    const std::string term = fmt::format("name={}&", PercentEncode(cursor.name));
    const auto open = open_question.find(member);
    if (open == open_question.end() ||
        questions[open->second].body.size() + term.size() > kMaxRequestBodyBytes) {
      open_question[member] = questions.size();
      questions.push_back({member, "rows", {{"days", std::to_string(days)}}});
    }
    questions[open_question[member]].body += term;
  }
  std::map<std::string, Json> by_name;
  const auto read = [&](const SharedMember&, const Response& response) {
    for (Json& row : Json::parse(response.body)) {
      const std::string name = row.at("name");
      by_name[name] = std::move(row);
    }
    return true;
  };
  if (!conversation.Ask(questions, kListPatience, read)) return std::nullopt;
  Json rows = Json::array();
  for (const Place& place : places) {
    if (auto row = by_name.extract(place.cursor.name)) rows.push_back(std::move(row.mapped()));
  }
  return rows;
}

// Absent if a member fails.
std::optional<Json> TryToListFleet(Conversation& conversation, const Fields& filter,
                                   const TargetQuery& query) {
  const Speakers speakers = ChooseSpeakers(conversation);
  std::optional<Sampling> sampling =
      query.after ? Sampling{query.after}
                  : ApproachOffset(conversation, speakers, filter, query.offset);
  if (!sampling) return std::nullopt;
  sampling->count += query.limit;
  std::optional<Ranking> ranking = RankFleet(conversation, speakers, filter, *sampling);
  if (!ranking) return std::nullopt;

  std::span<const Place> page = ranking->places;
  if (!query.after) page = page.subspan(std::min(page.size(), PlacesUntil(query.offset, *ranking)));
  page = page.first(std::min(page.size(), query.limit));
  std::optional<Json> rows = FetchRows(conversation, page, query.days);
  if (!rows) return std::nullopt;

  Json json = std::move(ranking->head);
  if (!query.after) json["offset"] = query.offset;
  const bool has_more =
      !page.empty() && json.at("offset").get<size_t>() + page.size() < json.at("total");
  json["limit"] = query.limit;
  json["next"] = has_more ? Json(page.back().cursor.ToString()) : Json();
  json["targets"] = *std::move(rows);
  return json;
}

}  // namespace

// Each failure drops a member, whose replica then takes its place.
Json ListFleet(Conversation& conversation, const Request& request, const TargetQuery& query) {
  for (;;) {
    if (std::optional<Json> list = TryToListFleet(conversation, FilterOf(request), query))
      return *std::move(list);
  }
}

std::set<std::string> NamesInFleet(Conversation& conversation, const Request& request) {
  Fields filter = FilterOf(request);
  filter.emplace_back("sort", "name");
  std::optional<Ranking> ranking;
  while (!ranking) {
    ranking = RankFleet(conversation, ChooseSpeakers(conversation), filter,
                        {.count = std::numeric_limits<int32_t>::max()});
  }
  std::set<std::string> names;
  for (Place& place : ranking->places) names.insert(std::move(place.cursor.name));
  return names;
}

}  // namespace sloprobe::exporter
