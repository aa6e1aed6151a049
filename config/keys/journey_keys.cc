#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "base/text.h"
#include "base/url.h"
#include "config/address.h"
#include "config/keys/client_keys.h"
#include "config/keys/probe_keys.h"
#include "config/module_files.h"
#include "config/template.h"

namespace sloprobe::config {
namespace {

constexpr size_t kMostSteps = 50;
constexpr size_t kMostCapturesOfAStep = 20;
constexpr size_t kLongestJourneyName = 100;
constexpr std::string_view kTakesNoVariable =
    "takes no variable; those go in the url, headers other than Host, credentials, the body and "
    "the patterns of checks";

// The keys of an `http` block whose text is a template, each after the key that holds it, if any.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kTemplateKeys = {{
    {"", "body"},
    {"", "bearer_token"},
    {"", "fail_if_body_matches_regexp"},
    {"", "fail_if_body_not_matches_regexp"},
    {"authorization", "credentials"},
    {"basic_auth", "password"},
    {"basic_auth", "username"},
    {"fail_if_header_matches", "regexp"},
    {"fail_if_header_not_matches", "regexp"},
}};

// `path` has the keys that lead from an `http` block to some text.
bool TakesVariables(std::span<const std::string_view> path) {
  if (path.size() >= 2 && (path[0] == "headers" || path[0] == "http_headers")) {
    return !EqualsIgnoreCase(path[1], "Host") && (path.size() == 2 || path[2] != "files");
  }
  return std::ranges::count(kTemplateKeys, std::pair(path.size() > 1 ? path[0] : "", path.back())) >
         0;
}

// In a pattern a value becomes a group, which is none inside [...] or \Q...\E.
bool MisplacesAGroup(std::span<const TemplatePiece> pattern) {
  const auto groups_with = [pattern](std::string_view value) {
    std::string filled;
    for (const auto& [text, is_variable] : pattern) filled += is_variable ? value : text;
    return RE2(filled, RE2::Quiet).NumberOfCapturingGroups();
  };
  return groups_with("(a)") - groups_with("(?:a)") !=
         std::ranges::count_if(pattern, &TemplatePiece::is_variable);
}

void CheckVariableName(const yaml::Value& entry) {
  if (entry.key() == JourneyProbe::kUuid) entry.Error("is built in; choose another name");
  if (!IsVariableName(entry.key())) entry.Error("is not a name; use letters, digits, _, - and .");
  if (entry.key().size() > kLongestJourneyName)
    entry.Error("is longer than {} bytes", kLongestJourneyName);
}

InlineOrFile ReadVariable(const yaml::Value& entry) {
  CheckVariableName(entry);
  if (entry.is_map()) {
    yaml::Fields fields(entry);
    return {.file = fields["file"].RequiredWord("/run/secrets/password")};
  }
  if (!entry) entry.Error(R"(needs a value, or {{file: PATH}}; write "" for none)");
  // Not an error, as a password may hold anything.
  if (IsTemplate(entry.Text())) entry.Warn("is sent as it is written; a value takes no variable");
  return {.value = Secret(std::string(entry.Text()))};
}

Capture ReadCapture(const yaml::Value& entry, std::string& unsupported) {
  CheckVariableName(entry);
  yaml::Fields fields(entry);
  const yaml::Value json = fields["json"];
  const yaml::Value header = fields["header"];
  const yaml::Value regexp = fields["regexp"];
  yaml::AtMostOne({json, header});
  yaml::AtMostOne({json, regexp});
  if (!json && !header && !regexp) {
    entry.Error("needs one of json, header or regexp, such as {{json: body.token}}");
  }
  for (const yaml::Value& rule : {json, regexp}) {
    if (IsTemplate(rule.Text())) rule.Error("{}", kTakesNoVariable);
  }
  if (regexp && regexp.Text().empty()) regexp.Error("is empty, and so would capture nothing");
  Capture capture = {.variable = std::string(entry.key()),
                     .json = ReadCel(json, unsupported),
                     .header = header ? CheckedToken(header, header.Word()) : "",
                     .pattern = regexp ? ReadPattern(regexp) : std::nullopt};
  if (capture.pattern && capture.pattern->compiled().NumberOfCapturingGroups() > 1) {
    regexp.Error("has several groups; write (?:...) for all but the one to capture");
  }
  return capture;
}

// A value must not choose where a request goes. One that is a whole URL is checked when it is
// known.
void CheckStepUrl(const yaml::Value& url, std::span<const TemplatePiece> pieces) {
  if (pieces.empty() || pieces.front().is_variable) return;
  const std::string_view start = pieces.front().text;
  const std::string written =
      start.starts_with("//") ? fmt::format("http:{}", start) : std::string(start);
  const AddressParts parts = SplitAddress(written);
  if (parts.scheme.empty()) {
    if (!IsPrintable(url.Word())) url.Error("holds a control character");
    if (start.find(':') < start.find_first_of("/?#")) {
      url.Error("is neither a path nor a whole URL; begin it with / or with https://");
    }
  } else if (start.starts_with("//") && !parts.credentials.empty()) {
    // Masking finds credentials only after a scheme.
    url.Error("has credentials, and so needs http:// or https://");
  } else if (pieces.size() > 1 && parts.rest.empty()) {
    url.Error("has a variable in its host; write the host out, with a / after it");
  } else {
    url.Check(CheckUrl(written, {"https", "http"}));
  }
}

