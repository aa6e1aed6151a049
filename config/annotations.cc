#include "config/annotations.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "base/label_filter.h"
#include "base/status.h"
#include "base/text.h"
#include "config/keys/target_keys.h"
#include "config/target_rules.h"
#include "config/yaml/parse.h"

namespace sloprobe::config {
namespace {

constexpr std::string_view kLabelAnnotation = "label.";

constexpr std::array<std::string_view, 11> kCommonAnnotations = {
    "probe",   "interval",  "objective",         "latency",    "slo",       "lease",
    "runbook", "endpoints", "maintenance-until", "depends-on", "label.NAME"};

// Annotations that are one key of a target, and the path to that key.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kAnnotationKeys = {{
    {"interval", "interval"},
    {"endpoints", "endpoints"},
    {"runbook", "runbook"},
    {"lease", "lease"},
    {"min-ready", "min_ready"},
    {"objective", "slo/objective"},
    {"latency", "slo/latency/threshold"},
}};

// Writes annotations as the map that a file would have for the target. Each stands for a file, so
// that an error names it.
class AnnotationMap {
 public:
  AnnotationMap(const Annotations& annotations, yaml::Problems& problems) {
    if (const std::string slo = AnnotationValue(annotations, "slo"); !slo.empty()) {
      const yaml::Node* block = &yaml::Parse(slo, PlaceOf("slo").file, arena_, problems);
      if (block->is_map()) {
        Put({"slo"}, *block);
      } else if (problems.error_count() == 0) {
        problems.Error(PlaceOf("slo"), "", "expected keys, such as {objective: 99.9}");
      }
    }
    PutParents(annotations, problems);
    for (const auto& [name, path] : kAnnotationKeys) {
      const std::string value = AnnotationValue(annotations, name);
      if (!value.empty()) Put(Split(path, '/'), *arena_.Scalar(PlaceOf(name), value));
    }
    for (const auto& [name, value] : annotations) {
      if (!name.starts_with(kLabelAnnotation)) continue;
      labels_.push_back({arena_.Scalar(PlaceOf(name), name.substr(kLabelAnnotation.size())),
                         arena_.Scalar(PlaceOf(name), value)});
    }
    Put({"labels"}, *arena_.Map({}, labels_));
  }

  const yaml::Node& root() const { return *root_; }

 private:
  yaml::Place PlaceOf(std::string_view name) {
    return {arena_.FileName(fmt::format("{}{}", kAnnotationPrefix, name)), 0};
  }

  // Names with commas between them, or else the key as a file has it.
  void PutParents(const Annotations& annotations, yaml::Problems& problems) {
    const std::string text = AnnotationValue(annotations, "depends-on");
    if (text.empty()) return;
    const yaml::Place place = PlaceOf("depends-on");
    const bool is_yaml = text.find_first_of("[{") == 0 || text.starts_with("- ") ||
                         text.find(": ") != std::string::npos ||
                         text.find(":\n") != std::string::npos;
    if (is_yaml) {
      Put({"depends_on"}, yaml::Parse(text, place.file, arena_, problems));
      return;
    }
    std::vector<const yaml::Node*> names;
    for (const std::string_view line : Split(text, '\n')) {
      for (const std::string_view name : Split(line, ',')) {
        if (!Trim(name).empty()) names.push_back(arena_.Scalar(place, name));
      }
    }
    Put({"depends_on"}, *arena_.List(place, names));
  }

  void Put(const std::vector<std::string_view>& path, const yaml::Node& value) {
    const yaml::Node* node = &value;
    for (size_t depth = path.size(); depth-- > 0;) node = arena_.MapOfOne(path[depth], *node);
    root_ = arena_.Overlay(*root_, *node);
  }

  yaml::Arena arena_;
  const yaml::Node* root_ = arena_.Map({}, {});
  std::vector<yaml::Entry> labels_;
};

// An annotation that is one key need not be followed by that key's name.
std::string InOneLine(const absl::Status& errors) {
  std::vector<std::pair<std::string, std::string>> replacements = {
      {"\n", "; "}, {"depends-on: depends_on: ", "depends-on: "}};
  for (const auto& [name, path] : kAnnotationKeys) {
    const std::string place = fmt::format("{}{}: ", kAnnotationPrefix, name);
    replacements.emplace_back(fmt::format("{}{}: ", place, Split(path, '/').back()), place);
  }
  return absl::StrReplaceAll(errors.message(), replacements);
}

