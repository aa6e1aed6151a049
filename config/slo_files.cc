#include "config/slo_files.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/status.h"
#include "config/taken_names.h"

namespace sloprobe::config {

SloFiles::SloFiles(std::shared_ptr<const Config> config, const SloFiles* previous)
    : config_(std::move(config)),
      files_(config_->slo_files, previous != nullptr ? &previous->files_ : nullptr),
      slos_(config_->request_slos) {}

SloFiles::Update SloFiles::Refresh() {
  Update update =
      files_.Refresh([this](std::string bytes, const std::string& path, yaml::Problems& problems) {
        return ReadSloFile(std::move(bytes), path, *config_, problems);
      });
  if (update.changed) Collect(update);
  return update;
}

void SloFiles::Collect(Update& update) {
  TakenNames names(*config_);
  slos_ = config_->request_slos;
  skipped_ = 0;
  for (auto& [path, file] : files_.files()) {
    file.clashes = false;
    skipped_ += file.content.skipped;
    for (const auto& [slo, place] : file.content.slos) {
      const absl::Status taken = names.Take(*slo, place);
      if (taken.ok()) {
        slos_.push_back(slo);
        continue;
      }
      ++skipped_;
      file.clashes = true;
      update.errors.push_back(fmt::format("{}: {}; this SLO is left out", place, Message(taken)));
    }
  }
  std::ranges::sort(slos_, {}, &RequestSlo::name);
}

}  // namespace sloprobe::config
