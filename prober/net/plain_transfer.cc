#include "prober/net/plain_transfer.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/file.h"
#include "prober/net/sockets.h"

namespace sloprobe::prober {

bool PlainTransfer::Carries(const TransferRequest& request) {
  return !request.tls && !request.proxy && request.abstract_socket.empty() &&
         (request.version == HttpVersion::kHttp1 ||
          request.version == HttpVersion::kHttp2IfOffered);
}

PlainTransfer::PlainTransfer(EventLoop& loop, TransferRequest request, Listener& listener)
    : Transfer(std::move(request), listener), loop_(loop) {}

PlainTransfer::~PlainTransfer() {
  watch_.reset();
  if (socket_ >= 0) close(socket_);
}

void PlainTransfer::Start() {
  FrameRequest();
  socket_ = OpenSocket(FamilyOf(request().server.address), SOCK_STREAM);
  if (socket_ < 0) {
    Settle(Fault::FromErrno(FailureReason::kConnect, "cannot open a socket", errno));
  } else if (const int error = StartConnecting(socket_, request().server)) {
    FailToConnect(error);
  } else {
    // A server on this machine has accepted already.
    Send();
  }
  Continue();
}

void PlainTransfer::FrameRequest() {
  const TransferRequest& asked = request();
  constexpr size_t kFramingBytes = 64;
  before_body_.reserve(asked.path_and_query.size() + asked.headers.text().size() + kFramingBytes);
  before_body_.append(asked.method).append(" ").append(asked.path_and_query);
  before_body_.append(" HTTP/1.1\r\n").append(asked.headers.text());
  if (!asked.body) {
    before_body_ += "\r\n";
  } else if (!asked.chunked || asked.body->empty()) {
    before_body_ += fmt::format("Content-Length: {}\r\n\r\n", asked.body->size());
  } else {
    before_body_ += fmt::format("Transfer-Encoding: chunked\r\n\r\n{:x}\r\n", asked.body->size());
    unsent_[2] = "\r\n0\r\n\r\n";
  }
  unsent_[0] = before_body_;
  unsent_[1] = asked.body.value_or("");
}

// The first send that does not block also tells how connecting went.
void PlainTransfer::Send() {
  std::array<iovec, 3> parts{};
  std::ranges::transform(unsent_, parts.begin(), [](std::string_view part) {
    return iovec{const_cast<char*>(part.data()), part.size()};
  });
  const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  const SteadyTime before = std::chrono::steady_clock::now();
  ssize_t sent = sendmsg(socket_, &message, MSG_NOSIGNAL);
  const int error = sent < 0 ? errno : 0;
  if (error == EAGAIN || error == EINTR) return;
  if (IsOurErrno(error) || (!ready() && !MeansConnected(error))) {
    FailToConnect(error);
    return;
  }
  if (!ready()) NoteReady(before);
  if (error == ECONNRESET) reset_ = true;
  for (std::string_view& part : unsent_) {
    // A server that will take no more may have answered already.
    const ssize_t done = error != 0 ? std::ssize(part) : std::min(sent, std::ssize(part));
    part.remove_prefix(done);
    sent -= done;
  }
}

// One read for each turn of the loop, so that a fast server cannot keep the loop to itself.
void PlainTransfer::Receive() {
  std::array<char, 32 << 10> buffer;
  const ssize_t size = recv(socket_, buffer.data(), buffer.size(), 0);
  const int error = size == 0 && reset_ ? ECONNRESET : errno;
  if (size > 0) {
    Split({buffer.data(), static_cast<size_t>(size)});
  } else if (size == 0 && !reset_) {
    Settle(splitter_.ends_with_connection() ? std::nullopt : std::optional(BrokenResponse()));
  } else if (IsOurErrno(error)) {
    Settle(Fault::Ours("cannot read the response: " + ErrnoText(error)));
  } else if (error != EAGAIN && error != EINTR) {
    Settle(BrokenResponse(ErrnoText(error)));
  }
}

void PlainTransfer::Split(std::string_view bytes) {
  using enum ResponseSplitter::Piece::Kind;
  while (!settled()) {
    const auto [kind, text] = splitter_.Next(bytes);
    switch (kind) {
      case kNeedMore:
        return;
      case kHeadLine:
        if (TakeHeadLine(text) && head() != nullptr && splitter_.in_head()) {
          splitter_.BeginBody(*head(), request().method == "HEAD");
        }
        break;
      case kBody:
        TakeBody(text);
        break;
      case kEnd:
        Settle(std::nullopt);
        break;
      case kMalformed:
        Settle(BrokenResponse(text));
        break;
    }
  }
}

void PlainTransfer::FailToConnect(int error) {
  const auto& [address, port] = request().server;
  Settle(Fault::FromErrno(FailureReason::kConnect, "cannot connect to " + address.WithPort(port),
                          error));
}

bool PlainTransfer::sending() const {
  return !std::ranges::all_of(unsent_, &std::string_view::empty);
}

void PlainTransfer::Continue() {
  if (!settled() && !watch_) {
    watch_ = loop_.Watch(socket_, [this](SocketWatch::Event event) {
      event == SocketWatch::Event::kWritable ? Send() : Receive();
      Continue();
    });
    if (!watch_) Settle(Fault::Ours("the kernel has no room to watch another socket"));
  }
  if (!settled()) {
    watch_->Want(/*readable=*/ready(), /*writable=*/sending());
    return;
  }
  watch_.reset();
  End();
}

}  // namespace sloprobe::prober
