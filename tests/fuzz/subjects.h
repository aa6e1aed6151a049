#ifndef SLOPROBE_TESTS_FUZZ_SUBJECTS_H_
#define SLOPROBE_TESTS_FUZZ_SUBJECTS_H_

#include <string_view>

#include "absl/status/status.h"

// What can be fuzzed. Each function gives the input to a parser, uses the result as the program
// would, and aborts if a promise is broken. The sanitizers find the rest.

namespace sloprobe::fuzz {

void Require(bool holds, std::string_view promise);
void RequireShowable(const absl::Status& status);

void FuzzConfig(std::string_view input);
void FuzzDuration(std::string_view input);
void FuzzTarget(std::string_view input);
void FuzzCel(std::string_view input);
void FuzzPromql(std::string_view input);
void FuzzSloFile(std::string_view input);
void FuzzAnswer(std::string_view input);
void FuzzMinutes(std::string_view input);
void FuzzCsv(std::string_view input);
void FuzzGrpc(std::string_view input);
void FuzzResponse(std::string_view input);
void FuzzWatch(std::string_view input);
void FuzzFormat1(std::string_view input);
void FuzzFormat2(std::string_view input);

}  // namespace sloprobe::fuzz

#endif  // SLOPROBE_TESTS_FUZZ_SUBJECTS_H_
