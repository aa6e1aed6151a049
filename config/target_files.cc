#include "config/target_files.h"

#include <span>
#include <unordered_map>
#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "config/make_target.h"
#include "config/namesakes.h"
#include "config/target_rules.h"
#include "config/yaml/parse.h"
#include "config/yaml/reader.h"

namespace sloprobe::config {
namespace {

TargetDraft ReadGroupLabels(const yaml::Value& labels, const Config& config) {
  TargetDraft draft = {.source = TargetSource::kFile};
  for (const yaml::Value& label : labels.Entries()) {
    if (label.key() == "module" || label.key() == "__param_module") {
      if (!draft.module.empty() && draft.module != label.Word()) {
        label.Error("module and __param_module differ; remove one");
      }
      draft.module = label.Word();
      if (!draft.module.empty()) {
        label.Check(CheckModuleName(draft.module, config.defaults->plain_modules));
      }
    } else if (label.key() == "__param_hostname") {
      draft.hostname = label.Word();
    } else if (IsReservedLabel(label.key())) {
      label.Warn("this label is dropped, as sloprobe or Prometheus uses its name");
    } else {
      label.Check(SetLabel(draft.labels, label.key(), label.Word()));
    }
  }
  return draft;
}

// `places` has where each target was written.
TargetList WithoutRepeats(std::vector<Target> read, std::span<const yaml::Value> places) {
  TargetList targets;
  std::unordered_map<std::string_view, int> lines;
  for (size_t i = 0; i < read.size(); ++i) {
    if (const auto first = lines.find(read[i].name); first != lines.end()) {
      places[i].Warn("{} is also on line {}, and is probed once", Quote(read[i].name),
                     first->second);
    } else {
      targets.push_back(std::make_shared<Target>(std::move(read[i])));
      lines.emplace(targets.back()->name, places[i].place().line);
    }
  }
  return targets;
}

// Empty unless the draft names a module that is loaded and cannot run.
std::string WhyUnrunnable(const TargetDraft& draft, const Config& config) {
  const auto module = config.defaults->plain_modules.find(draft.module);
  if (module == config.defaults->plain_modules.end()) return "";
  return std::string(Message(CheckRunnable(*module->second)));
}

TargetList ReadGroups(const yaml::Value& root, const Config& config,
                      std::vector<SkippedTarget>& unrunnable) {
  if (!root.node()->is_list()) {
    root.Error(R"(expected a list such as [{{"targets": ["api.svc"]}}], or [] for no targets)");
    return {};
  }
  std::vector<Target> read;
  std::vector<yaml::Value> places;
  for (const yaml::Value& group : root.Items()) {
    const size_t earlier_errors = root.problems().error_count();
    yaml::Fields fields(group);
    const std::vector<yaml::Value> urls = fields["targets"].Items();
    TargetDraft draft = ReadGroupLabels(fields["labels"], config);
    if (root.problems().error_count() != earlier_errors) continue;
    for (const yaml::Value& url : urls) {
      draft.url = url.Word();
      absl::StatusOr<Target> target = MakeTarget(config, draft);
      if (const std::string why = target.ok() ? "" : WhyUnrunnable(draft, config); !why.empty()) {
        unrunnable.push_back({RedactUrl(draft.url), why});
        url.Warn("{} is left out: {}", Quote(unrunnable.back().name), why);
      } else if (url.Check(target.status())) {
        read.push_back(*std::move(target));
        places.push_back(url);
      }
    }
  }
  TellNamesakesApart(read);
  return WithoutRepeats(std::move(read), places);
}

}  // namespace

TargetFiles::TargetFiles(std::shared_ptr<const Config> config, const TargetFiles* previous)
    : config_(std::move(config)),
      files_(config_->target_files, previous != nullptr ? &previous->files_ : nullptr) {
  // The modules may have changed.
  for (auto& [path, file] : files_.files()) file.content.unrunnable.clear();
}

TargetFiles::Update TargetFiles::Refresh() {
  Update update =
      files_.Refresh([this](std::string bytes, const std::string& path, yaml::Problems& problems) {
        yaml::Arena arena;
        const yaml::Value root(yaml::Parse(std::move(bytes), path, arena, problems), problems);
        Content content;
        if (problems.error_count() == 0)
          content.targets = ReadGroups(root, *config_, content.unrunnable);
        return content;
      });
  if (update.changed) Collect(update);
  return update;
}

void TargetFiles::Collect(Update& update) {
  struct Owner {
    const Target* target;
    std::string_view file;
  };
  std::unordered_map<std::string_view, Owner> owners;
  for (const auto& target : config_->targets)
    owners.emplace(target->name, Owner{target.get(), "the configuration"});
  targets_.clear();
  skipped_.clear();
  for (auto& [path, file] : files_.files()) {
    file.clashes = false;
    skipped_.insert(skipped_.end(), file.content.unrunnable.begin(), file.content.unrunnable.end());
    for (std::shared_ptr<const Target> target : file.content.targets) {
      const auto holder = owners.find(target->name);
      if (holder != owners.end() && !ProbeAlike(*holder->second.target, *target)) {
        const auto renamed = std::make_shared<Target>(*target);
        renamed->name = NameBeside(*holder->second.target, *target);
        target = renamed;
      }
      const auto [owner, is_new] = owners.emplace(target->name, Owner{target.get(), path});
      if (is_new) {
        targets_.push_back(target);
        continue;
      }
      skipped_.push_back(
          {target->name, fmt::format("{} repeats this name from {}", path, owner->second.file)});
      if (!std::exchange(file.clashes, true)) {
        update.errors.push_back(fmt::format("{}: targets: {} is also in {}; repeats are left out",
                                            path, Quote(target->name), owner->second.file));
      }
    }
  }
}

}  // namespace sloprobe::config
