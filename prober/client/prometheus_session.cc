#include "prober/client/prometheus_session.h"

#include <fmt/format.h>

#include <cstddef>
#include <memory>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"
#include "base/text.h"
#include "base/url.h"
#include "prober/client/client_access.h"

namespace sloprobe::prober {
namespace {

// Proxies refuse longer URLs, while some others refuse POST.
constexpr size_t kLongestQueryInUrl = 4000;

HttpQuestion QuestionFor(const PrometheusQuery& query, Duration timeout) {
  const bool is_range = query.step > Millis(0);
  std::string form =
      fmt::format("query={}&{}={:.3f}&timeout={:g}", PercentEncode(query.text),
                  is_range ? "end" : "time", ToUnixSeconds(query.end), ToSeconds(timeout));
  if (is_range)
    form +=
        fmt::format("&start={:.3f}&step={:g}", ToUnixSeconds(query.start), ToSeconds(query.step));
  const std::string path = is_range ? "/api/v1/query_range" : "/api/v1/query";
  if (form.size() <= kLongestQueryInUrl) return {path + '?' + form};
  return {path, "POST", std::move(form), "application/x-www-form-urlencoded"};
}

}  // namespace

absl::StatusOr<std::vector<TimeSeries>> PrometheusSession::Ask(
    const config::PrometheusSource& source, const PrometheusQuery& query,
    const std::stop_token& stop) {
  busy_for_.reset();
  const absl::StatusOr<Url> url = Url::Parse(source.url.Reveal());
  if (!url.ok()) return url.status();
  absl::StatusOr<ServerAccess> server = AccessFor(source.client, url->host);
  if (!server.ok()) return absl::UnavailableError(server.status().message());
  server->base_url = source.url;
  server->reuses_connections = true;
  server->timeout = source.timeout;
  server->max_unread_bytes = kLargestAnswer;

  const std::stop_callback wake(stop, [this] { client_.Interrupt(); });
  const std::unique_ptr<HttpCall> call = client_.Start(*server, QuestionFor(query, source.timeout));
  while (!call->finished) {
    if (stop.stop_requested()) return absl::CancelledError();
    client_.Exchange(source.timeout);
  }
  if (call->too_large)
    return absl::ResourceExhaustedError(
        fmt::format("the answer is over {} MiB", kLargestAnswer >> 20));
  if (call->timed_out) return absl::DeadlineExceededError(call->error);
  if (!call->error.empty()) return absl::UnavailableError(call->error);
  if (call->status == 429 || call->status == 503) busy_for_ = call->retry_after;
  absl::StatusOr<PrometheusData> data = ReadPrometheusAnswer({call->status, std::move(call->body)});
  if (!data.ok()) return data.status();
  return std::move(data->series);
}

}  // namespace sloprobe::prober