// Reads the steps in order, and so knows which variables each may use.
class StepReader {
 public:
  StepReader(const JourneyProbe& journey, const yaml::Value& shared, bool http3_available,
             yaml::Arena& arena, std::string& unsupported)
      : shared_(shared),
        http3_available_(http3_available),
        arena_(arena),
        unsupported_(unsupported) {
    for (const auto& [name, value] : journey.variables) defined_.insert(name);
  }

  JourneyStep Read(const yaml::Value& item) {
    yaml::Fields fields(item);
    JourneyStep step = {.name = ReadName(fields["name"]), .always = fields["always"].Bool()};
    const yaml::Value url = fields["url"];
    step.url = Secret(std::string(url.Word()));
    CheckStepUrl(url, NoteVariables(url, url.Word(), step));
    ReadModule(fields["http"], step);
    for (const yaml::Value& entry : fields["capture"].Entries()) {
      step.captures.push_back(ReadCapture(entry, unsupported_));
      defined_.emplace(entry.key());
    }
    if (step.captures.size() > kMostCapturesOfAStep) {
      fields["capture"].Error("holds more than {}", kMostCapturesOfAStep);
    }
    return step;
  }

 private:
  std::string ReadName(const yaml::Value& value) {
    const std::string_view name = value.Required("login").Word();
    if (name.size() > kLongestJourneyName || !IsPrintable(name)) {
      value.Error("must be one line of at most {} bytes", kLongestJourneyName);
    } else if (const auto [first, is_new] = places_.emplace(name, value.place());
               !is_new && !name.empty()) {
      value.Error("{} is also the name of the step at {}; give one another name", Quote(name),
                  first->second.ToString());
    }
    return std::string(name);
  }

  void ReadModule(const yaml::Value& own, JourneyStep& step) {
    const yaml::Node* node = shared_ ? shared_.node() : arena_.Map(own.place(), {});
    if (!own.Entries().empty()) node = arena_.Overlay(*node, *own.node());
    const yaml::Value block(*node, own.problems());
    const auto module = std::make_shared<Module>();
    module->probe = ReadHttpProbe(block, http3_available_, unsupported_);
    module->files = FilesOf(*module);
    step.module = module;
    std::vector<std::string_view> path;
    if (block.is_map()) FindTemplates(block, path, step);
  }

  void FindTemplates(const yaml::Value& value, std::vector<std::string_view>& path,
                     JourneyStep& step) {
    if (value.is_map()) {
      for (const yaml::Value& entry : value.Entries()) {
        path.push_back(entry.key());
        FindTemplates(entry, path, step);
        path.pop_back();
      }
    } else if (value && value.node()->is_list()) {
      for (const yaml::Value& item : value.Items()) FindTemplates(item, path, step);
    } else if (IsTemplate(value.Text())) {
      if (!TakesVariables(path)) value.Error("{}", kTakesNoVariable);
      step.module_has_templates = true;
      const std::vector<TemplatePiece> pieces = NoteVariables(value, value.Text(), step);
      if (path.front().starts_with("fail_if_") && TakesVariables(path) && MisplacesAGroup(pieces))
        value.Error("has a variable where no group can stand, such as inside [...]");
    }
  }

  std::vector<TemplatePiece> NoteVariables(const yaml::Value& place, std::string_view text,
                                           JourneyStep& step) {
    absl::StatusOr<std::vector<TemplatePiece>> pieces = ParseTemplate(text);
    if (!place.Check(pieces.status())) return {};
    for (const auto& [name, is_variable] : *pieces) {
      if (!is_variable) continue;
      step.variables.emplace_back(name);
      if (defined_.contains(name)) continue;
      const std::vector<std::string_view> known(defined_.begin(), defined_.end());
      place.Error("${{{}}} is not in `variables`, and no step before {} captures it; {}", name,
                  Quote(step.name), yaml::Suggest(name, known));
    }
    return *std::move(pieces);
  }

  const yaml::Value shared_;
  const bool http3_available_;
  yaml::Arena& arena_;
  std::string& unsupported_;
  std::set<std::string, std::less<>> defined_ = {std::string(JourneyProbe::kUuid)};
  std::map<std::string_view, yaml::Place> places_;  // Of the steps, by name.
};

}  // namespace

JourneyProbe ReadJourneyProbe(const yaml::Value& block, const yaml::Value& shared,
                              bool http3_available, yaml::Arena& arena, std::string& unsupported) {
  yaml::Fields fields(block);
  JourneyProbe journey;
  for (const yaml::Value& entry : fields["variables"].Entries()) {
    journey.variables.emplace(entry.key(), ReadVariable(entry));
  }
  const yaml::Value steps = fields["steps"];
  const std::vector<yaml::Value> items = steps.Items();
  if (items.size() > kMostSteps) {
    steps.Error("holds more than {}", kMostSteps);
    return journey;
  }
  StepReader reader(journey, shared, http3_available, arena, unsupported);
  journey.steps.reserve(items.size());
  for (const yaml::Value& item : items) journey.steps.push_back(reader.Read(item));
  if (std::ranges::all_of(journey.steps, &JourneyStep::always)) {
    steps.Error("needs a step that is not clean-up, such as [{{name: home, url: /}}]");
  } else {
    journey.address = std::get<HttpProbe>(journey.steps.front().module->probe).address;
  }
  return journey;
}

}  // namespace sloprobe::config
