// The least that a probe can cost: connect, GET, read and close, with no checks but the status.
// Usage: bench_floor PORT COUNT PER_SECOND. Prints the CPU seconds of one probe.

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <ctime>
#include <string_view>
#include <thread>

#include "base/text.h"

namespace {

bool Get(uint16_t port) {
  constexpr std::string_view kRequest = "GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n";
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  const int connection = socket(AF_INET, SOCK_STREAM, 0);
  std::array<char, 1024> reply{};
  const bool answered =
      connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0 &&
      write(connection, kRequest.data(), kRequest.size()) > 0 &&
      read(connection, reply.data(), reply.size() - 1) > 0;
  close(connection);
  return answered && std::string_view(reply.data()).starts_with("HTTP/1.1 200");
}

}  // namespace

int main(int argc, char** argv) {
  const auto argument = [&](int index) {
    return index < argc ? sloprobe::ParseInteger(argv[index]).value_or(0) : 0;
  };
  const int64_t count = argument(2);
  const int64_t per_second = argument(3);
  if (count <= 0 || per_second <= 0) return 2;

  const std::clock_t cpu_before = std::clock();
  auto next = std::chrono::steady_clock::now();
  for (int64_t done = 0; done < count; ++done) {
    std::this_thread::sleep_until(next += std::chrono::nanoseconds(1'000'000'000 / per_second));
    if (!Get(static_cast<uint16_t>(argument(1)))) return 1;
  }
  const double seconds = static_cast<double>(std::clock() - cpu_before) / CLOCKS_PER_SEC;
  fmt::print("{}\n", seconds / static_cast<double>(count));
}
