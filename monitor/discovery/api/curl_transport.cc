#include "monitor/discovery/api/curl_transport.h"

namespace sloprobe::monitor {

std::unique_ptr<ApiCall> CurlTransport::Get(const config::ClusterAccess& access,
                                            const std::string& path) {
  prober::ServerAccess server{
      .base_url = Secret(access.server),
      .proxy_url = access.proxy_url,  // Even if empty: the environment's proxy is for targets.
      .headers = {Secret("Accept: application/json")},
      .ca = {.value = Secret(access.ca)},
      .client_cert = access.client_cert,
      .client_key = access.client_key,
      .tls_server_name = access.tls_server_name,
      .insecure_skip_verify = access.insecure_skip_verify,
      .http1_only = true};
  if (!access.token.empty()) {
    server.headers.emplace_back("Authorization: Bearer " + access.token.Reveal());
  }
  return client_.Get(server, path);
}

}  // namespace sloprobe::monitor
