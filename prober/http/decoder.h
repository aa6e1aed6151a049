#ifndef SLOPROBE_PROBER_HTTP_DECODER_H_
#define SLOPROBE_PROBER_HTTP_DECODER_H_

#include <functional>
#include <memory>
#include <string_view>

namespace sloprobe::prober::http {

// Decompresses a stream piece by piece, in constant memory.
class Decoder {
 public:
  enum class State { kMidStream, kComplete, kStopped, kCorrupt, kOutOfMemory };
  // Returns whether to go on.
  using Sink = std::function<bool(std::string_view)>;

  // For "gzip", "deflate" (raw) or "br". Null for any other name.
  static std::unique_ptr<Decoder> Make(std::string_view name);
  virtual ~Decoder() = default;

  // Call it again only after kMidStream or kComplete.
  virtual State Decode(std::string_view input, const Sink& sink) = 0;
};

}  // namespace sloprobe::prober::http

#endif  // SLOPROBE_PROBER_HTTP_DECODER_H_
