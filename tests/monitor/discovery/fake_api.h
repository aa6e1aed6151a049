#ifndef SLOPROBE_TESTS_MONITOR_DISCOVERY_FAKE_API_H_
#define SLOPROBE_TESTS_MONITOR_DISCOVERY_FAKE_API_H_

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "monitor/discovery/api/transport.h"

namespace sloprobe::monitor {

// An API server whose answers the test writes.
class FakeApi final : public ApiTransport {
 public:
  struct Call final : ApiCall {
    ~Call() override { std::erase(api->open, this); }

    void Send(std::string_view text) {
      status = 200;
      body += text;
    }
    void Finish(int code, std::string_view text = "") {
      status = code;
      body += text;
      finished = true;
    }
    void Break(std::string_view why) {
      error = why;
      finished = true;
    }

    FakeApi* api = nullptr;
    std::string path;
    std::string token;
  };

  std::unique_ptr<ApiCall> Get(const config::ClusterAccess& access,
                               const std::string& path) override {
    auto call = std::make_unique<Call>();
    call->api = this;
    call->path = path;
    call->token = access.token.Reveal();
    open.push_back(call.get());
    return call;
  }

  // The open call whose path has `part`, or null.
  Call* Find(std::string_view part) const {
    const auto found = std::ranges::find_if(
        open, [&](const Call* call) { return call->path.find(part) != std::string::npos; });
    return found == open.end() ? nullptr : *found;
  }

  std::vector<Call*> open;
};

// `metadata` is more members, each followed by a comma.
inline std::string ServiceJson(
    std::string_view ns, std::string_view name, int version = 1,
    std::string_view metadata = R"("annotations":{"sloprobe.io/probe":"true"},)") {
  return fmt::format(R"({{"metadata":{{{}"namespace":"{}","name":"{}","resourceVersion":"{}"}},)"
                     R"("spec":{{"ports":[{{"name":"http","port":80}}]}}}})",
                     metadata, ns, name, version);
}

inline std::string ListJson(const std::vector<std::string>& items, int version,
                            std::string_view next = "", std::string_view kind = "ServiceList") {
  return fmt::format(
      R"({{"kind":"{}","metadata":{{"resourceVersion":"{}","continue":"{}"}},"items":[{}]}})", kind,
      version, next, fmt::join(items, ","));
}

inline std::string EventJson(std::string_view type, std::string_view object) {
  return fmt::format("{{\"type\":\"{}\",\"object\":{}}}\n", type, object);
}

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_TESTS_MONITOR_DISCOVERY_FAKE_API_H_
