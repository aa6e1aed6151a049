#ifndef SLOPROBE_EXPORTER_SERVER_CONNECTION_H_
#define SLOPROBE_EXPORTER_SERVER_CONNECTION_H_

#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/clock.h"
#include "base/ip_address.h"
#include "exporter/server/access_control.h"
#include "exporter/server/request_parser.h"
#include "exporter/server/response_encoder.h"
#include "exporter/server/route_prefix.h"
#include "exporter/server/router.h"
#include "exporter/server/transport.h"
#include "exporter/server/worker.h"

namespace sloprobe::exporter {

inline constexpr auto kRequestTimeout = std::chrono::seconds(30);  // To send one, handshake too.
inline constexpr auto kIdleTimeout = std::chrono::minutes(5);      // Between requests.
inline constexpr auto kWriteTimeout = std::chrono::seconds(30);    // Without reading anything.

// What the connections of one server share. It outlives them.
struct Services {
  Worker& WorkerFor(Pace pace) { return workers.at(static_cast<size_t>(pace) - 1); }

  const Clock& clock;
  Router router;
  RoutePrefix route_prefix;
  std::unique_ptr<AccessControl> access_control;  // Null without a web configuration.
  // By Pace, from the second on.
  std::array<Worker, 9> workers = {
      Worker("web-scrape"),    Worker("web-bulk"),      Worker("web-slow"),
      Worker("web-check"),     Worker("web-pipeline"),  Worker("web-roll-call"),
      Worker("web-peer-page"), Worker("web-peer-past"), Worker("web-peer-check")};
};

// One client's requests, answered in turn. It never blocks: its owner calls Advance whenever the
// socket is ready for what it wants, and destroys it once it is over. Use it on the I/O thread.
class Connection {
 public:
  // Later runs a task and then Advance on the I/O thread, unless the connection is gone by then.
  // Safe on any thread.
  using Post = std::function<void(std::function<void(Connection&)>)>;

  // The caller closes `descriptor` afterwards.
  Connection(Services& services, int descriptor, const IpAddress& peer, Post post);
  // Cancels the request in progress.
  ~Connection();

  void NoteReadable() { transport_.NoteReadable(); }
  void Advance();

  bool wants_read() const;
  bool wants_write() const;
  bool closed() const { return state_ == State::kClosed; }
  bool Expired(SteadyTime now) const { return now >= deadline_; }
  // Since when it has been owed no answer. Absent while it is owed one.
  std::optional<SteadyTime> idle_since() const;

  bool has_answer() const { return encoder_ || !output_.empty(); }
  // Roughly what the answer keeps in memory.
  size_t held_bytes() const;
  // Since when the client has read none of what waits for it.
  std::optional<SteadyTime> stalled_since() const;
  // Puts a 503 in place of an answer of which nothing has been written.
  void ShedAnswer() { Respond(ErrorResponse(503, "Too many large answers are being sent")); }

 private:
  enum class State {
    kReading,   // A request.
    kWaiting,   // For a response, or its next piece.
    kWriting,   // A piece.
    kDraining,  // What follows a refused request, since closing on it could lose the refusal.
    kClosed,
  };

  // Each of these gives whether it got anywhere.
  bool Step();
  bool Read();
  bool Parse();
  bool Write();

  bool WorthAnswering() const;
  void Enter(State state, std::optional<Duration> timeout);
  void Refuse(int status, std::string_view message);
  void Admit(Request request);
  void Dispatch(Request request);
  void Defer(const DeferredHandler& handler, const Request& request);
  void HandToWorker(const Route& route, Request request);
  void Respond(Response response);
  void Send(std::shared_ptr<ResponseEncoder> encoder, std::string piece);
  void AfterPiece();
  // Has the worker call `make` and send the encoder's next piece, if the caller is still there.
  void EncodeOnWorker(std::function<std::shared_ptr<ResponseEncoder>()> make);

  Services& services_;
  Transport transport_;
  const IpAddress peer_;
  const std::shared_ptr<const Post> post_;  // Expires with the connection.

  State state_ = State::kReading;
  SteadyTime entered_;
  SteadyTime deadline_;
  bool peer_ended_ = false;
  bool yielded_ = false;
  std::string input_;
  std::string output_;
  size_t written_ = 0;

  // Of the request in progress.
  std::optional<RequestParser> parser_;
  Framing framing_;
  bool refused_ = false;
  std::optional<Cancel> cancel_;  // Present while a deferred handler works.
  Worker* worker_ = nullptr;      // Null when the I/O thread answers.
  std::shared_ptr<ResponseEncoder> encoder_;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_CONNECTION_H_