absl::Status ApplyAnnotations(const Annotations& annotations, std::string_view ns,
                              TargetPlan& plan) {
  yaml::Problems problems;
  const AnnotationMap map(annotations, problems);
  {
    yaml::Fields fields(yaml::Value(map.root(), problems));
    ReadSharedKeys(fields, plan);
    ReadClusterKeys(fields, ns, plan.cluster);
  }
  if (const std::string until = AnnotationValue(annotations, "maintenance-until"); !until.empty()) {
    const absl::StatusOr<WallTime> time = ParseTime(until);
    if (time.ok()) plan.cluster.maintenance_until = *time;
    if (!time.ok()) problems.Error({"sloprobe.io/maintenance-until"}, "", Message(time.status()));
  }
  if (problems.error_count() == 0) return absl::OkStatus();
  return Invalid("{}", InOneLine(problems.status()));
}

}  // namespace

std::string AnnotationValue(const Annotations& annotations, std::string_view name) {
  return std::string(ValueOf(annotations, name));
}

absl::Status CheckAnnotationNames(const Annotations& annotations,
                                  std::initializer_list<std::string_view> own) {
  std::vector<std::string_view> known(own);
  known.insert(known.end(), kCommonAnnotations.begin(), kCommonAnnotations.end());
  for (const auto& [name, value] : annotations) {
    if (name.starts_with(kLabelAnnotation) || std::ranges::count(known, name) > 0) continue;
    return Invalid("{} is not an annotation of this kind of object; {}",
                   Quote(fmt::format("{}{}", kAnnotationPrefix, name)), yaml::Suggest(name, known));
  }
  const std::string probe = AnnotationValue(annotations, "probe");
  if (!probe.empty() && !EqualsIgnoreCase(probe, "true")) {
    return Invalid(R"(sloprobe.io/probe: {} is neither "true" nor "false")", Quote(probe));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Module>> ListedModule(const Config& config,
                                                           std::string_view asked) {
  const std::vector<std::string>& listed = config.kubernetes->modules;
  std::string name(asked);
  if (name.empty() && !listed.empty()) {
    const std::string& usual = config.defaults->module;
    name = std::ranges::count(listed, usual) > 0 ? usual : listed.front();
  }
  if (std::ranges::count(listed, name) == 0) {
    return Invalid("the module {} is not among kubernetes.modules ({})", Quote(name),
                   fmt::join(listed, ", "));
  }
  const std::shared_ptr<const Module>& module = config.defaults->plain_modules.at(name);
  if (absl::Status runnable = CheckRunnable(*module); !runnable.ok()) return runnable;
  if (ProberName(*module) == "unix") {
    return Invalid("the module {} probes a socket file, not a Service or a host", Quote(name));
  }
  return module;
}

absl::StatusOr<Target> MakeDiscoveredTarget(const Config& config, DiscoveredTarget found,
                                            const Annotations& annotations) {
  if (absl::Status name = CheckTargetName(found.name); !name.ok()) {
    return Invalid("the target's name {}", Message(name));
  }
  TargetPlan plan = config.defaults->plan;
  for (const auto& [name, value] : found.labels) {
    if (annotations.contains(fmt::format("{}{}", kLabelAnnotation, name))) {
      return Invalid("{}{}{}: the object sets this label already", kAnnotationPrefix,
                     kLabelAnnotation, name);
    }
    if (absl::Status set = SetLabel(plan.target.labels, name, value); !set.ok()) return set;
  }
  plan.target.source = TargetSource::kKubernetes;
  plan.target.name = std::move(found.name);
  plan.target.hostname = std::move(found.hostname);
  plan.cluster = std::move(found.cluster);
  if (found.timeout) plan.timeout = found.timeout;
  if (absl::Status read = ApplyAnnotations(annotations, found.ns, plan); !read.ok()) return read;
  if (absl::Status suit = CheckLabelsSuit(plan.target.labels, *found.module); !suit.ok())
    return suit;
  return std::move(plan).Finish(found.url, std::move(found.module));
}

}  // namespace sloprobe::config
