#include "prober/net/dns_channel.h"

#include <ares.h>
#include <arpa/nameser.h>
#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <span>
#include <utility>

#include "base/file.h"
#include "prober/net/fault.h"

namespace sloprobe::prober {
namespace {

// c-ares doubles the wait on each round, so a silent server is given up after 7 seconds. Its
// default of 5 seconds would let one lost packet time a probe out.
constexpr int kFirstWaitMillis = 1000;
constexpr int kRounds = 3;
constexpr Duration kDnsTick = Millis(100);
// c-ares never returns once all 65,536 query ids are in use.
constexpr size_t kMaxQueries = 32'768;
// All replies arrive on one socket, in bursts.
constexpr int kReceiveBufferBytes = 1 << 20;
constexpr int kSmallestAddressRecord = 16;

// `Record` is c-ares's struct of an address and its TTL.
template <typename Record, typename Parser, typename Address>
DnsAnswer ParseRecords(std::span<const unsigned char> reply, Parser parse,
                       Address Record::* address) {
  int count = static_cast<int>(reply.size()) / kSmallestAddressRecord + 1;
  std::vector<Record> records(count);
  const int status =
      parse(reply.data(), static_cast<int>(reply.size()), nullptr, records.data(), &count);
  if (status == ARES_ENOMEM) return {DnsAnswer::Kind::kOurFault, "out of memory"};
  if (status != ARES_SUCCESS && status != ARES_ENODATA) {
    return {DnsAnswer::Kind::kServerError, ares_strerror(status)};
  }
  if (status == ARES_ENODATA || count == 0) return {DnsAnswer::Kind::kNoRecords};

  DnsAnswer answer{.ttl = Duration::max()};
  for (const Record& record : std::span(records).first(count)) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(&(record.*address));
    answer.addresses.push_back(IpAddress::FromBytes({bytes, sizeof(Address)}));
    answer.ttl = std::min<Duration>(answer.ttl, std::chrono::seconds(record.ttl));
  }
  return answer;
}

DnsAnswer FailedAnswer(int status, int system_error) {
  using Kind = DnsAnswer::Kind;
  switch (status) {
    case ARES_ENOTFOUND:
    case ARES_EBADNAME:
      return {Kind::kNoSuchName};
    case ARES_ENODATA:
      return {Kind::kNoRecords};
    case ARES_ETIMEOUT:
      return {Kind::kSilence, "no DNS server replied"};
    case ARES_ENOMEM:
      return {Kind::kOurFault, "out of memory"};
    case ARES_ECONNREFUSED:
      // c-ares also says this when it could not open a socket.
      if (IsOurErrno(system_error)) return {Kind::kOurFault, ErrnoText(system_error)};
      return {Kind::kServerError, "each DNS server failed, refused or could not be reached"};
    default:
      return {Kind::kServerError, ares_strerror(status)};
  }
}

}  // namespace

struct DnsChannel::Question {
  DnsChannel& channel;
  bool ip6;
  std::function<void(DnsAnswer)> done;
};

absl::StatusOr<std::unique_ptr<DnsChannel>> DnsChannel::Open(
    EventLoop& loop, const std::vector<std::string>& servers) {
  std::unique_ptr<DnsChannel> self(new DnsChannel(loop));
  ares_options options{};
  options.timeout = kFirstWaitMillis;
  options.tries = kRounds;
  options.socket_receive_buffer_size = kReceiveBufferBytes;
  options.sock_state_cb = OnSocketState;
  options.sock_state_cb_data = self.get();
  errno = 0;
  int status = ares_init_options(
      &self->channel_, &options,
      ARES_OPT_TIMEOUTMS | ARES_OPT_TRIES | ARES_OPT_SOCK_RCVBUF | ARES_OPT_SOCK_STATE_CB);
  // With no descriptor to read resolv.conf by, c-ares quietly falls back on its defaults.
  if (IsOurErrno(errno)) return absl::UnavailableError(ErrnoText(errno));
  if (status == ARES_SUCCESS && !servers.empty()) {
    status = ares_set_servers_ports_csv(self->channel_,
                                        fmt::format("{}", fmt::join(servers, ",")).c_str());
  }
  ares_options system{};
  int mask = 0;
  if (status == ARES_SUCCESS) status = ares_save_options(self->channel_, &system, &mask);
  if (status != ARES_SUCCESS) return absl::UnavailableError(ares_strerror(status));
  self->search_domains_.assign(system.domains, system.domains + system.ndomains);
  self->ndots_ = system.ndots;
  ares_destroy_options(&system);
  return self;
}

DnsChannel::DnsChannel(EventLoop& loop)
    : loop_(loop), tick_(loop.MakeTimer([this] {
        ticking_ = false;
        Process(ARES_SOCKET_BAD, ARES_SOCKET_BAD);
      })) {}

DnsChannel::~DnsChannel() {
  if (channel_ != nullptr) ares_destroy(channel_);
}

void DnsChannel::Query(const std::string& name, bool ip6, std::function<void(DnsAnswer)> done) {
  if (queries_ >= kMaxQueries) {
    done({DnsAnswer::Kind::kOurFault, "too many DNS queries are in flight"});
    return;
  }
  ++queries_;
  errno = 0;
  ares_query(channel_, name.c_str(), ns_c_in, ip6 ? ns_t_aaaa : ns_t_a, OnReply,
             new Question{*this, ip6, std::move(done)});
  KeepTicking();
}

void DnsChannel::OnSocketState(void* self, int socket, int readable, int writable) {
  auto& channel = *static_cast<DnsChannel*>(self);
  if (!readable && !writable) {
    channel.watches_.erase(socket);
    return;
  }
  std::unique_ptr<SocketWatch>& watch = channel.watches_[socket];
  if (!watch) {
    watch = channel.loop_.Watch(socket, [&channel, socket](SocketWatch::Event event) {
      const bool read = event == SocketWatch::Event::kReadable;
      channel.Process(read ? socket : ARES_SOCKET_BAD, read ? ARES_SOCKET_BAD : socket);
    });
  }
  if (watch) {
    watch->Want(readable, writable);
  } else {
    channel.deaf_ = true;
  }
}

void DnsChannel::OnReply(void* question, int status, int /*timeouts*/, unsigned char* reply,
                         int size) {
  const int system_error = errno;
  const std::unique_ptr<Question> asked(static_cast<Question*>(question));
  if (status == ARES_EDESTRUCTION) return;
  if (status != ARES_SUCCESS) {
    asked->done(status == ARES_ECANCELLED ? FailedAnswer(ARES_ENOMEM, 0)
                                          : FailedAnswer(status, system_error));
  } else if (asked->ip6) {
    asked->done(
        ParseRecords({reply, reply + size}, ares_parse_aaaa_reply, &ares_addr6ttl::ip6addr));
  } else {
    asked->done(ParseRecords({reply, reply + size}, ares_parse_a_reply, &ares_addrttl::ipaddr));
  }
  // Only now, so that the channel does not look idle while it is calling back.
  --asked->channel.queries_;
}

void DnsChannel::Process(int readable, int writable) {
  if (std::exchange(deaf_, false)) ares_cancel(channel_);
  errno = 0;
  ares_process_fd(channel_, readable, writable);
  KeepTicking();
}

void DnsChannel::KeepTicking() {
  if (idle()) {
    tick_->Cancel();
  } else if (!ticking_) {
    tick_->FireAt(std::chrono::steady_clock::now() + kDnsTick);
  }
  ticking_ = !idle();
}

}  // namespace sloprobe::prober
