#ifndef SLOPROBE_PROBER_HTTP_REDIRECT_H_
#define SLOPROBE_PROBER_HTTP_REDIRECT_H_

#include <optional>

#include "config/module.h"
#include "prober/http/request.h"
#include "prober/net/fault.h"
#include "prober/net/response_head.h"

namespace sloprobe::prober::http {

inline constexpr int kMaxRedirects = 10;

// What to do after a response's head. With neither `next` nor `fault`, the response is final.
struct Redirection {
  bool counted = false;  // It is a redirect, followed or not.
  std::optional<Visit> next;
  std::optional<Fault> fault;
};

// `followed` is the number of redirects that led to `visit`. Pure.
Redirection FollowOrStop(const config::HttpProbe& module, const Visit& visit,
                         const ResponseHead& head, int followed);

}  // namespace sloprobe::prober::http

#endif  // SLOPROBE_PROBER_HTTP_REDIRECT_H_
