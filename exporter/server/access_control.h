#ifndef SLOPROBE_EXPORTER_SERVER_ACCESS_CONTROL_H_
#define SLOPROBE_EXPORTER_SERVER_ACCESS_CONTROL_H_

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

// Decides which requests the web server answers, by the rate limit and the users of
// --web.config.file. It holds the policy that was last loaded from that file, which also has the
// TLS settings and the headers to add. A changed file replaces the policy whole, and a faulty one
// leaves it in force. Use it on the I/O thread: passwords are checked, and files read, on others.
class AccessControl {
 public:
  // Takes nothing for a request that may pass, or else the answer to it.
  using Decided = std::function<void(std::optional<Response> refusal)>;

  // `policy` was loaded from `path`.
  AccessControl(std::string path, std::shared_ptr<const WebPolicy> policy);

  std::shared_ptr<const WebPolicy> policy() const { return policy_.Copy(); }

  // Calls `decided` once: at once or later, on any thread. Where there are users, the one that the
  // request names becomes its sender.
  void Admit(Request& request, const IpAddress& peer, SteadyTime now, const Decided& decided);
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

#endif  // SLOPROBE_EXPORTER_SERVER_ACCESS_CONTROL_H_
