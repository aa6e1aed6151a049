#include "prober/engine.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

#include "prober/net/event_loop.h"
#include "prober/runner.h"

namespace sloprobe::prober {
namespace {

constexpr Duration kStuckAfter = std::chrono::seconds(30);

// OpenSSL uses write(2), which would end the process when a peer has hung up.
void BlockSigpipe() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

struct Engine::Worker {
  Worker(std::unique_ptr<EventLoop> event_loop, LaneSlots& slots, size_t loops,
         const config::DnsSettings& dns)
      : loop(std::move(event_loop)), runner(*loop, slots, loops) {
    runner.SetDns(dns);
    thread = std::thread([this] {
      BlockSigpipe();
      loop->Run();
    });
    pthread_setname_np(thread.native_handle(), "probe");
  }

  std::unique_ptr<EventLoop> loop;
  Runner runner;
  std::thread thread;
};

absl::StatusOr<std::unique_ptr<Engine>> Engine::Start(const Options& options) {
  std::unique_ptr<Engine> engine(new Engine);
  engine->slots_ = std::make_unique<LaneSlots>(options.max_in_flight);
  const size_t loops = std::max<size_t>(options.threads, 1);
  while (engine->size() < loops) {
    absl::StatusOr<std::unique_ptr<EventLoop>> loop = EventLoop::Create();
    if (!loop.ok()) return loop.status();
    engine->workers_.push_back(
        std::make_unique<Worker>(*std::move(loop), *engine->slots_, loops, options.dns));
  }
  return engine;
}

Engine::Engine() = default;

// NOLINTNEXTLINE(bugprone-exception-escape): a loop that cannot be stopped must end the process.
Engine::~Engine() {
  for (const auto& worker : workers_) worker->loop->Stop();
  for (const auto& worker : workers_) worker->thread.join();
}

size_t Engine::size() const { return workers_.size(); }

Loop& Engine::loop(size_t index) { return *workers_[index]->loop; }

Prober& Engine::prober(size_t index) { return workers_[index]->runner; }

void Engine::SetDns(const config::DnsSettings& dns) {
  for (const auto& worker : workers_) {
    worker->loop->Post([&runner = worker->runner, dns] { runner.SetDns(dns); });
  }
}

size_t Engine::InFlight(Lane lane) const { return slots_->probes(lane); }

bool Engine::Stuck() const {
  const SteadyTime now = std::chrono::steady_clock::now();
  return std::ranges::any_of(workers_, [now](const auto& worker) {
    return now - worker->loop->last_turn() > kStuckAfter;
  });
}

}  // namespace sloprobe::prober
