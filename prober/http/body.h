#ifndef SLOPROBE_PROBER_HTTP_BODY_H_
#define SLOPROBE_PROBER_HTTP_BODY_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "config/module.h"
#include "prober/http/decoder.h"
#include "prober/net/fault.h"

namespace sloprobe::prober::http {

// Decodes and counts a response's body up to the module's limit, and holds it only if asked to.
class BodyReader {
 public:
  // The bodies held at one time by all probes together.
  static constexpr int64_t kMaxHeldBytes = 256 << 20;
  // The most that one probe holds or decodes, whatever its module says.
  static constexpr int64_t kMaxProcessedBytes = 128 << 20;

  BodyReader(const config::HttpProbe& module, bool decode, bool hold);
  BodyReader(const BodyReader&) = delete;
  BodyReader& operator=(const BodyReader&) = delete;
  ~BodyReader();

  // Returns whether to read on.
  bool Add(std::string_view chunk);
  // The transfer has ended, with `broken` if it was cut short.
  void Finish(std::optional<Fault> broken);

  int64_t length() const { return length_; }
  std::string_view text() const { return text_; }
  const std::optional<Fault>& fault() const { return fault_; }
  // Whether the fault is that decoding could not even begin.
  bool undecodable() const { return undecodable_; }

 private:
  bool AddDecoded(std::string_view piece);
  void FailToDecode(std::string_view cause);

  const config::HttpProbe& module_;
  bool hold_;
  std::unique_ptr<Decoder> decoder_;
  Decoder::State state_ = Decoder::State::kMidStream;
  int64_t limit_;
  int64_t length_ = 0;
  std::string text_;
  std::optional<Fault> fault_;
  bool undecodable_ = false;
};

}  // namespace sloprobe::prober::http

#endif  // SLOPROBE_PROBER_HTTP_BODY_H_
