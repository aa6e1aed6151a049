#ifndef SLOPROBE_EXPORTER_SERVER_GATE_H_
#define SLOPROBE_EXPORTER_SERVER_GATE_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/guarded.h"
#include "base/ip_address.h"
#include "base/time.h"
#include "exporter/server/message.h"
#include "exporter/server/password_checker.h"
#include "exporter/server/web_policy.h"
#include "exporter/server/worker.h"

namespace sloprobe::exporter {

// Applies --web.config.file to requests, and follows the file. Use it on the I/O thread.
class Gate {
 public:
  // Takes nothing for a request that may pass, or else the answer to it.
  using Decided = std::function<void(std::optional<Response> refusal)>;

  // `policy` was loaded from `path`.
  Gate(std::string path, std::shared_ptr<const WebPolicy> policy);

  std::shared_ptr<const WebPolicy> policy() const { return policy_.Copy(); }

  // Calls `decided` once: at once or later, on any thread.
  void Admit(const Request& request, const IpAddress& peer, SteadyTime now, const Decided& decided);
  // Adds the configured headers that the response lacks. Safe on any thread.
  void AddHeaders(Response& response) const;

  // Rereads the files in the background. A fault is logged, and changes nothing.
  void Refresh();

 private:
  bool WithinRate(const config::WebRateLimit& limit, SteadyTime now);
  void Reload();

  const std::string path_;
  Guarded<std::shared_ptr<const WebPolicy>> policy_;
  SteadyTime rate_paid_until_;
  std::string last_fault_;  // The reloader's own.
  PasswordChecker passwords_;
  Worker reloader_{"web-config"};
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_GATE_H_
