#ifndef SLOPROBE_EXPORTER_SERVER_ROUTER_H_
#define SLOPROBE_EXPORTER_SERVER_ROUTER_H_

#include <functional>
#include <string>

#include "exporter/server/message.h"

namespace sloprobe::exporter {

// Which thread answers a route, so that slow ones cannot delay quick ones.
enum class Pace {
  kInstant,  // The thread that does the I/O: microseconds.
  kBulk,     // A worker: scrapes and pages, whose cost grows with the number of targets.
  kSlow,     // Another worker: reports and reloads, which may take seconds.
};

using Handler = std::function<Response(const Request&)>;

// Fill it in before the server starts. The server applies the route prefix, authentication and
// gzip to every route.
class Router {
 public:
  // A path that ends in "*" matches all that begin with the rest.
  void Add(std::string path, Pace pace, Handler handler);
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_ROUTER_H_
