#include "prober/net/response_splitter.h"

#include <algorithm>
#include <charconv>
#include <optional>

namespace sloprobe::prober {
namespace {

using PieceKind = ResponseSplitter::Piece::Kind;

constexpr size_t kMaxLineBytes = 100 << 10;  // As in libcurl.

// Hexadecimal digits, and perhaps extensions.
std::optional<uint64_t> ParseChunkSize(std::string_view line) {
  line = line.substr(0, line.find(';'));
  line = line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
  uint64_t size = 0;
  const auto [end, error] = std::from_chars(line.begin(), line.end(), size, 16);
  if (error != std::errc() || end != line.end()) return std::nullopt;
  return size;
}

}  // namespace

void ResponseSplitter::BeginBody(const ResponseHead& head, bool answers_head) {
  if (answers_head || head.forbids_body() || head.content_length() == 0) {
    part_ = Part::kDone;
  } else if (head.chunked()) {
    part_ = Part::kChunkSize;
  } else {
    part_ = head.content_length() ? Part::kSized : Part::kUntilClose;
    remaining_ = head.content_length().value_or(0);
  }
}

ResponseSplitter::Piece ResponseSplitter::Next(std::string_view& input) {
  while (part_ != Part::kDone) {
    if (input.empty()) return {};
    const bool in_body =
        part_ == Part::kUntilClose || part_ == Part::kSized || part_ == Part::kChunk;
    const Piece piece = in_body ? NextBytes(input) : NextLine(input);
    if (piece.kind != PieceKind::kNeedMore) return piece;
  }
  return {PieceKind::kEnd};
}

ResponseSplitter::Piece ResponseSplitter::NextBytes(std::string_view& input) {
  const std::string_view bytes = part_ == Part::kUntilClose ? input : input.substr(0, remaining_);
  input.remove_prefix(bytes.size());
  if (part_ != Part::kUntilClose) {
    remaining_ -= bytes.size();
    if (remaining_ == 0) part_ = part_ == Part::kSized ? Part::kDone : Part::kChunkEnd;
  }
  return {PieceKind::kBody, bytes};
}

ResponseSplitter::Piece ResponseSplitter::NextLine(std::string_view& input) {
  if (line_.ends_with('\n')) line_.clear();
  std::string_view line = input.substr(0, std::min(input.find('\n'), input.size() - 1) + 1);
  input.remove_prefix(line.size());
  if (!line_.empty() || !line.ends_with('\n')) line = line_.append(line);
  if (line.size() > kMaxLineBytes) return {PieceKind::kMalformed, "a line exceeds 100 KiB"};
  // Another protocol may never end a line.
  if (!begun_ && !std::string_view("HTTP/").starts_with(line.substr(0, 5))) {
    return {PieceKind::kMalformed, "it is not HTTP"};
  }
  return line.ends_with('\n') ? Classify(line) : Piece();
}

ResponseSplitter::Piece ResponseSplitter::Classify(std::string_view line) {
  begun_ = true;
  const bool blank = line == "\r\n" || line == "\n";
  if (part_ == Part::kChunkSize) {
    const std::optional<uint64_t> size = ParseChunkSize(line);
    if (!size) return {PieceKind::kMalformed, "a chunk's size is not a number"};
    remaining_ = *size;
    part_ = remaining_ > 0 ? Part::kChunk : Part::kTrailer;
  } else if (part_ == Part::kChunkEnd) {
    if (!blank) return {PieceKind::kMalformed, "a chunk is longer than its size"};
    part_ = Part::kChunkSize;
  } else if (part_ == Part::kTrailer && blank) {
    part_ = Part::kDone;
  } else {
    return {PieceKind::kHeadLine, line};
  }
  return {};
}

}  // namespace sloprobe::prober
