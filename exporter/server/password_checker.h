#ifndef SLOPROBE_EXPORTER_SERVER_PASSWORD_CHECKER_H_
#define SLOPROBE_EXPORTER_SERVER_PASSWORD_CHECKER_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/guarded.h"
#include "base/ip_address.h"
#include "config/web_config.h"
#include "exporter/server/worker.h"

namespace sloprobe::exporter {

enum class PasswordStatus { kRight, kWrong, kBusy, kPending };

// Checks basic authentication against bcrypt hashes, which is slow by design. So it remembers
// results, and gives wrong guesses a tenth of one core and each peer a few places in the queue.
// Safe on any thread.
class PasswordChecker {
 public:
  // `authorization` is the header's value, and `config` has users. After kPending, `later` gets
  // the status on the checker's thread, unless the checker stops first.
  PasswordStatus Check(const config::WebConfig& config, std::string_view authorization,
                       const IpAddress& peer, std::function<void(PasswordStatus)> later);

 private:
  struct Attempt {
    std::string key;  // A digest of the hash and the credentials.
    Secret hash;
    Secret password;
    bool user_exists = false;
  };

  struct Queued {
    IpAddress peer;
    std::vector<std::function<void(PasswordStatus)>> waiting;
  };

  // All by Attempt::key.
  struct State {
    std::map<std::string, PasswordStatus> remembered;
    std::map<std::string, Queued> queued;
  };

  void Judge(const Attempt& attempt);

  Guarded<State> state_;
  Worker worker_{"web-password"};
};

// The user of an Authorization header, unchecked. Empty if it has none.
std::string UserNamedIn(std::string_view authorization);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_PASSWORD_CHECKER_H_
