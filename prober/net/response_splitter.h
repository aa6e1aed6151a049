#ifndef SLOPROBE_PROBER_NET_RESPONSE_SPLITTER_H_
#define SLOPROBE_PROBER_NET_RESPONSE_SPLITTER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "prober/net/response_head.h"

namespace sloprobe::prober {

// Cuts the bytes of an HTTP/1 response into the lines of its head and the pieces of its body.
// Beast's parser would blame servers that libcurl and Go accept, such as those that end a line
// with a bare LF or give no reason after the status.
class ResponseSplitter {
 public:
  struct Piece {
    enum class Kind { kNeedMore, kHeadLine, kBody, kEnd, kMalformed };

    Kind kind = Kind::kNeedMore;
    std::string_view text;  // For kMalformed, the flaw. It lasts until the next call.
  };

  // Takes the next piece off the front of `input`. Trailers come as lines of the head.
  Piece Next(std::string_view& input);
  // Call it after the line that completes the head.
  void BeginBody(const ResponseHead& head, bool answers_head);

  bool in_head() const { return part_ == Part::kHead; }
  // Whether the response would be whole if the connection closed now.
  bool ends_with_connection() const { return part_ == Part::kUntilClose; }

 private:
  enum class Part { kHead, kUntilClose, kSized, kChunkSize, kChunk, kChunkEnd, kTrailer, kDone };

  Piece NextLine(std::string_view& input);
  Piece NextBytes(std::string_view& input);
  // Gives kNeedMore for a line that only frames the body.
  Piece Classify(std::string_view line);

  Part part_ = Part::kHead;
  bool begun_ = false;      // Whether the first line has ended.
  uint64_t remaining_ = 0;  // Of kSized or kChunk.
  std::string line_;        // One that came in several reads.
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_RESPONSE_SPLITTER_H_
