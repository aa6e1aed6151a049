#include "config/cluster_terms.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "config/yaml/problems.h"

namespace sloprobe::config {
namespace {

constexpr int kMostMinReady = 100'000;
constexpr std::string_view kDnsLabelCharacters = "abcdefghijklmnopqrstuvwxyz0123456789-";

bool IsObjectName(std::string_view name) {
  return name.size() <= 253 && std::ranges::all_of(Split(name, '.'), IsDnsLabel);
}

// Takes kubectl's spellings too, since users paste from it.
std::optional<WorkloadKind> WorkloadKindCalled(std::string_view text) {
  constexpr std::array<std::string_view, 3> kShortNames = {"deploy", "sts", "ds"};
  std::string word = ToLower(text);
  if (word.ends_with(".apps")) word.resize(word.find('.'));
  for (size_t kind = 0; kind < kWorkloadKindNames.size(); ++kind) {
    const std::string name(kWorkloadKindNames[kind]);
    if (word == name || word == name + "s" || word == kShortNames[kind]) {
      return static_cast<WorkloadKind>(kind);
    }
  }
  return std::nullopt;
}

}  // namespace

std::string WorkloadKey::ToString() const {
  return fmt::format("{}/{}/{}", object.ns, kWorkloadKindNames[static_cast<size_t>(kind)],
                     object.name);
}

int MinReady::Of(int wanted) const {
  return is_percent ? static_cast<int>((int64_t{wanted} * amount + 99) / 100) : amount;
}

const std::shared_ptr<const Module>& KubeletModule() {
  static const auto kModule = std::make_shared<const Module>(Module{.name = "kubelet"});
  return kModule;
}

bool IsDnsLabel(std::string_view name) {
  return !name.empty() && name.find_first_not_of(kDnsLabelCharacters) == std::string_view::npos;
}

absl::StatusOr<WorkloadKey> ParseWorkloadKey(std::string_view text) {
  const std::vector<std::string_view> parts = Split(text, '/');
  if (parts.size() != 3 || !IsDnsLabel(parts[0]) || !IsObjectName(parts[2])) {
    return Invalid("{} is not NAMESPACE/KIND/NAME, such as kube-system/deployment/karpenter",
                   Quote(text));
  }
  const std::optional<WorkloadKind> kind = WorkloadKindCalled(parts[1]);
  if (!kind) {
    return Invalid("{} is not a kind of workload; {}", Quote(parts[1]),
                   yaml::Suggest(parts[1], kWorkloadKindNames));
  }
  return WorkloadKey{*kind, {std::string(parts[0]), std::string(parts[2])}};
}

absl::StatusOr<ObjectKey> ParseLeaseKey(std::string_view text, std::string_view usual_namespace) {
  const std::vector<std::string_view> parts = Split(text, '/');
  if (parts.size() > 2 || !IsObjectName(parts.back()) ||
      (parts.size() == 2 && !IsDnsLabel(parts.front()))) {
    return Invalid("{} is not the NAME or NAMESPACE/NAME of a Lease", Quote(text));
  }
  const std::string_view ns = parts.size() == 2 ? parts.front() : usual_namespace;
  if (ns.empty()) {
    return Invalid("the url names no namespace, so write the Lease as NAMESPACE/{}", text);
  }
  return ObjectKey{std::string(ns), std::string(parts.back())};
}

absl::StatusOr<MinReady> ParseMinReady(std::string_view text) {
  const bool is_percent = text.ends_with('%');
  const std::optional<int64_t> amount =
      ParseInteger(Trim(text.substr(0, text.size() - (is_percent ? 1 : 0))));
  if (!amount || *amount < 1 || *amount > (is_percent ? 100 : kMostMinReady)) {
    return Invalid("{} is neither a number of pods, such as 2, nor a share, such as 50%",
                   Quote(text));
  }
  return MinReady{static_cast<int>(*amount), is_percent};
}

}  // namespace sloprobe::config
