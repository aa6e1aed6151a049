#include "exporter/server/server.h"

#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <list>
#include <optional>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/file.h"
#include "base/guarded.h"
#include "base/log.h"
#include "exporter/server/answer_budget.h"
#include "exporter/server/connection.h"
#include "exporter/server/listener.h"

namespace sloprobe::exporter {
namespace {

namespace asio = boost::asio;
using Descriptor = asio::posix::basic_stream_descriptor<asio::io_context::executor_type>;
using IoTimer = asio::steady_timer::rebind_executor<asio::io_context::executor_type>::other;
using IoError = boost::system::error_code;

constexpr auto kTickInterval = std::chrono::seconds(1);
constexpr auto kStuckAfter = std::chrono::seconds(30);
constexpr auto kAcceptPause = std::chrono::milliseconds(50);
constexpr auto kStopPatience = std::chrono::milliseconds(300);
constexpr auto kWarningInterval = std::chrono::minutes(1);
constexpr int kAcceptsPerTurn = 64;

// Otherwise each probe that ends would hand this thread its core, and hold up the probes behind it.
// The thread's share of the CPU stays the same. If the system refuses, only speed is lost.
void WakeWithoutPreempting() {
  const sched_param none{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &none);
}

}  // namespace

// Accepts sockets, and advances each one's Connection when it is ready. Callbacks find their
// client by a number that is never reused, so none can reach one that has gone.
class Server::Impl {
 public:
  Impl(size_t max_connections, Router router, RoutePrefix route_prefix,
       std::unique_ptr<AccessControl> access_control)
      : max_connections_(max_connections),
        services_{SystemClock(), std::move(router), std::move(route_prefix),
                  std::move(access_control)} {}
  ~Impl() { Stop(); }

  void AddListener(int descriptor) {
    addresses_.push_back(ListenerAddress(descriptor));
    AwaitClients(listeners_.emplace_back(io_, descriptor));
  }

  void Run() {
    Tick();
    thread_ = std::thread([this] {
      pthread_setname_np(pthread_self(), "web");
      WakeWithoutPreempting();
      io_.run();
      listeners_.clear();
      clients_.clear();
    });
  }

  bool Stop() {
    *mailbox_->Lock() = nullptr;
    io_.stop();
    if (thread_.joinable()) thread_.join();
    const SteadyTime deadline = services_.clock.Steady() + kStopPatience;
    bool all_ended = true;
    for (Worker& worker : services_.workers) all_ended = worker.Stop(deadline) && all_ended;
    return all_ended;
  }

  const std::vector<std::string>& addresses() const { return addresses_; }
  bool Stuck() const { return services_.clock.Steady() - last_tick_.load() > kStuckAfter; }

 private:
  struct Listener {
    Listener(asio::io_context& io, int descriptor) : socket(io, descriptor), pause(io) {}

    Descriptor socket;
    IoTimer pause;
  };

  struct Client {
    explicit Client(asio::io_context& io) : socket(io) {}

    Descriptor socket;
    std::optional<Connection> connection;
    bool awaits_read = false;
    bool awaits_write = false;
  };

  // One sweep for all deadlines costs less than a timer for each request.
  void Tick() {
    const SteadyTime now = services_.clock.Steady();
    last_tick_ = now;
    std::erase_if(clients_,
                  [now](const auto& each) { return each.second.connection->Expired(now); });
    if (services_.access_control) services_.access_control->Refresh();
    ticker_.expires_after(kTickInterval);
    ticker_.async_wait([this](IoError error) {
      if (!error) Tick();
    });
  }

  void AwaitClients(Listener& listener) {
    listener.socket.async_wait(Descriptor::wait_read, [this, &listener](IoError error) {
      if (!error) AcceptClients(listener);
    });
  }

  void AcceptClients(Listener& listener) {
    for (int i = 0; i < kAcceptsPerTurn; ++i) {
      sockaddr_storage peer{};
      socklen_t size = sizeof peer;
      const int descriptor =
          accept4(listener.socket.native_handle(), reinterpret_cast<sockaddr*>(&peer), &size,
                  SOCK_NONBLOCK | SOCK_CLOEXEC);
      if (descriptor >= 0) {
        AddClient(descriptor, IpAddressOf(peer));
      } else if (errno == EAGAIN) {
        break;
      } else if (errno != ECONNABORTED && errno != EINTR) {
        PauseAccepting(listener, errno);
        return;
      }
    }
    AwaitClients(listener);
  }

  // Without a descriptor the listener stays readable, so trying again at once would spin.
  void PauseAccepting(Listener& listener, int cause) {
    Warn("cannot accept a connection", ErrnoText(cause));
    CloseLongestIdle(kTickInterval);
    listener.pause.expires_after(kAcceptPause);
    listener.pause.async_wait([this, &listener](IoError error) {
      if (!error) AwaitClients(listener);
    });
  }

  void AddClient(int descriptor, const IpAddress& peer) {
    if (clients_.size() >= max_connections_ && !CloseLongestIdle(Duration::zero())) {
      TurnAway(descriptor);
      return;
    }
    const uint64_t id = ++last_id_;
    Client& client = clients_.try_emplace(id, io_).first->second;
    if (IoError error; client.socket.assign(descriptor, error)) {
      close(descriptor);
      clients_.erase(id);
      return;
    }
    client.connection.emplace(services_, descriptor, peer, PostTo(id));
    Advance(id, [](Client&) {});
  }

