#include "prober/grpc/health.h"

#include <array>
#include <cstdint>

#include "absl/status/status.h"

namespace sloprobe::prober {
namespace {

// A protocol buffer field starts with its number times 8, plus one of these.
enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kSized = 2, kFixed32 = 5 };
constexpr uint8_t kFirstField = 1 << 3;

// "Not compressed", then the size in four bytes.
std::string FrameHeader(size_t size) {
  std::string header(1, '\0');
  for (const int shift : {24, 16, 8, 0}) header += static_cast<char>(size >> shift);
  return header;
}

std::optional<uint64_t> TakeVarint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

bool SkipField(std::string_view& bytes, uint64_t wire_type) {
  if (wire_type == kVarint) return TakeVarint(bytes).has_value();
  std::optional<uint64_t> size;
  if (wire_type == kFixed64) size = 8;
  if (wire_type == kFixed32) size = 4;
  if (wire_type == kSized) size = TakeVarint(bytes);
  if (!size || *size > bytes.size()) return false;
  bytes.remove_prefix(*size);
  return true;
}

}  // namespace

std::string EncodeHealthRequest(std::string_view service) {
  std::string message;
  if (!service.empty()) {
    message += static_cast<char>(kFirstField | kSized);
    size_t size = service.size();
    for (; size >= 0x80; size >>= 7) message += static_cast<char>(size | 0x80);
    message += static_cast<char>(size);
    message += service;
  }
  return FrameHeader(message.size()) + message;
}

std::optional<int> DecodeHealthResponse(std::string_view body) {
  constexpr size_t kHeaderSize = 5;
  if (body.size() < kHeaderSize || !body.starts_with(FrameHeader(body.size() - kHeaderSize))) {
    return std::nullopt;
  }
  body.remove_prefix(kHeaderSize);
  int status = 0;
  while (!body.empty()) {
    const std::optional<uint64_t> tag = TakeVarint(body);
    if (!tag || *tag < kFirstField) return std::nullopt;
    if (*tag == (kFirstField | kVarint)) {
      const std::optional<uint64_t> value = TakeVarint(body);
      if (!value) return std::nullopt;
      status = static_cast<int>(*value);
    } else if (!SkipField(body, *tag & 7)) {
      return std::nullopt;
    }
  }
  return status;
}

std::string ServingStatusName(int status) {
  constexpr std::array<const char*, kServingStatusCount> kNames = {
      "UNKNOWN", "SERVING", "NOT_SERVING", "SERVICE_UNKNOWN"};
  return status >= 0 && status < kServingStatusCount ? kNames[status] : std::to_string(status);
}

int GrpcCodeOfHttpStatus(int status) {
  // Abseil's codes are gRPC's.
  absl::StatusCode code = absl::StatusCode::kUnknown;
  if (status == 400) code = absl::StatusCode::kInternal;
  if (status == 401) code = absl::StatusCode::kUnauthenticated;
  if (status == 403) code = absl::StatusCode::kPermissionDenied;
  if (status == 404) code = absl::StatusCode::kUnimplemented;
  if (status == 429 || (status >= 502 && status <= 504)) code = absl::StatusCode::kUnavailable;
  return static_cast<int>(code);
}

}  // namespace sloprobe::prober
