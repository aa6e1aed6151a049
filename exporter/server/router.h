#ifndef SLOPROBE_EXPORTER_SERVER_ROUTER_H_
#define SLOPROBE_EXPORTER_SERVER_ROUTER_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "exporter/server/message.h"

namespace sloprobe::exporter {

// Which thread answers a route, so that slow ones cannot delay quick ones.
enum class Pace {
  kInstant,  // The thread that does the I/O: microseconds.
  kScrape,   // A worker that does nothing else, so that no reader can make Prometheus wait.
  // These four may wait for peers.
  kBulk,      // Pages and the API, whose cost grows with the number of targets.
  kSlow,      // Reports and reloads, which may take seconds.
  kCheck,     // `check --server`, which waits for a probe.
  kPipeline,  // The gate and maintenance, which a release waits for.
  // These answer peers and never wait for one, or two processes could wait for each other.
  kRollCall,
  kPeerPage,
  kPeerPast,
  kPeerCheck,
};

using Handler = std::function<Response(const Request&)>;

// Ends a deferred request. Call it once, on any thread, even after the server is gone. `respond`
// then runs on the I/O thread, unless the caller has hung up.
using Finish = std::function<void(std::function<Response()> respond)>;
// Runs on the I/O thread when the caller hangs up, or the server stops, before the response.
using Cancel = std::function<void()>;
// Starts work on the I/O thread and returns at once. The request lasts only for the call. The
// result may be empty.
using DeferredHandler = std::function<Cancel(const Request&, Finish)>;

// Has one of the two handlers.
struct Route {
  Pace pace = Pace::kInstant;
  Handler handler;
  DeferredHandler deferred;
};

// Fill it in before the server starts. The server applies the route prefix and authentication to
// every route, and gzip to those that a worker answers.
class Router {
 public:
  // A path that ends in "*" matches all that begin with the rest.
  void Add(std::string path, Pace pace, Handler handler);
  void AddDeferred(std::string path, DeferredHandler handler);

  // The exact match, else the longest wildcard, else null.
  const Route* Find(std::string_view path) const;

 private:
  std::map<std::string, Route, std::less<>> routes_;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_ROUTER_H_
