#include "exporter/fleet/conversation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/status.h"
#include "exporter/server/route_prefix.h"

namespace sloprobe::exporter {
namespace {

constexpr Millis kStopCheckPeriod{100};

std::string WhyRefused(const Response& response) {
  if (const std::optional<absl::Status> error = ApiErrorIn(response))
    return std::string(Message(*error));
  if (response.status == 404) return "it is of a release that has no peers, or no sloprobe";
  if (response.status == 401) return "it refuses the user and password of `peers`";
  return fmt::format("it answers with status {}", response.status);
}

absl::Status ReadAnswer(const SharedMember& member, absl::StatusOr<Response>& answer,
                        const Conversation::Reader& read, bool reads_errors) {
  if (!answer.ok()) return answer.status();
  const bool is_callers_error = answer->status != 503 && ApiErrorIn(*answer);
  if (answer->status != 200 && !(reads_errors && is_callers_error)) {
    return absl::UnavailableError(WhyRefused(*answer));
  }
  bool understood = false;
  try {
    understood = read(member, *answer);
  } catch (const Json::exception&) {
    understood = false;
  }
  return understood ? absl::OkStatus() : absl::UnavailableError("its answer is not a sloprobe's");
}

}  // namespace

bool Conversation::Ask(const std::vector<PeerQuestion>& questions, Duration patience,
                       const Reader& read, bool reads_errors) {
  std::vector<absl::StatusOr<Response>> answers = Exchange(questions, patience);
  bool all_answered = true;
  for (size_t i = 0; i < questions.size(); ++i) {
    const absl::Status status = ReadAnswer(questions[i].member, answers[i], read, reads_errors);
    if (status.ok()) continue;
    roll_.Drop(questions[i].member, Message(status));
    all_answered = false;
  }
  return all_answered;
}

std::vector<absl::StatusOr<Response>> Conversation::Exchange(
    const std::vector<PeerQuestion>& questions, Duration patience) {
  // Our own work comes first, lest it count against the peers' time.
  std::vector<absl::StatusOr<Response>> answers(questions.size(),
                                                absl::CancelledError("sloprobe is stopping"));
  for (size_t i = 0; i < questions.size(); ++i) {
    if (questions[i].member->is_self()) answers[i] = AskSelf(questions[i]);
  }

  std::map<size_t, std::unique_ptr<prober::HttpCall>> calls;
  for (size_t i = 0; i < questions.size(); ++i) {
    const auto& [member, route, query, body, own_patience] = questions[i];
    if (member->is_self()) continue;
    prober::ServerAccess access = member->access;
    access.timeout = own_patience.value_or(patience);
    if (!client_) client_.emplace();
    calls[i] =
        client_->Start(access, {fmt::format("{}{}{}", kPeerFolder, route, QueryText(query)),
                                body.empty() ? "GET" : "POST", body, "application/octet-stream"});
  }
  const auto finished = [](const auto& call) { return call.second->finished; };
  while (!std::ranges::all_of(calls, finished) && !stop_.stop_requested())
    client_->Exchange(kStopCheckPeriod);
  for (const auto& [index, call] : calls) {
    if (call->finished) answers[index] = ResponseOf(*call);
  }
  return answers;
}

Response Conversation::AskSelf(const PeerQuestion& question) const {
  const std::string path = fmt::format("{}{}", kPeerFolder, question.route);
  return own_routes_.Find(path)->handler(
      {.path = path, .query = question.query, .body = question.body});
}

absl::StatusOr<Response> ResponseOf(prober::HttpCall& call) {
  if (!call.error.empty()) return absl::UnavailableError(call.error);
  return Response{
      .status = call.status, .headers = std::move(call.headers), .body = std::move(call.body)};
}

}  // namespace sloprobe::exporter
