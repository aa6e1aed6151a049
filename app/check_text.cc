#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "app/check_result.h"
#include "base/text.h"

namespace sloprobe::app {
namespace {

constexpr int kBarColumns = 40;
constexpr auto kExpiryWarning = std::chrono::days(14);

// The terminal's own codes.
enum class Ink { kFaint = 2, kRed = 31, kGreen = 32, kYellow = 33, kCyan = 36 };

// Certificates and captures come from the peer, and must not steer the terminal.
std::string Harmless(std::string_view text) {
  const std::string quoted = Quote(text);
  return quoted.size() == text.size() + 2 ? std::string(text) : quoted;
}

std::string Milliseconds(Duration time) { return fmt::format("{:.1f} ms", ToSeconds(time) * 1000); }

std::string FactText(const CheckFact& fact) {
  std::string name = fact.name;
  std::ranges::replace(name, '_', ' ');
  if (const bool* yes = std::get_if<bool>(&fact.value)) return *yes ? name : "not " + name;
  const std::string value =
      std::visit([](auto& any) { return fmt::format("{}", any); }, fact.value);
  return fmt::format("{} {}", name, Harmless(value));
}

std::string HopText(const prober::HttpHop& hop) {
  return fmt::format("{}  {}{}", hop.status_code == 0 ? "---" : std::to_string(hop.status_code),
                     hop.url, hop.address ? "  at " + hop.address->ToString() : "");
}

class CheckPage {
 public:
  CheckPage(const CheckResult& check, bool colour)
      : check_(check), probe_(check.round.probe), colour_(colour) {}

  std::string Write() && {
    WriteVerdict();
    WritePods();
    WriteRoute();
    WriteSteps();
    WriteCertificate();
    WritePhases();
    return std::move(text_);
  }

 private:
  void WriteVerdict() {
    if (check_.round.idle) {
      text_ += fmt::format("{}  {}\n{}, so this time is excluded\n\n", Paint(Ink::kCyan, "IDLE"),
                           Harmless(check_.name), probe_.error);
      return;
    }
    std::string verdict = Paint(Ink::kYellow, "UNKNOWN");
    if (probe_.judged())
      verdict = probe_.success() ? Paint(Ink::kGreen, "OK") : Paint(Ink::kRed, "FAILED");
    text_ += fmt::format("{}  {}  in {}\n", verdict, Harmless(check_.name),
                         Milliseconds(probe_.duration));
    if (probe_.outcome == prober::Outcome::kFailure) {
      text_ += fmt::format("{}: {}\n", Paint(Ink::kRed, Name(probe_.reason)), probe_.error);
    } else if (!probe_.success()) {
      text_ += fmt::format("sloprobe could not probe it: {}\n", probe_.error);
    }
    text_ += '\n';
  }

  void WritePods() {
    const monitor::RoundResult& round = check_.round;
    if (round.pods) {
      Row("pods", fmt::format("{} passing, {} needed, {} wanted", round.pods->passing,
                              round.pods->needed, round.pods->wanted));
    }
    for (const monitor::EndpointStatus& endpoint : round.endpoints) {
      Row(endpoint.pod.empty() ? "address" : "pod",
          fmt::format("{}  {}{}  {}",
                      endpoint.up ? Paint(Ink::kGreen, "up  ") : Paint(Ink::kRed, "down"),
                      Harmless(Trim(endpoint.pod + " " + endpoint.address)),
                      endpoint.ready ? "" : ", not ready", Harmless(endpoint.error)));
    }
    if (round.leader) {
      Row("lease", Harmless(round.leader->lease.ToString() + ", " + DescribeLeader(*round.leader)));
    }
  }

  void WriteRoute() {
    Row("module", Harmless(check_.module));
    if (HopsOf(probe_).empty()) {
      if (check_.url != check_.name) Row("target", Harmless(check_.url));
      if (probe_.lookup && probe_.lookup->address && check_.round.endpoints.empty())
        Row("address", probe_.lookup->address->ToString());
    }
    int number = 0;
    for (const prober::HttpHop& hop : HopsOf(probe_)) {
      Row(fmt::format("hop {}", ++number), HopText(hop));
    }
    std::vector<std::string> facts;
    for (const CheckFact& fact : FactsOf(probe_)) facts.push_back(FactText(fact));
    if (!facts.empty()) Row("found", fmt::format("{}", fmt::join(facts, ", ")));
  }

