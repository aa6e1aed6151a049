#include "monitor/rounds/kubelet_probe.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "base/url.h"
#include "base/version.h"

namespace sloprobe::monitor {
namespace {

// These follow pkg/probe/http in Kubernetes.
constexpr int kFirstPassingStatus = 200;
constexpr int kFirstFailingStatus = 400;
constexpr int64_t kMostBodyBytes = 10 << 10;

std::vector<config::Header> KubeletHeaders(const ContainerProbe& probe) {
  // Some servers and meshes let a probe in by the first word.
  static const std::string kAgent = fmt::format("kube-probe/1.34 sloprobe/{}", Version());
  std::vector<config::Header> headers;
  bool has_agent = false;
  bool has_accept = false;
  for (const auto& [name, value] : probe.headers) {
    const bool is_accept = EqualsIgnoreCase(name, "Accept");
    has_accept |= is_accept;
    has_agent |= EqualsIgnoreCase(name, "User-Agent");
    if (!is_accept || !value.empty()) headers.push_back({name, {Secret(value)}});
  }
  if (!has_agent) headers.push_back({"User-Agent", {Secret(kAgent)}});
  if (!has_accept) headers.push_back({"Accept", {Secret("*/*")}});
  return headers;
}

config::HttpProbe KubeletGet(const ContainerProbe& probe, const IpAddress& address) {
  config::HttpProbe http = {.headers = KubeletHeaders(probe),
                            .body_size_limit = kMostBodyBytes,
                            .truncate_body = true,
                            .redirects_as_kubelet = true};
  // A Host header is not the kubelet's TLS name.
  http.client.tls = {.insecure_skip_verify = true, .server_name = address.ToString()};
  http.valid_status_codes.resize(kFirstFailingStatus - kFirstPassingStatus);
  std::iota(http.valid_status_codes.begin(), http.valid_status_codes.end(), kFirstPassingStatus);
  return http;
}

}  // namespace

absl::StatusOr<std::vector<ContainerProbe>> ChooseProbes(const PodProbes& pod,
                                                         const config::PodRequest& annotated) {
  using Protocol = ContainerProbe::Protocol;
  if (annotated.empty()) {
    if (pod.probes.empty()) return Invalid("{}", pod.why_none);
    return pod.probes;
  }
  const auto own = std::ranges::find_if(pod.probes, &ContainerProbe::is_http);
  ContainerProbe probe = own == pod.probes.end() ? ContainerProbe{.path = "/"} : *own;
  if (!annotated.port.empty()) {
    const auto named = pod.ports.find(annotated.port);
    probe.port =
        named != pod.ports.end() ? named->second : ParsePortNumber(annotated.port).value_or(0);
    if (probe.port == 0) {
      return Invalid(
          "sloprobe.io/port: {} is neither a number from 1 to 65535 nor a port of the pod",
          Quote(annotated.port));
    }
  }
  if (probe.port == 0) return Invalid("the pod has no HTTP probe, so give sloprobe.io/port too");
  if (!annotated.path.empty()) probe.path = annotated.path;
  if (annotated.tls) probe.protocol = *annotated.tls ? Protocol::kHttps : Protocol::kHttp;
  return std::vector{std::move(probe)};
}

void AimAsKubelet(const ContainerProbe& probe, const IpAddress& address,
                  prober::ProbeRequest& request) {
  using Protocol = ContainerProbe::Protocol;
  auto module = std::make_shared<config::Module>(*config::KubeletModule());
  std::string target = address.WithPort(probe.port);
  if (probe.is_http()) {
    module->probe = KubeletGet(probe, address);
    target = fmt::format("http{}://{}{}", probe.protocol == Protocol::kHttps ? "s" : "", target,
                         probe.path);
  } else if (probe.protocol == Protocol::kGrpc) {
    module->probe = config::GrpcProbe{.service = probe.path};
  } else {
    module->probe = config::TcpProbe();
  }
  request.target = Secret(std::move(target));
  request.module = std::move(module);
  request.timeout = probe.timeout;
}

}  // namespace sloprobe::monitor
