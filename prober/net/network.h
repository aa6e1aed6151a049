#ifndef SLOPROBE_PROBER_NET_NETWORK_H_
#define SLOPROBE_PROBER_NET_NETWORK_H_

#include "base/clock.h"
#include "prober/net/certificates.h"
#include "prober/net/curl_multi.h"
#include "prober/net/event_loop.h"
#include "prober/net/file_cache.h"
#include "prober/net/resolver.h"
#include "prober/net/token_cache.h"

namespace sloprobe::prober {

// What the probes of one loop share. For that loop's thread.
struct Network {
  explicit Network(EventLoop& event_loop)
      : loop(event_loop), certificates(files), resolver(loop, files, SystemClock()), curl(loop) {}

  EventLoop& loop;
  FileCache files;
  CertificateCache certificates;
  Resolver resolver;
  CurlMulti curl;
  TokenCache tokens;
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_NETWORK_H_
