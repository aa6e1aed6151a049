#include "prober/icmp/probe.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <optional>
#include <random>
#include <string>

#include "base/clock.h"
#include "base/file.h"
#include "base/status.h"
#include "prober/icmp/echo.h"
#include "prober/net/fault.h"
#include "prober/stream/endpoint.h"
#include "prober/stream/socket.h"

namespace sloprobe::prober {
namespace {

// The names that IPv4 and IPv6 have for the same things.
struct IpDialect {
  int protocol;
  int level;
  int set_hop_limit;
  int report_hop_limit;
  int reported_hop_limit;
  int mtu_discovery;
  int never_fragment;
};
constexpr IpDialect kIp4Dialect = {IPPROTO_ICMP, IPPROTO_IP,      IP_TTL,        IP_RECVTTL,
                                   IP_TTL,       IP_MTU_DISCOVER, IP_PMTUDISC_DO};
constexpr IpDialect kIp6Dialect = {IPPROTO_ICMPV6,    IPPROTO_IPV6,  IPV6_UNICAST_HOPS,
                                   IPV6_RECVHOPLIMIT, IPV6_HOPLIMIT, IPV6_MTU_DISCOVER,
                                   IPV6_PMTUDISC_DO};

class Ping final : public Probe {
 public:
  Ping(ProbeContext& context, const config::IcmpProbe& module)
      : context_(context),
        module_(module),
        details_(context.result().details.emplace<IcmpDetails>()),
        socket_(context) {}

  void Start() override {
    const absl::StatusOr<HostPort> target =
        ParseTarget(module_, context_.request().target.Reveal());
    if (!target.ok()) {
      context_.Fail(FailureReason::kProtocol, Message(target.status()));
      return;
    }
    context_.Resolve(target->host, module_.address, [this](const IpAddress& address) {
      const SteadyTime started = SystemClock().Steady();
      address_ = address;
      // Connected, so that even a raw socket hears from this peer alone.
      if (!Open() || !Configure() || !socket_.Connect({address}, module_.source_address)) return;
      context_.result().phases.Add(Phase::kSetup, SystemClock().Steady() - started);
      Send();
    });
  }

  std::string OnDeadline() override {
    return "waiting for an echo reply from " + address_.ToString();
  }

 private:
  const IpDialect& ip() const { return address_.is_v4() ? kIp4Dialect : kIp6Dialect; }

  bool Open() {
    if (socket_.Open(FamilyOf(address_), SOCK_DGRAM, ip().protocol)) return true;
    raw_ = true;
    if (socket_.Open(FamilyOf(address_), SOCK_RAW, ip().protocol)) return true;
    const int error = errno;
    if (IsOurErrno(error)) {
      context_.Unknown("cannot open an ICMP socket: " + ErrnoText(error));
    } else {
      context_.Misconfigured(
          fmt::format("cannot open an ICMP socket: {}; put sloprobe's group in the sysctl "
                      "net.ipv4.ping_group_range, or give it the capability CAP_NET_RAW",
                      ErrnoText(error)));
    }
    return false;
  }

  bool Configure() {
    const auto set = [this](int option, int value) {
      return setsockopt(socket_.descriptor(), ip().level, option, &value, sizeof value) == 0;
    };
    if (set(ip().report_hop_limit, 1) &&
        (module_.ttl == 0 || set(ip().set_hop_limit, module_.ttl)) &&
        (!module_.dont_fragment || set(ip().mtu_discovery, ip().never_fragment))) {
      return true;
    }
    context_.Unknown("cannot set up the ICMP socket: " + ErrnoText(errno));
    return false;
  }

  void Send() {
    thread_local std::random_device random;
    const std::string& request =
        echo_.emplace(address_.is_v4(), random(), module_.payload_size).request();
    context_.Log("sending an echo request of {} bytes from {} socket", request.size(),
                 raw_ ? "a raw" : "an unprivileged");
    sent_ = SystemClock().Steady();
    if (send(socket_.descriptor(), request.data(), request.size(), 0) < 0) {
      const int error = errno;
      context_.Fail(Fault::FromErrno(FailureReason::kConnect,
                                     "cannot send to " + address_.ToString(), error));
      return;
    }
    Listen();
  }

  void Listen() {
    socket_.Await(Socket::Event::kReadable, [this] {
      // A raw socket also gets the replies to other probes of this peer.
      constexpr int kPacketsPerTurn = 64;
      for (int i = 0; i < kPacketsPerTurn && !context_.ended(); ++i) {
        if (!ReceiveOne()) break;
      }
      if (!context_.ended()) Listen();
    });
  }

  // False if there was no packet. An error is no failure, since it may be about another's packet.
  bool ReceiveOne() {
    std::array<char, 64 << 10> packet;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    iovec buffer{packet.data(), packet.size()};
    msghdr message{.msg_iov = &buffer,
                   .msg_iovlen = 1,
                   .msg_control = control.data(),
                   .msg_controllen = control.size()};
    const ssize_t size = recvmsg(socket_.descriptor(), &message, 0);
    if (size < 0) return false;
    if (!echo_->IsAnsweredBy({packet.data(), static_cast<size_t>(size)}, raw_)) return true;

    context_.result().phases.Add(Phase::kRtt, SystemClock().Steady() - sent_);
    const cmsghdr* report = CMSG_FIRSTHDR(&message);
    if (report && report->cmsg_level == ip().level &&
        report->cmsg_type == ip().reported_hop_limit) {
      std::memcpy(&details_.reply_hop_limit.emplace(), CMSG_DATA(report), sizeof(int));
    }
    context_.Succeed();
    return true;
  }

  ProbeContext& context_;
  const config::IcmpProbe& module_;
  IcmpDetails& details_;
  Socket socket_;
  IpAddress address_;
  bool raw_ = false;
  std::optional<Echo> echo_;
  SteadyTime sent_;
};

}  // namespace

std::unique_ptr<Probe> MakeProbe(ProbeContext& context, const config::IcmpProbe& module) {
  return std::make_unique<Ping>(context, module);
}

absl::StatusOr<HostPort> ParseTarget(const config::IcmpProbe& /*module*/, std::string_view target) {
  const absl::StatusOr<Endpoint> endpoint = Endpoint::Parse(target, {"icmp"});
  if (!endpoint.ok()) return endpoint.status();
  if (endpoint->port) return Invalid("an ICMP target has no port");
  return HostPort{.host = endpoint->host};
}

}  // namespace sloprobe::prober
