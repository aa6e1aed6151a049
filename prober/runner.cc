#include "prober/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "config/target_rules.h"
#include "prober/context.h"
#include "prober/journey/run.h"
#include "prober/net/file_refresh.h"
#include "prober/protocols.h"

namespace sloprobe::prober {
namespace {

constexpr Duration kRetryWait = Millis(2);
// How much a probe may lose before it is given up: so many timeouts, or seconds if those are
// longer.
constexpr int kAllowanceForStalls = 4;
constexpr int kAllowanceForRules = 1;
// No sane server hangs up on a client for less.
constexpr Duration kTolerableDawdling = Millis(250);

std::string Roughly(Duration time) { return FormatDuration(std::chrono::round<Millis>(time)); }

// Looks up all the addresses of the target's host, and goes no further.
class AddressProbe final : public Probe {
 public:
  AddressProbe(ProbeContext& context, std::shared_ptr<std::vector<IpAddress>> found)
      : context_(context), found_(std::move(found)) {}

  void Start() override {
    const ProbeRequest& request = context_.request();
    const std::optional<HostPort> destination =
        DestinationOf(*request.module, request.target.Reveal());
    if (!destination) {
      context_.Fail(FailureReason::kProtocol, "the target names no host");
      return;
    }
    context_.ResolveAll(destination->host, config::AddressChoiceOf(*request.module),
                        [this](std::vector<IpAddress> all) { *found_ = std::move(all); });
  }

  std::string OnDeadline() override { return "resolving"; }

 private:
  ProbeContext& context_;
  std::shared_ptr<std::vector<IpAddress>> found_;
};

}  // namespace

// Takes one probe through its steps: get a slot, refresh the module's files, probe, and deliver.
class Runner::Run final : public Pending {
 public:
  Run(Runner& runner, ProbeRequest request, std::function<void(ProbeResult)> done)
      : runner_(runner),
        done_(std::move(done)),
        timer_(runner.network_.loop.MakeTimer([this] { OnTimer(); })),
        context_(runner.network_, std::move(request),
                 [this] { timer_->FireAt(EventLoop::kAtOnce); }) {}
  ~Run() override { Release(); }

  ProbeContext& context() { return context_; }

  void Start(std::unique_ptr<Probe> probe) {
    if (!request().module->unsupported.empty()) {
      context_.Misconfigured(request().module->unsupported);
    } else if (!probe) {
      context_.Misconfigured("the module names no prober");
    } else {
      probe_ = std::move(probe);
      if (request().lane != Lane::kOnDemand) runner_.pacer_.NoteStart();
      wanted() += probe_->descriptors();
      attention().Enter(stopwatch().precision());
      TakeSlot();
    }
  }

 private:
  const ProbeRequest& request() const { return context_.request(); }
  Stopwatch& stopwatch() { return context_.stopwatch(); }
  Attention& attention() { return runner_.network_.loop.attention(); }
  size_t& wanted() { return runner_.wanted_[static_cast<size_t>(request().lane)]; }

  // A scheduled probe waits for one, or a target with many endpoints could never be judged.
  void TakeSlot() {
    holds_slot_ = runner_.slots_.Take(request().lane, probe_->descriptors());
    if (holds_slot_) {
      RefreshFiles();
    } else if (request().lane == Lane::kOnDemand || stopwatch().lost() > 2 * request().timeout) {
      context_.Refuse(fmt::format("{} probes are in flight already, which is the limit",
                                  runner_.slots_.probes(request().lane)));
    } else {
      stopwatch().Pause();
      timer_->FireAt(SystemClock().Steady() + kRetryWait);
    }
  }

  void RefreshFiles() {
    if (request().module->files.empty()) {
      StartProbing();
      return;
    }
    stopwatch().Pause();
    files_ = std::make_unique<FileRefresh>(runner_.network_, request().module->files,
                                           request().timeout / 2, [this] { StartProbing(); });
  }

  void StartProbing() {
    stopwatch().Resume();
    const Stopwatch::Turn turn(stopwatch(), Stopwatch::Turn::Follows::kOurOwnWork);
    lost_before_probing_ = stopwatch().lost();
    suspended_before_ = TimeSuspended();
    AwaitDeadline();
    probe_->Start();
  }

  void AwaitDeadline() {
    timer_->FireAt(std::max(context_.started() + request().timeout + stopwatch().lost(),
                            SystemClock().Steady() + Millis(1)));
  }

  void OnTimer() {
    if (context_.ended()) {
      if (context_.ReopenWithoutDhe()) {
        StartAgain();
      } else {
        Deliver();
      }
    } else if (!holds_slot_) {
      TakeSlot();
    } else {
      CheckDeadline();
    }
  }

