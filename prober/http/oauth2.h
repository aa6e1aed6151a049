#ifndef SLOPROBE_PROBER_HTTP_OAUTH2_H_
#define SLOPROBE_PROBER_HTTP_OAUTH2_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "config/client.h"
#include "prober/context.h"
#include "prober/http/fetch.h"
#include "prober/net/token_cache.h"

namespace sloprobe::prober::http {

// Reads a token endpoint's reply, JSON or a form. The error never quotes it.
absl::StatusOr<AccessToken> ParseTokenReply(std::string_view body, SteadyTime now);

// Gets one probe its token by the client credentials grant, or from the cache. Destroying it
// cancels the request.
class TokenSource final : public Transfer::Listener {
 public:
  TokenSource(ProbeContext& context, const config::OAuth2& settings);

  // `then` gets the value of the Authorization header, perhaps inside this call. On any failure the
  // probe ends instead.
  void Get(std::function<void(const Secret&)> then);
  bool waiting() const { return then_ != nullptr; }
  // Makes the next probe ask for a new token.
  void Forget();

 private:
  void Locate();
  void Ask();
  void Fail(Fault fault);

  bool OnHead(const ResponseHead& head) override;
  bool OnBody(std::string_view chunk) override;
  void OnEnd(std::optional<Fault> fault) override;

  ProbeContext& context_;
  const config::OAuth2& settings_;
  std::function<void(const Secret&)> then_;
  std::string client_secret_;
  std::string cache_key_;
  Url url_;
  Route route_;
  bool secret_in_form_ = false;
  std::string form_;
  int status_ = 0;
  std::string reply_;
  Fetcher fetcher_;
};

}  // namespace sloprobe::prober::http

#endif  // SLOPROBE_PROBER_HTTP_OAUTH2_H_
