#include "prober/http/decoder.h"

#include <brotli/decode.h>
#include <zlib.h>

#include <array>

#include "base/text.h"

namespace sloprobe::prober::http {
namespace {

using DecodedPiece = std::array<char, 16 << 10>;

class ZlibDecoder final : public Decoder {
 public:
  explicit ZlibDecoder(bool gzip)
      : gzip_(gzip), ready_(inflateInit2(&stream_, gzip ? MAX_WBITS + 16 : -MAX_WBITS) == Z_OK) {}
  ~ZlibDecoder() override { inflateEnd(&stream_); }

  State Decode(std::string_view input, const Sink& sink) override {
    if (!ready_) return State::kOutOfMemory;
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
    stream_.avail_in = input.size();
    DecodedPiece piece;
    do {
      if (complete_) {
        // One gzip stream may follow another.
        if (!gzip_ || stream_.avail_in == 0) break;
        inflateReset(&stream_);
      }
      stream_.next_out = reinterpret_cast<Bytef*>(piece.data());
      stream_.avail_out = piece.size();
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (!sink({piece.data(), piece.size() - stream_.avail_out})) return State::kStopped;
      if (status == Z_MEM_ERROR) return State::kOutOfMemory;
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) return State::kCorrupt;
      complete_ = status == Z_STREAM_END;
    } while (stream_.avail_in > 0 || stream_.avail_out == 0);
    return complete_ ? State::kComplete : State::kMidStream;
  }

 private:
  z_stream stream_{};
  bool gzip_;
  bool ready_;
  bool complete_ = false;
};

class BrotliDecoder final : public Decoder {
 public:
  ~BrotliDecoder() override { BrotliDecoderDestroyInstance(state_); }

  State Decode(std::string_view input, const Sink& sink) override {
    if (state_ == nullptr) return State::kOutOfMemory;
    const auto* next = reinterpret_cast<const uint8_t*>(input.data());
    size_t left = input.size();
    BrotliDecoderResult result = BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT;
    DecodedPiece piece;
    while (result == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT ||
           BrotliDecoderHasMoreOutput(state_)) {
      auto* output = reinterpret_cast<uint8_t*>(piece.data());
      size_t room = piece.size();
      result = BrotliDecoderDecompressStream(state_, &left, &next, &room, &output, nullptr);
      if (!sink({piece.data(), piece.size() - room})) return State::kStopped;
    }
    if (result == BROTLI_DECODER_RESULT_NEEDS_MORE_INPUT) return State::kMidStream;
    return result == BROTLI_DECODER_RESULT_SUCCESS && left == 0 ? State::kComplete
                                                                : State::kCorrupt;
  }

 private:
  BrotliDecoderState* state_ = BrotliDecoderCreateInstance(nullptr, nullptr, nullptr);
};

}  // namespace

std::unique_ptr<Decoder> Decoder::Make(std::string_view name) {
  if (EqualsIgnoreCase(name, "gzip")) return std::make_unique<ZlibDecoder>(/*gzip=*/true);
  if (EqualsIgnoreCase(name, "deflate")) return std::make_unique<ZlibDecoder>(/*gzip=*/false);
  if (EqualsIgnoreCase(name, "br")) return std::make_unique<BrotliDecoder>();
  return nullptr;
}

}  // namespace sloprobe::prober::http
