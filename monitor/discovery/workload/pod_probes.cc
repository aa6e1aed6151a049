#include "monitor/discovery/workload/pod_probes.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"
#include "base/text.h"
#include "base/url.h"

namespace sloprobe::monitor {
namespace {

// The kubelet reads the path as a URL and then replaces its scheme and host.
std::string RequestPath(std::string_view written) {
  std::string text(written.substr(0, written.find('#')));
  if (text.starts_with("//")) text.insert(0, "http:");
  if (!SchemeOf(text).empty()) text = std::string(SplitAddress(text).rest);
  std::string path = text.starts_with('/') ? "" : "/";
  for (const char c : text) {
    path += c > ' ' && c <= '~' && c != '\\' ? std::string(1, c) : PercentEncode({&c, 1});
  }
  return path;
}

// A name counts only among the ports of the probe's own container.
uint16_t ResolvePort(JsonView port, JsonView container) {
  const std::string text = port.TextOrNumber();
  for (const JsonView listed : container["ports"].Items()) {
    if (!text.empty() && listed["name"].Text() == text) return listed["containerPort"].Port();
  }
  return ParsePortNumber(text).value_or(0);
}

absl::StatusOr<ContainerProbe> ReadProbe(JsonView written, JsonView container) {
  using Protocol = ContainerProbe::Protocol;
  ContainerProbe probe = {
      .container = container["name"].Text(),
      .timeout = std::chrono::seconds(std::max(written["timeoutSeconds"].Count(), 1))};
  JsonView action = written["httpGet"];
  if (action) {
    const bool tls = EqualsIgnoreCase(action["scheme"].Text(), "https");
    probe.protocol = tls ? Protocol::kHttps : Protocol::kHttp;
    probe.path = RequestPath(action["path"].Text());
    for (const JsonView header : action["httpHeaders"].Items()) {
      probe.headers.emplace_back(header["name"].Text(), header["value"].Text());
    }
  } else if (written["tcpSocket"]) {
    action = written["tcpSocket"];
    probe.protocol = Protocol::kTcp;
  } else if (written["grpc"]) {
    action = written["grpc"];
    probe.protocol = Protocol::kGrpc;
    probe.path = action["service"].Text();
  } else {
    return Invalid("is an exec probe, which only the kubelet can run");
  }
  // Such a server often listens on its node's loopback alone, so the pod's address will not do.
  if (const std::string host = action["host"].Text(); !host.empty()) {
    return Invalid("goes to the host {}, and sloprobe probes only the pod", Quote(host));
  }
  probe.port = ResolvePort(action["port"], container);
  if (probe.port == 0) {
    return Invalid("names the port {}, which it lacks", Quote(action["port"].TextOrNumber()));
  }
  return probe;
}

// Those that run for as long as the pod does.
std::vector<JsonView> LastingContainers(JsonView spec) {
  std::vector<JsonView> containers = spec["containers"].Items();
  for (const JsonView container : spec["initContainers"].Items()) {
    if (container["restartPolicy"].Text() == "Always") containers.push_back(container);
  }
  return containers;
}

void AddProbeOf(JsonView container, PodProbes& pod) {
  for (const char* key : {"readinessProbe", "livenessProbe"}) {
    if (!container[key]) continue;
    absl::StatusOr<ContainerProbe> probe = ReadProbe(container[key], container);
    if (probe.ok()) {
      if (std::string_view(key) == "livenessProbe") {
        probe->initial_delay = std::chrono::seconds(container[key]["initialDelaySeconds"].Count());
      }
      pod.probes.push_back(*std::move(probe));
      return;
    }
    if (!pod.why_none.empty()) continue;
    pod.why_none = fmt::format("the {} of container {} {}", key, Quote(container["name"].Text()),
                               Message(probe.status()));
  }
}

}  // namespace

PodProbes ReadPodProbes(JsonView spec) {
  PodProbes pod;
  for (const JsonView container : LastingContainers(spec)) {
    AddProbeOf(container, pod);
    for (const JsonView port : container["ports"].Items()) {
      if (port["name"]) pod.ports.emplace(port["name"].Text(), port["containerPort"].Port());
    }
  }
  if (!pod.probes.empty()) {
    pod.why_none = std::string();
  } else if (pod.why_none.empty()) {
    pod.why_none = "no container has a readiness or liveness probe";
  }
  return pod;
}

}  // namespace sloprobe::monitor
