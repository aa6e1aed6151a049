#include "prober/grpc/health.h"

#include <array>
#include <cstdint>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "absl/status/status.h"

namespace sloprobe::prober {
namespace {

constexpr protozero::pbf_tag_type kServiceField = 1;
constexpr protozero::pbf_tag_type kStatusField = 1;

// "Not compressed", then the size in four bytes.
std::string FrameHeader(size_t size) {
  std::string header(1, '\0');
  for (const int shift : {24, 16, 8, 0}) header += static_cast<char>(size >> shift);
  return header;
}

}  // namespace

std::string EncodeHealthRequest(std::string_view service) {
  std::string message;
  if (!service.empty())
    protozero::pbf_writer(message).add_string(kServiceField, service.data(), service.size());
  return FrameHeader(message.size()) + message;
}

std::optional<int> DecodeHealthResponse(std::string_view body) {
  constexpr size_t kHeaderSize = 5;
  if (body.size() < kHeaderSize || !body.starts_with(FrameHeader(body.size() - kHeaderSize))) {
    return std::nullopt;
  }
  body.remove_prefix(kHeaderSize);
  int status = 0;
  try {
    for (protozero::pbf_reader message(body.data(), body.size());
         message.next(kStatusField, protozero::pbf_wire_type::varint);) {
      status = message.get_enum();
    }
  } catch (const protozero::exception&) {
    return std::nullopt;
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
