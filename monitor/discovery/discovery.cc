#include "monitor/discovery/discovery.h"

#include <random>
#include <stop_token>
#include <thread>
#include <utility>

#include "base/clock.h"
#include "base/file.h"
#include "monitor/discovery/api/curl_transport.h"
#include "monitor/discovery/follower.h"

namespace sloprobe::monitor {

class Discovery::Worker {
 public:
  Worker(Discovery& owner, ClusterNames names)
      : owner_(owner),
        names_(std::move(names)),
        credentials_(owner.credentials_),
        client_{.transport = transport_,
                .load_access = [this] { return credentials_.Load(stop_); },
                .note_refused = [this] { credentials_.NoteRefused(); },
                .jitter = std::minstd_rand(std::random_device()())},
        follower_(client_, *cluster_, owner.publish_) {}

  // The thread pauses for this, so the two share no state. Open watches carry on afterwards.
  void Configure(std::shared_ptr<const config::Config> config) {
    thread_ = {};
    const bool wanted = config->kubernetes.has_value();
    follower_.Configure(std::move(config), names_);
    if (!wanted) {
      owner_.health_.Lock()->reset();
      return;
    }
    ShareHealth();
    thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
  }

  std::shared_ptr<const ClusterView> view() const {
    return thread_.joinable() ? cluster_ : nullptr;
  }

 private:
  void Run(const std::stop_token& stop) {
    stop_ = stop;
    const std::stop_callback wake(stop, [this] { transport_.Interrupt(); });
    while (!stop.stop_requested()) {
      const SteadyTime next = follower_.Advance(SystemClock().Steady());
      ShareHealth();
      transport_.Exchange(next - SystemClock().Steady());
    }
  }

  void ShareHealth() {
    *owner_.health_.Lock() = DiscoveryHealth{follower_.healthy(), client_.errors,
                                             follower_.settled(), follower_.Problems()};
  }

  Discovery& owner_;
  const ClusterNames names_;
  prober::ClusterCredentials credentials_;
  std::stop_token stop_;
  CurlTransport transport_;
  ApiClient client_;
  const std::shared_ptr<Cluster> cluster_ = std::make_shared<Cluster>(SystemClock());
  Follower follower_;
  std::jthread thread_;
};

Discovery::Discovery(prober::ClusterCredentials::Options credentials,
                     std::function<void(Offers)> publish)
    : credentials_(std::move(credentials)), publish_(std::move(publish)) {}

Discovery::~Discovery() = default;

absl::Status Discovery::Configure(std::shared_ptr<const config::Config> config) {
  if (!worker_) {
    if (!config->kubernetes) return absl::OkStatus();
    // With no service account a server's other targets still deserve their probes, and the watches
    // say what is missing.
    const auto access = prober::ClusterCredentials(credentials_).Peek();
    if (!access.ok() && (credentials_.for_a_person || !credentials_.kubeconfig.empty())) {
      return access.status();
    }
    ClusterNames names{.domain = ClusterDomain(ReadFile("/etc/resolv.conf").value_or(""))};
    if (access.ok()) names.home_namespace = access->home_namespace;
    worker_ = std::make_unique<Worker>(*this, std::move(names));
  }
  worker_->Configure(std::move(config));
  return absl::OkStatus();
}

std::shared_ptr<const ClusterView> Discovery::view() const {
  return worker_ ? worker_->view() : nullptr;
}

}  // namespace sloprobe::monitor