  void StartAgain() {
    probe_.reset();
    probe_ = MakeProbe(context_);
    StartProbing();
  }

  // Time is up only once the peer is known to have had all of it.
  void CheckDeadline() {
    const Duration lost = stopwatch().lost() - lost_before_probing_;
    const bool computing = stopwatch().paused();
    const Duration allowance = std::max<Duration>(request().timeout, std::chrono::seconds(1)) *
                               (computing ? kAllowanceForRules : kAllowanceForStalls);
    if (!computing && stopwatch().elapsed() - stopwatch().doubtful() >= request().timeout) {
      context_.TimeOut(probe_->OnDeadline());
    } else if (lost > allowance) {
      context_.Discredit(
          computing ? fmt::format("the module's patterns or CEL were still running after {}",
                                  Roughly(lost))
                    : Stalled(lost));
    } else if (computing) {
      timer_->FireAt(SystemClock().Steady() + std::min(allowance - lost, request().timeout / 8));
    } else {
      attention().CatchUp();
      AwaitDeadline();
    }
  }

  static std::string Stalled(Duration time) {
    return fmt::format("sloprobe itself was stalled or busy for {} of this probe", Roughly(time));
  }

  void Deliver() {
    if (context_.result().judged()) DiscreditIfInDoubt();
    if (holds_slot_) runner_.pacer_.NoteWork(stopwatch().work());
    Release();
    const std::function<void(ProbeResult)> done = std::move(done_);
    done(std::move(context_.result()));
  }

  // Without our own time, such a probe might have ended otherwise.
  void DiscreditIfInDoubt() {
    const ProbeResult& result = context_.result();
    const Duration suspended = TimeSuspended() - suspended_before_;
    const Duration dawdled = stopwatch().lost() - lost_before_probing_;
    if (suspended > request().timeout / 2) {
      context_.Discredit(Stalled(suspended));
    } else if (result.success()) {
      const bool perhaps_too_slow =
          result.duration > request().timeout && result.own_time > Duration::zero();
      if (perhaps_too_slow) context_.Discredit(Stalled(result.own_time));
    } else if (stopwatch().hung_up() && dawdled > kTolerableDawdling) {
      context_.Discredit(Stalled(dawdled) + ", and the peer hung up");
    }
  }

  void Release() {
    if (!probe_) return;
    const size_t slots = probe_->descriptors();
    probe_.reset();
    wanted() -= slots;
    attention().Leave();
    if (holds_slot_) runner_.slots_.Release(request().lane, slots);
  }

  Runner& runner_;
  std::function<void(ProbeResult)> done_;
  std::unique_ptr<Timer> timer_;  // For a slot, then the deadline, and then the delivery.
  ProbeContext context_;
  std::unique_ptr<FileRefresh> files_;
  std::unique_ptr<Probe> probe_;
  bool holds_slot_ = false;
  Duration lost_before_probing_{};
  Duration suspended_before_{};
};

Runner::Runner(EventLoop& loop, LaneSlots& slots, size_t loops)
    : network_(loop), slots_(slots), loops_(loops), pacer_(loop.attention(), SystemClock()) {}

std::optional<Shortage> Runner::Lacks(Lane lane) {
  // Each loop keeps to its share, or the one that asked first would take every slot that came free.
  if (wanted_[static_cast<size_t>(lane)] * loops_ >= slots_.limit(lane))
    return Shortage::kDescriptors;
  return pacer_.MayStart() ? std::nullopt : std::optional(Shortage::kCpu);
}

std::unique_ptr<Pending> Runner::Start(ProbeRequest request,
                                       std::function<void(ProbeResult)> done) {
  if (std::holds_alternative<config::JourneyProbe>(request.module->probe) &&
      request.module->unsupported.empty()) {
    return StartJourney(*this, network_, std::move(request), std::move(done));
  }
  auto run = std::make_unique<Run>(*this, std::move(request), std::move(done));
  run->Start(MakeProbe(run->context()));
  return run;
}

std::unique_ptr<Pending> Runner::ListAddresses(ProbeRequest request,
                                               std::function<void(AddressList)> done) {
  auto found = std::make_shared<std::vector<IpAddress>>();
  auto run = std::make_unique<Run>(
      *this, std::move(request),
      [found, asked = SystemClock().Steady(), done = std::move(done)](ProbeResult result) {
        done(result.success()
                 ? AddressList{.addresses = std::move(*found),
                               .own_time = SystemClock().Steady() - asked - result.charged()}
                 : AddressList{.failure = std::move(result)});
      });
  run->Start(std::make_unique<AddressProbe>(run->context(), found));
  return run;
}

}  // namespace sloprobe::prober
