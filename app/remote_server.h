#ifndef SLOPROBE_APP_REMOTE_SERVER_H_
#define SLOPROBE_APP_REMOTE_SERVER_H_

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "app/flags.h"
#include "exporter/server/message.h"
#include "exporter/status/json_values.h"
#include "prober/client/curl_client.h"
#include "slo/replicas/copies.h"
#include "slo/replicas/wire.h"

namespace sloprobe::app {

// A running sloprobe, as a command asks it. Each call blocks.
class RemoteServer {
 public:
  // It only reads the files that the flags name.
  static absl::StatusOr<std::unique_ptr<RemoteServer>> Open(std::string_view url,
                                                            const ServerFlags& flags);

  // A refusal of the API comes back as its status. Any other failure is Unavailable, and names the
  // server.
  absl::StatusOr<exporter::Response> Ask(const prober::HttpQuestion& question, Duration patience);

  // With no secret.
  const std::string& name() const { return name_; }

 private:
  std::string name_;
  prober::ServerAccess access_;
  prober::CurlClient client_;
};

// One question to the one server of `flags`.
absl::StatusOr<exporter::Response> AskServer(const ServerFlags& flags,
                                             const prober::HttpQuestion& question,
                                             Duration patience);
// The same, for an answer that must be a JSON object with the member `expected`.
absl::StatusOr<exporter::Json> AskServerForJson(const ServerFlags& flags,
                                                const prober::HttpQuestion& question,
                                                Duration patience, const char* expected);

// The error for a 200 from something else, such as a proxy's login page.
absl::Status NotASloprobe(std::string_view url);

// The histories of a server's fleet.
class ServerCopies final : public slo::CopySource {
 public:
  // If it is `one_of_several`, a failure is a warning and an absence rather than an error.
  ServerCopies(std::unique_ptr<RemoteServer> server, bool one_of_several)
      : server_(std::move(server)), one_of_several_(one_of_several) {}

  absl::StatusOr<slo::Catalog> ReadCatalog(std::span<const std::string> names) override;
  absl::StatusOr<std::vector<slo::HistoryCopy>> ReadCopies(
      std::span<const slo::CopyRequest> requests) override;
  size_t batch_size() const override { return slo::kRemoteBatchSize; }
  slo::Absences absences() const override { return absences_; }

 private:
  absl::StatusOr<slo::CopyAnswer> Ask(const std::string& path,
                                      const std::vector<std::string>& bodies);

  std::unique_ptr<RemoteServer> server_;
  bool one_of_several_;
  slo::Absences absences_;
};

// Says on stderr what is missing, if anything is.
void WarnOfAbsences(const slo::Absences& absences);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_REMOTE_SERVER_H_
