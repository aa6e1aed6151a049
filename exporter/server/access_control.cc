#include "exporter/server/access_control.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::exporter {
namespace {

std::optional<Response> RefusalFor(PasswordStatus status) {
  if (status == PasswordStatus::kRight) return std::nullopt;
  if (status == PasswordStatus::kBusy) {
    return ErrorResponse(429, "Too many passwords are waiting to be checked");
  }
  Response response = ErrorResponse(401, "Unauthorized");
  response.headers = {{"WWW-Authenticate", R"(Basic realm="sloprobe")"}};
  return response;
}

}  // namespace

AccessControl::AccessControl(std::string path, std::shared_ptr<const WebPolicy> policy)
    : path_(std::move(path)), policy_(std::move(policy)) {}

void AccessControl::Admit(Request& request, const IpAddress& peer, SteadyTime now,
                          const Decided& decided) {
  const auto in_force = policy();
  const config::WebConfig& config = in_force->config;
  if (config.rate_limit && !WithinRate(*config.rate_limit, now)) {
    decided(ErrorResponse(429, "Too Many Requests"));
    return;
  }
  const auto conclude = [decided](PasswordStatus status) {
    if (status != PasswordStatus::kPending) decided(RefusalFor(status));
  };
  const std::string_view authorization = request.Header("Authorization").value_or("");
  if (!config.users.empty()) request.sender = UserNamedIn(authorization);
  conclude(config.users.empty() ? PasswordStatus::kRight
                                : passwords_.Check(config, authorization, peer, conclude));
}

void AccessControl::AddHeaders(Response& response) const {
  const auto in_force = policy();
  for (const auto& header : in_force->config.headers) {
    const auto same = [&](const auto& own) { return EqualsIgnoreCase(own.first, header.first); };
    if (std::ranges::none_of(response.headers, same)) response.headers.push_back(header);
  }
}

void AccessControl::Refresh() {
  if (reloader_.backlog() == 0) reloader_.Post([this] { Reload(); });
}

// Each request buys one interval, and may buy at most `burst` ahead of the clock.
bool AccessControl::WithinRate(const config::WebRateLimit& limit, SteadyTime now) {
  const SteadyTime paid_until = std::max(rate_paid_until_, now) + limit.interval;
  if ((paid_until - now - Duration(1)) / limit.interval >= limit.burst) return false;
  rate_paid_until_ = paid_until;
  return true;
}

void AccessControl::Reload() {
  const auto previous = policy();
  auto loaded = LoadWebPolicy(path_, previous);
  const std::string fault(Message(loaded.status()));
  if (std::exchange(last_fault_, fault) != fault && !loaded.ok()) {
    Log(LogLevel::kError, "keeping the previous web configuration", {{"err", fault}});
  }
  if (!loaded.ok() || *loaded == previous) return;
  *policy_.Lock() = *std::move(loaded);
  Log(LogLevel::kInfo, "reloaded the web configuration", {{"file", path_}});
}

}  // namespace sloprobe::exporter
