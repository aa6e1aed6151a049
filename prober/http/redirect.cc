#include "prober/http/redirect.h"

#include <string_view>
#include <utility>

#include "base/status.h"

namespace sloprobe::prober::http {

Redirection FollowOrStop(const config::HttpProbe& module, const Visit& visit,
                         const ResponseHead& head, int followed) {
  const bool to_get = head.status() >= 301 && head.status() <= 303;
  const bool repeat = head.status() == 307 || head.status() == 308;
  if (!to_get && !repeat) return {};
  const std::string_view location = head.First("Location").value_or("");
  // blackbox_exporter cannot send a body_file twice, and modules rely on the status that results.
  if (location.empty() || (repeat && !module.body.file.empty())) return {};
  if (!module.client.follow_redirects || followed >= kMaxRedirects) return {.counted = true};

  absl::StatusOr<Url> url = visit.url.Follow(location);
  if (!url.ok()) {
    return {.fault = Fault{
                FailureReason::kRedirect,
                fmt::format("the redirect's Location is not a URL: {}", Message(url.status()))}};
  }
  if (module.redirects_as_kubelet) {
    if (url->host != visit.url.host) return {.counted = true};
    if (followed + 1 == kMaxRedirects) {
      return {.counted = true,
              .fault = Fault{FailureReason::kRedirect,
                             fmt::format("stopped after {} redirects", kMaxRedirects)}};
    }
  }
  if (url->scheme != "http" && url->scheme != "https") {
    return {.counted = true,
            .fault = Fault{
                FailureReason::kRedirect,
                fmt::format("the redirect leads to {}://, not to http or https", url->scheme)}};
  }
  return {.counted = true, .next = Visit{*std::move(url), visit.as_get || to_get, visit.url}};
}

}  // namespace sloprobe::prober::http
