#include "prober/net/transfer.h"

#include <fmt/core.h>

#include <utility>

#include "prober/net/curl_transfer.h"
#include "prober/net/network.h"
#include "prober/net/plain_transfer.h"

namespace sloprobe::prober {

std::unique_ptr<Transfer> Transfer::Make(Network& network, TransferRequest request,
                                         Listener& listener) {
  if (PlainTransfer::Carries(request)) {
    return std::make_unique<PlainTransfer>(network.loop, std::move(request), listener);
  }
  return std::make_unique<CurlTransfer>(network.curl, std::move(request), listener);
}

Transfer::Transfer(TransferRequest request, Listener& listener)
    : request_(std::move(request)),
      listener_(listener),
      started_(std::chrono::steady_clock::now()) {}

bool Transfer::TakeHeadLine(std::string_view line) {
  if (!first_byte_) first_byte_ = std::chrono::steady_clock::now();
  const bool is_trailer = head_.complete();
  if (const std::string_view flaw = head_.AddLine(line); !flaw.empty()) {
    Settle(BrokenResponse(flaw));
  } else if (head_.complete() && !is_trailer && !listener_.OnHead(head_)) {
    Settle(std::nullopt);
  }
  return !settled_;
}

bool Transfer::TakeBody(std::string_view chunk) {
  body_bytes_ += std::ssize(chunk);
  if (!head_.complete()) {
    Settle(BrokenResponse("the body came before the headers ended"));
  } else if (!listener_.OnBody(chunk)) {
    Settle(std::nullopt);
  }
  return !settled_;
}

bool Transfer::MayBeWhole() const {
  return head_.complete() && (request_.method == "HEAD" || head_.forbids_body() ||
                              body_bytes_ >= head_.content_length().value_or(0));
}

void Transfer::Settle(std::optional<Fault> fault) {
  if (!std::exchange(settled_, true)) fault_ = std::move(fault);
}

Fault Transfer::BrokenResponse(std::string_view cause) const {
  if (cause.empty()) cause = "the server closed the connection";
  if (head_.complete()) return {FailureReason::kBody, fmt::format("the body broke off: {}", cause)};
  return {FailureReason::kProtocol, fmt::format("no valid response: {}", cause)};
}

const TlsSession* Transfer::UnsettledTls() const {
  const TlsSession* proxy = request_.proxy ? request_.proxy->tls.get() : nullptr;
  for (const TlsSession* session : {proxy, tls()}) {
    if (session == nullptr || !session->started()) continue;
    if (!session->established() || !session->error().empty()) return session;
  }
  return nullptr;
}

PhaseTimes Transfer::phases() const {
  PhaseTimes phases;
  const std::optional<SteadyTime> connected = tls() != nullptr ? tls()->started() : ready_;
  if (connected) phases.Add(Phase::kConnect, *connected - started_);
  if (connected && ready_ && tls() != nullptr) phases.Add(Phase::kTls, *ready_ - *connected);
  if (ready_ && first_byte_) phases.Add(Phase::kProcessing, *first_byte_ - *ready_);
  return phases;
}

std::string_view Transfer::Activity() const {
  if (head_.complete()) return "reading the body";
  if (first_byte_) return "reading the headers";
  if (ready_) return "waiting for the response";
  return UnsettledTls() != nullptr ? "in the TLS handshake" : "connecting";
}

}  // namespace sloprobe::prober
