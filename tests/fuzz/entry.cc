// libFuzzer's entry points. The first argument is --SUBJECT, which libFuzzer ignores.

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "base/status.h"
#include "base/text.h"
#include "config/address.h"
#include "tests/fuzz/subjects.h"

namespace sloprobe::fuzz {
namespace {

struct Subject {
  std::string_view flag;
  void (*run)(std::string_view input);
};

constexpr std::array<Subject, 14> kSubjects = {{{"--config", FuzzConfig},
                                                {"--duration", FuzzDuration},
                                                {"--target", FuzzTarget},
                                                {"--cel", FuzzCel},
                                                {"--promql", FuzzPromql},
                                                {"--slofile", FuzzSloFile},
                                                {"--answer", FuzzAnswer},
                                                {"--minutes", FuzzMinutes},
                                                {"--csv", FuzzCsv},
                                                {"--grpc", FuzzGrpc},
                                                {"--response", FuzzResponse},
                                                {"--watch", FuzzWatch},
                                                {"--format1", FuzzFormat1},
                                                {"--format2", FuzzFormat2}}};

const Subject* chosen = nullptr;

void Choose(std::string_view flag) {
  for (const Subject& subject : kSubjects) {
    if (subject.flag == flag) chosen = &subject;
  }
  Require(chosen != nullptr, "the first argument names a subject, such as --config");
}

}  // namespace

void Require(bool holds, std::string_view promise) {
  if (holds) return;
  fmt::print(stderr, "broken promise: {}\n", promise);
  std::abort();
}

void RequireShowable(const absl::Status& status) {
  for (const std::string_view line : Split(Message(status), '\n')) {
    Require(config::IsPrintable(line), "an error is safe on a terminal");
  }
}

}  // namespace sloprobe::fuzz

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer declares it so.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  sloprobe::fuzz::Choose(*argc > 1 ? (*argv)[1] : "");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  sloprobe::fuzz::chosen->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
