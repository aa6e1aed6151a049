#include "exporter/server/connection.h"

#include <array>
#include <utility>

namespace sloprobe::exporter {
namespace {

constexpr int kStepsPerTurn = 64;
constexpr size_t kMaxWorkerBacklog = 256;
constexpr auto kDrainTimeout = std::chrono::seconds(2);

std::shared_ptr<ResponseEncoder> MakeEncoder(const AccessControl* access_control, Response response,
                                             Framing framing) {
  if (access_control != nullptr) access_control->AddHeaders(response);
  return std::make_shared<ResponseEncoder>(std::move(response), framing);
}

}  // namespace

Connection::Connection(Services& services, int descriptor, const IpAddress& peer, Post post)
    : services_(services),
      transport_(descriptor,
                 services.access_control ? services.access_control->policy()->tls.get() : nullptr),
      peer_(peer),
      post_(std::make_shared<const Post>(std::move(post))) {
  Enter(State::kReading, kRequestTimeout);
}

Connection::~Connection() {
  if (cancel_ && *cancel_) (*cancel_)();
}

void Connection::Advance() {
  // A client that never pauses must not keep the thread from the others.
  int steps = 0;
  while (steps < kStepsPerTurn && Step()) ++steps;
  yielded_ = steps == kStepsPerTurn;
}

bool Connection::wants_read() const {
  if (peer_ended_ || state_ == State::kWriting) return false;
  // While waiting, reading is only to notice a hang-up.
  return state_ != State::kWaiting || input_.size() < kMaxRequestHeadBytes;
}

bool Connection::wants_write() const {
  return yielded_ || state_ == State::kWriting ||
         (wants_read() && transport_.read_waits_to_write());
}

std::optional<SteadyTime> Connection::idle_since() const {
  if (state_ == State::kWaiting || state_ == State::kWriting) return std::nullopt;
  return entered_;
}

std::optional<SteadyTime> Connection::stalled_since() const {
  return state_ == State::kWriting ? std::optional(entered_) : std::nullopt;
}

size_t Connection::held_bytes() const {
  return output_.size() + (encoder_ ? encoder_->stream_bytes() : 0);
}

bool Connection::Step() {
  if (state_ == State::kClosed) return false;
  if (state_ == State::kWriting) return Write();
  if (state_ == State::kReading && Parse()) return true;
  if (peer_ended_ && !WorthAnswering()) state_ = State::kClosed;
  return wants_read() && Read();
}

// A client may end its side and still read, but most that do have hung up. So it gets its answer
// only if that costs no probe and delays nobody else.
bool Connection::WorthAnswering() const {
  const bool queued = worker_ != nullptr && !encoder_ && worker_->backlog() > 1;
  return state_ == State::kWaiting && !cancel_ && !queued;
}

bool Connection::Read() {
  using enum Transport::Result::Kind;
  std::array<char, 16 << 10> buffer;
  const Transport::Result result = transport_.Read(buffer);
  if (result.kind == kFailed) state_ = State::kClosed;
  if (result.kind == kEnded) peer_ended_ = true;
  if (state_ != State::kDraining) input_.append(buffer.data(), result.bytes);
  return result.kind != kBlocked;
}

bool Connection::Parse() {
  using enum RequestParser::Progress;
  if (input_.empty()) return false;
  if (!parser_) {
    parser_.emplace();
    Enter(State::kReading, kRequestTimeout);
  }
  switch (parser_->Feed(input_)) {
    case kNeedMore:
      return false;
    case kMalformed:
      Refuse(400, "The request is not HTTP/1.1");
      break;
    case kHeadTooLarge:
      Refuse(431, "The request's URL and headers are too large");
      break;
    case kBodyTooLarge:
      Refuse(413, "The request's body is too large");
      break;
    case kDone:
      framing_ = {.http11 = parser_->http11(), .keep_alive = parser_->keep_alive()};
      Admit(parser_->TakeRequest());
      break;
  }
  parser_.reset();
  if (input_.empty()) input_.shrink_to_fit();
  return true;
}

bool Connection::Write() {
  using enum Transport::Result::Kind;
  if (written_ == output_.size()) {
    AfterPiece();
    return true;
  }
  const Transport::Result result = transport_.Write(std::string_view(output_).substr(written_));
  if (result.kind == kBlocked) return false;
  written_ += result.bytes;
  Enter(result.kind == kMoved ? State::kWriting : State::kClosed, kWriteTimeout);
  return true;
}

void Connection::Enter(State state, std::optional<Duration> timeout) {
  state_ = state;
  entered_ = services_.clock.Steady();
  deadline_ = timeout ? entered_ + *timeout : SteadyTime::max();
}

void Connection::Refuse(int status, std::string_view message) {
  refused_ = true;
  framing_ = {.keep_alive = false};
  Respond(ErrorResponse(status, message));
}

void Connection::Admit(Request request) {
  Enter(State::kWaiting, std::nullopt);
  framing_.head = request.method == "HEAD";
  request.sender = peer_.ToString();
  if (!services_.access_control) {
    Dispatch(std::move(request));
    return;
  }
  const auto held = std::make_shared<Request>(std::move(request));
  services_.access_control->Admit(*held, peer_, entered_, [post = *post_, held](auto refusal) {
    post([held, refusal = std::move(refusal)](Connection& self) {
      refusal ? self.Respond(*refusal) : self.Dispatch(std::move(*held));
    });
  });
}

void Connection::Dispatch(Request request) {
  if (std::optional<Response> outside = services_.route_prefix.Enter(request)) {
    Respond(*std::move(outside));
    return;
  }
  const Route* route = services_.router.Find(request.path);
  if (route == nullptr) {
    Respond(ErrorResponse(404, "404 page not found"));
  } else if (route->deferred) {
    Defer(route->deferred, request);
  } else if (route->pace == Pace::kInstant) {
    Respond(route->handler(request));
  } else {
    HandToWorker(*route, std::move(request));
  }
}

void Connection::Defer(const DeferredHandler& handler, const Request& request) {
  cancel_ = handler(request, [post = post_](std::function<Response()> respond) {
    (*post)([respond = std::move(respond)](Connection& self) {
      self.cancel_.reset();
      self.Respond(respond());
    });
  });
}

void Connection::HandToWorker(const Route& route, Request request) {
  Worker& worker = services_.WorkerFor(route.pace);
  if (worker.backlog() >= kMaxWorkerBacklog) {
    Respond(ErrorResponse(503, "Too many requests are waiting"));
    return;
  }
  worker_ = &worker;
  framing_.gzip = AcceptsGzip(request.Header("Accept-Encoding").value_or(""));
  EncodeOnWorker([&route, request = std::move(request),
                  access_control = services_.access_control.get(), framing = framing_] {
    return MakeEncoder(access_control, route.handler(request), framing);
  });
}

void Connection::Respond(Response response) {
  worker_ = nullptr;
  const auto encoder = MakeEncoder(services_.access_control.get(), std::move(response), framing_);
  Send(encoder, encoder->Next());
}

void Connection::Send(std::shared_ptr<ResponseEncoder> encoder, std::string piece) {
  framing_.keep_alive = encoder->keep_alive();
  encoder_ = encoder->done() ? nullptr : std::move(encoder);
  output_ = std::move(piece);
  written_ = 0;
  Enter(State::kWriting, kWriteTimeout);
}

void Connection::AfterPiece() {
  output_.clear();
  output_.shrink_to_fit();
  if (encoder_ && worker_ != nullptr) {
    Enter(State::kWaiting, std::nullopt);
    EncodeOnWorker([encoder = encoder_] { return encoder; });
  } else if (encoder_) {
    Send(encoder_, encoder_->Next());
  } else if (framing_.keep_alive) {
    worker_ = nullptr;
    Enter(State::kReading, kIdleTimeout);
  } else if (refused_) {
    transport_.EndWriting();
    Enter(State::kDraining, kDrainTimeout);
  } else {
    state_ = State::kClosed;
  }
}

void Connection::EncodeOnWorker(std::function<std::shared_ptr<ResponseEncoder>()> make) {
  worker_->Post([make = std::move(make), weak_post = std::weak_ptr(post_)] {
    const auto post = weak_post.lock();
    if (!post) return;
    const auto encoder = make();
    (*post)([encoder, piece = encoder->Next()](Connection& self) mutable {
      self.Send(encoder, std::move(piece));
    });
  });
}

}  // namespace sloprobe::exporter
