#ifndef SLOPROBE_TESTS_CONFIG_LOADING_H_
#define SLOPROBE_TESTS_CONFIG_LOADING_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/status.h"
#include "config/load.h"

namespace sloprobe::config {

// Throws, and so fails the test, if the configuration is refused.
inline std::shared_ptr<const Config> Accepted(
    const absl::StatusOr<std::shared_ptr<const Config>>& config) {
  if (!config.ok()) throw std::runtime_error(std::string(Message(config.status())));
  return *config;
}

inline std::shared_ptr<const Config> Loaded(std::string_view text) {
  return Accepted(LoadText(text));
}

inline std::string ErrorsOf(std::string_view text) {
  return std::string(Message(LoadText(text).status()));
}

struct Refusal {
  std::string_view text;
  std::string_view cause;
};

// Each text, between `before` and `after`, must give exactly one error.
inline void ExpectRefusals(std::string_view before, std::string_view after,
                           std::initializer_list<Refusal> refusals) {
  for (const Refusal& refusal : refusals) {
    EXPECT_THAT(ErrorsOf(std::string(before).append(refusal.text).append(after)),
                testing::AllOf(testing::StartsWith("sloprobe.yml:"),
                               testing::HasSubstr(std::string(refusal.cause)),
                               testing::Not(testing::HasSubstr("\n"))))
        << refusal.text;
  }
}

// A folder that is removed with its files.
class ScratchFolder {
 public:
  ScratchFolder() : path_(testing::TempDir() + "config-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }

  // Returns the file's path.
  std::string Write(const std::string& name, std::string_view text) const {
    std::string file = path_ + "/" + name;
    std::ofstream(file) << text;
    return file;
  }

 private:
  std::string path_;
};

}  // namespace sloprobe::config

#endif  // SLOPROBE_TESTS_CONFIG_LOADING_H_
