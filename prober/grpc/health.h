#ifndef SLOPROBE_PROBER_GRPC_HEALTH_H_
#define SLOPROBE_PROBER_GRPC_HEALTH_H_

#include <optional>
#include <string>
#include <string_view>

// The wire format of gRPC's health check: two messages of one field each, and status codes.

namespace sloprobe::prober {

inline constexpr int kGrpcServing = 1;
// The serving statuses that the protocol names are those below this.
inline constexpr int kServingStatusCount = 4;

// A HealthCheckRequest in its frame.
std::string EncodeHealthRequest(std::string_view service);

// The `status` of a HealthCheckResponse. Absent unless `body` is exactly one, uncompressed.
std::optional<int> DecodeHealthResponse(std::string_view body);

// Such as "NOT_SERVING".
std::string ServingStatusName(int status);

// The gRPC status code for a response that is not gRPC, such as a proxy's.
int GrpcCodeOfHttpStatus(int status);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_GRPC_HEALTH_H_