  void WriteSteps() {
    int number = 0;
    for (const prober::StepResult& step : StepsOf(probe_)) {
      text_ += '\n';
      Row(fmt::format("step {}", ++number),
          fmt::format("{}  {}{}{}", StepVerdict(step), Harmless(step.name),
                      step.outcome ? "  in " + Milliseconds(step.duration) : "",
                      step.always ? ", clean-up" : ""));
      for (const prober::HttpHop& hop : step.hops) Row("", HopText(hop));
      if (!step.captured.empty())
        Row("", fmt::format("captured {}", fmt::join(step.captured, ", ")));
      if (!step.error.empty()) Row("", step.error);
    }
  }

  std::string StepVerdict(const prober::StepResult& step) const {
    if (!step.outcome) return Paint(Ink::kFaint, "SKIPPED");
    if (step.outcome == prober::Outcome::kSuccess) return Paint(Ink::kGreen, "OK");
    return step.outcome == prober::Outcome::kFailure ? Paint(Ink::kRed, "FAILED")
                                                     : Paint(Ink::kYellow, "UNKNOWN");
  }

  void WriteCertificate() {
    if (const std::optional<prober::TlsInfo>& tls = probe_.tls) {
      text_ += '\n';
      if (!tls->version.empty()) Row("protocol", fmt::format("{}, {}", tls->version, tls->cipher));
      Row("certificate",
          fmt::format("{}, {}", Harmless(tls->subject),
                      tls->chain_expiry ? "verified" : Paint(Ink::kYellow, "not verified")));
      if (!tls->dns_names.empty()) Row("names", Harmless(tls->dns_names));
      Row("issuer", Harmless(tls->issuer));
      Row("expiry", Expiry(tls->earliest_expiry));
    }
    if (probe_.soonest_cert_expiry &&
        (!probe_.tls || *probe_.soonest_cert_expiry < probe_.tls->earliest_expiry)) {
      Row("expiry", Expiry(*probe_.soonest_cert_expiry) + ", on an earlier hop");
    }
  }

  // Each bar starts where the one before it ends.
  void WritePhases() {
    const auto phases = FinishedPhases(probe_.phases);
    if (!phases.empty()) text_ += '\n';
    const double total = std::max(ToSeconds(probe_.duration), 1e-9);
    const auto columns = [&](Duration time) {
      return std::lround(ToSeconds(time) / total * kBarColumns);
    };
    Duration before{};
    for (const auto& [name, time] : phases) {
      std::string bar;
      for (long width = std::max(columns(time), 1L); width > 0; --width) bar += "█";
      Row(name, fmt::format("{:>10}  {:{}}{}", Milliseconds(time), "", columns(before),
                            Paint(Ink::kCyan, bar)));
      before += time;
    }
    if (probe_.own_time > Duration::zero()) {
      Row("own time", fmt::format("{:>10}  of this, sloprobe was stalled or busy",
                                  Milliseconds(probe_.own_time)));
    }
  }

  std::string Expiry(WallTime expiry) const {
    const Millis left = expiry - check_.time;
    const auto days = std::chrono::round<std::chrono::days>(std::chrono::abs(left)).count();
    const std::string span =
        days == 0 ? "under a day" : fmt::format("{} day{}", days, days == 1 ? "" : "s");
    std::string when = "in " + span;
    if (left < kExpiryWarning) when = Paint(Ink::kYellow, when);
    if (left < Millis::zero()) when = Paint(Ink::kRed, fmt::format("expired {} ago", span));
    return fmt::format("{}, {}", FormatTime(expiry), when);
  }

  void Row(std::string_view label, std::string_view value) {
    text_ += fmt::format("  {} {}\n", Paint(Ink::kFaint, fmt::format("{:<12}", label)), value);
  }

  std::string Paint(Ink ink, std::string_view text) const {
    return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(ink), text)
                   : std::string(text);
  }

  const CheckResult& check_;
  const prober::ProbeResult& probe_;
  bool colour_;
  std::string text_;
};

}  // namespace

std::string FormatCheckText(const CheckResult& check, bool colour) {
  return CheckPage(check, colour).Write();
}

}  // namespace sloprobe::app