  void TurnAway(int descriptor) {
    Warn("cannot accept a connection", "every allowed connection is busy");
    if (!services_.access_control || !services_.access_control->policy()->tls) {
      ResponseEncoder refusal(ErrorResponse(503, "Too many connections"), {.keep_alive = false});
      SendLastWords(descriptor, refusal.Next());
    }
    close(descriptor);
  }

  bool CloseLongestIdle(Duration at_least) {
    SteadyTime earliest = services_.clock.Steady() - at_least;
    uint64_t chosen = 0;
    for (const auto& [id, client] : clients_) {
      const std::optional<SteadyTime> since = client.connection->idle_since();
      if (!since || *since > earliest) continue;
      earliest = *since;
      chosen = id;
    }
    return clients_.erase(chosen) > 0;
  }

  // Keeps the large answers within their budget, now that client `id` is about to get one.
  void MakeRoomFor(uint64_t id) {
    Connection& newcomer = *clients_.at(id).connection;
    std::vector<LargeAnswer> others;
    for (const auto& [other, client] : clients_) {
      const size_t bytes = client.connection->held_bytes();
      if (other == id || bytes < kLargeAnswerBytes) continue;
      others.push_back({other, bytes, client.connection->stalled_since()});
    }
    const auto doomed = AnswersToDrop(others, newcomer.held_bytes(), services_.clock.Steady());
    if (!doomed) {
      Warn("cannot answer a request", "too many large answers are being sent");
      newcomer.ShedAnswer();
      return;
    }
    for (const uint64_t other : *doomed) clients_.erase(other);
  }

  Connection::Post PostTo(uint64_t id) {
    return [mailbox = mailbox_, id](std::function<void(Connection&)> task) {
      const auto held = mailbox->Lock();
      Impl* const server = *held;
      if (server == nullptr) return;
      asio::post(server->io_, [server, id, task = std::move(task)] {
        server->Advance(id, [&](Client& client) { task(*client.connection); });
      });
    };
  }

  // Tells the client of an `event`, lets it do what it can, and waits for what it wants next.
  template <typename Event>
  void Advance(uint64_t id, const Event& event) {
    const auto found = clients_.find(id);
    if (found == clients_.end()) return;
    Client& client = found->second;
    const bool had_answer = client.connection->has_answer();
    event(client);
    if (!had_answer && client.connection->held_bytes() >= kLargeAnswerBytes) MakeRoomFor(id);
    client.connection->Advance();
    if (client.connection->closed()) {
      clients_.erase(found);
      return;
    }
    if (client.connection->wants_read() && !client.awaits_read) Await(id, client, true);
    if (client.connection->wants_write() && !client.awaits_write) Await(id, client, false);
  }

  void Await(uint64_t id, Client& client, bool read) {
    const auto awaits = read ? &Client::awaits_read : &Client::awaits_write;
    client.*awaits = true;
    client.socket.async_wait(read ? Descriptor::wait_read : Descriptor::wait_write,
                             [this, id, read, awaits](IoError) {
                               Advance(id, [&](Client& ready) {
                                 ready.*awaits = false;
                                 if (read) ready.connection->NoteReadable();
                               });
                             });
  }

  void Warn(std::string_view message, std::string_view cause) {
    const SteadyTime now = services_.clock.Steady();
    if (now < quiet_until_) return;
    quiet_until_ = now + kWarningInterval;
    Log(LogLevel::kWarn, message, {{"err", cause}});
  }

  const size_t max_connections_;
  asio::io_context io_{1};
  Services services_;
  // How other threads reach this server. It holds null once the server has stopped.
  const std::shared_ptr<Guarded<Impl*>> mailbox_ = std::make_shared<Guarded<Impl*>>(this);
  std::vector<std::string> addresses_;
  std::list<Listener> listeners_;
  std::unordered_map<uint64_t, Client> clients_;
  uint64_t last_id_ = 0;
  IoTimer ticker_{io_};
  std::atomic<SteadyTime> last_tick_;
  SteadyTime quiet_until_;
  std::thread thread_;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const Options& options, Router router) {
  auto route_prefix = RoutePrefix::Make(options.external_url, options.route_prefix);
  if (!route_prefix.ok()) return route_prefix.status();
  std::unique_ptr<AccessControl> access_control;
  bool serves_tls = false;
  if (!options.web_config_file.empty()) {
    auto policy = LoadWebPolicy(options.web_config_file);
    if (!policy.ok()) return policy.status();
    serves_tls = (*policy)->tls != nullptr;
    access_control = std::make_unique<AccessControl>(options.web_config_file, *std::move(policy));
  }

  auto impl = std::make_unique<Impl>(options.max_connections, std::move(router),
                                     *std::move(route_prefix), std::move(access_control));
  if (options.systemd_socket) {
    const auto passed = SystemdListeners();
    if (!passed.ok()) return passed.status();
    for (const int descriptor : *passed) impl->AddListener(descriptor);
  } else {
    for (const std::string& address : options.listen_addresses) {
      const auto descriptor = Listen(address);
      if (!descriptor.ok()) return descriptor.status();
      impl->AddListener(*descriptor);
    }
  }
  impl->Run();
  return std::unique_ptr<Server>(new Server(std::move(impl), serves_tls));
}

Server::Server(std::unique_ptr<Impl> impl, bool serves_tls)
    : impl_(std::move(impl)), serves_tls_(serves_tls) {}
Server::~Server() = default;

bool Server::Stop() { return impl_->Stop(); }
const std::vector<std::string>& Server::addresses() const { return impl_->addresses(); }
bool Server::Stuck() const { return impl_->Stuck(); }

}  // namespace sloprobe::exporter
