#ifndef SLOPROBE_TESTS_SUPPORT_TRANSCRIPT_H_
#define SLOPROBE_TESTS_SUPPORT_TRANSCRIPT_H_

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "prober/net/response_splitter.h"

namespace sloprobe {

// Reads a response `step` bytes at a time, and gives "status|body|how it ends".
inline std::string Transcribe(std::string_view response, size_t step) {
  using enum prober::ResponseSplitter::Piece::Kind;
  prober::ResponseSplitter splitter;
  prober::ResponseHead head;
  std::string body;
  std::string_view read;
  std::string_view ending;
  while (ending.empty()) {
    const auto [kind, text] = splitter.Next(read);
    if (kind == kBody) body += text;
    if (kind == kEnd) ending = "end";
    if (kind == kMalformed) ending = text;
    if (kind == kHeadLine) ending = head.AddLine(text);
    if (head.complete() && splitter.in_head()) splitter.BeginBody(head, /*answers_head=*/false);
    if (kind != kNeedMore) continue;
    if (response.empty()) ending = splitter.ends_with_connection() ? "until close" : "more";
    read = response.substr(0, step);
    response.remove_prefix(read.size());
  }
  return fmt::format("{}|{}|{}", head.status(), body, ending);
}

}  // namespace sloprobe

#endif  // SLOPROBE_TESTS_SUPPORT_TRANSCRIPT_H_
