#include "prober/http/oauth2.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/http_text.h"
#include "base/status.h"
#include "base/text.h"
#include "config/target_rules.h"
#include "prober/http/proxy.h"

namespace sloprobe::prober::http {
namespace {

constexpr size_t kMaxTokenReplyBytes = 1 << 20;
constexpr size_t kMaxCachedTokens = 4096;
// A token must outlast the probe that takes it from the cache.
constexpr Duration kExpiryMargin = std::chrono::seconds(10);
constexpr double kLongestTokenSeconds = 24 * 3600;

using FormFields = std::map<std::string, std::string>;

std::string FormEncode(std::string_view text) {
  std::string encoded;
  for (const std::string_view word : Split(text, ' ')) encoded += PercentEncode(word) + '+';
  encoded.pop_back();
  return encoded;
}

std::string GrantForm(const config::OAuth2& settings, FormFields fields) {
  fields["grant_type"] = "client_credentials";
  if (!settings.scopes.empty())
    fields["scope"] = fmt::format("{}", fmt::join(settings.scopes, " "));
  for (const auto& [name, value] : settings.endpoint_params) fields[name] = value.Reveal();
  std::string form;
  for (const auto& [name, value] : fields) {
    form += fmt::format("{}{}={}", form.empty() ? "" : "&", FormEncode(name), FormEncode(value));
  }
  return form;
}

FormFields ReplyFields(std::string_view body) {
  FormFields fields;
  const auto json = nlohmann::json::parse(body, nullptr, /*allow_exceptions=*/false);
  if (json.is_object()) {
    for (const auto& [name, value] : json.items()) {
      if (value.is_string()) fields[name] = value.get<std::string>();
      if (value.is_number()) fields[name] = fmt::format("{}", value.get<double>());
    }
    return fields;
  }
  for (const std::string_view pair : Split(Trim(body), '&')) {
    const size_t equals = pair.find('=');
    if (equals == std::string_view::npos) continue;
    fields[std::string(pair.substr(0, equals))] = PercentDecode(pair.substr(equals + 1));
  }
  return fields;
}

}  // namespace

absl::StatusOr<AccessToken> ParseTokenReply(std::string_view body, SteadyTime now) {
  FormFields fields = ReplyFields(body);
  std::string type = fields["token_type"];
  if (type.empty() || EqualsIgnoreCase(type, "Bearer")) type = "Bearer";
  const std::string& token = fields["access_token"];
  if (token.empty() || !IsHeaderValue(token) || !IsHttpToken(type)) {
    return Invalid("the reply has no usable access_token");
  }
  double seconds = ParseNumber(fields["expires_in"]).value_or(0);
  if (seconds == 0) seconds = kLongestTokenSeconds;
  const std::chrono::duration<double> lifetime(std::clamp(seconds, 0.0, kLongestTokenSeconds));
  return AccessToken{Secret(fmt::format("{} {}", type, token)),
                     now + std::chrono::duration_cast<Duration>(lifetime) - kExpiryMargin};
}

TokenSource::TokenSource(ProbeContext& context, const config::OAuth2& settings)
    : context_(context),
      settings_(settings),
      fetcher_(context, settings.tls, settings.proxy, *this) {}

void TokenSource::Get(std::function<void(const Secret&)> then) {
  std::optional<std::string> secret = context_.Read(settings_.client_secret);
  if (!secret) return;
  client_secret_ = *std::move(secret);
  cache_key_ = GrantForm(settings_, {{"client_id", settings_.client_id},
                                     {"client_secret", client_secret_},
                                     {"token_url", settings_.token_url.Reveal()}});
  const TokenCache& cache = context_.network().tokens;
  if (const auto found = cache.find(cache_key_);
      found != cache.end() && context_.started() < found->second.expiry) {
    then(Secret(found->second.authorization));
    return;
  }
  then_ = std::move(then);
  Locate();
}

void TokenSource::Forget() { context_.network().tokens.erase(cache_key_); }

void TokenSource::Locate() {
  absl::StatusOr<Url> url = Url::Parse(settings_.token_url.Reveal());
  if (!url.ok() || (url->scheme != "http" && url->scheme != "https")) {
    context_.Misconfigured("oauth2.token_url is not an http or https URL");
    return;
  }
  url_ = *std::move(url);
  absl::StatusOr<std::optional<Url>> proxy = ChooseProxy(settings_.proxy, url_, std::nullopt);
  if (!proxy.ok()) {
    context_.Unusable(proxy.status());
    return;
  }
  route_ = {.port = url_.port(), .proxy = *std::move(proxy)};
  if (route_.proxy) {
    Ask();
    return;
  }
  const config::AddressChoice choice = config::AddressChoiceOf(*context_.request().module);
  context_.ResolveHelper(url_.host, choice, [this](Whereabouts where) {
    route_.any_of = std::move(where);
    Ask();
  });
}

void TokenSource::Ask() {
  context_.Log("asking {} for an OAuth2 token", url_.Authority());
  Request request{
      .url = url_,
      .method = "POST",
      .host = url_.Authority(),
      .tls_name = settings_.tls.server_name.empty() ? url_.host : settings_.tls.server_name,
      .fields = {{"Content-Type", "application/x-www-form-urlencoded"}},
  };
  FormFields client;
  if (secret_in_form_) {
    client = {{"client_id", settings_.client_id}, {"client_secret", client_secret_}};
  } else {
    request.fields.push_back({"Authorization", BasicAuthorization(FormEncode(settings_.client_id),
                                                                  FormEncode(client_secret_))});
  }
  form_ = GrantForm(settings_, std::move(client));
  request.body = form_;
  fetcher_.Fetch(std::move(request), route_);
}

void TokenSource::Fail(Fault fault) {
  fault.message.insert(0, "cannot get an OAuth2 token: ");
  context_.Fail(fault);
}

bool TokenSource::OnHead(const ResponseHead& head) {
  status_ = head.status();
  return status_ / 100 == 2;
}

bool TokenSource::OnBody(std::string_view chunk) {
  reply_ += chunk;
  return reply_.size() <= kMaxTokenReplyBytes;
}

void TokenSource::OnEnd(std::optional<Fault> fault) {
  fetcher_.Clear();
  if (fault) {
    Fail(*std::move(fault));
    return;
  }
  if (status_ / 100 != 2) {
    // Servers differ in where they want the secret, and the standard gives no way to ask.
    if (std::exchange(secret_in_form_, true)) {
      Fail({FailureReason::kStatus, fmt::format("the token endpoint answered {}", status_)});
    } else {
      Ask();
    }
    return;
  }
  const absl::StatusOr<AccessToken> token = ParseTokenReply(reply_, context_.started());
  if (!token.ok()) {
    Fail({FailureReason::kProtocol, std::string(Message(token.status()))});
    return;
  }
  TokenCache& cache = context_.network().tokens;
  if (cache.size() >= kMaxCachedTokens) cache.clear();
  cache[cache_key_] = *token;
  std::exchange(then_, nullptr)(token->authorization);
}

}  // namespace sloprobe::prober::http
