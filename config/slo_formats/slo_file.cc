#include "config/slo_formats/slo_file.h"

#include <string_view>
#include <utility>

#include "base/text.h"
#include "config/keys/request_slo_keys.h"
#include "config/slo_formats/draft.h"
#include "config/slo_formats/openslo.h"
#include "config/slo_formats/pyrra.h"
#include "config/slo_formats/sloth.h"
#include "config/target_rules.h"
#include "config/yaml/parse.h"
#include "config/yaml/reader.h"

namespace sloprobe::config {
namespace {

// Gives each document of a file to the reader of its format.
class DocumentSorter {
 public:
  explicit DocumentSorter(slo_formats::Import& import) : import_(import) {}

  void Add(const yaml::Value& document) {
    if (document.problems().full()) return;
    if (document.node()->is_list()) {
      for (const yaml::Value& item : document.Items()) Add(item);
    } else if (document.is_map() && document["kind"]) {
      AddObject(document);
    } else if (document.is_map() && (document["version"] || document["slos"])) {
      AddSloth(document);
    } else if (!document.is_map() || !document["groups"]) {  // Prometheus's rules may lie beside.
      document.Error(
          "expected Sloth's `version: prometheus/v1`, or the `apiVersion` and `kind` of a Sloth, "
          "Pyrra or OpenSLO object");
    }
  }

  void Finish() { slo_formats::ReadOpenSloObjects(openslo_, import_); }

 private:
  void AddSloth(const yaml::Value& document) {
    if (document["version"].Word() == "prometheus/v1") {
      slo_formats::ReadSlothDocument(document, import_);
    } else {
      document["version"].Error("must be prometheus/v1");
    }
  }

  void AddObject(const yaml::Value& object) {
    const std::string_view kind = object["kind"].Word();
    const yaml::Value version = object["apiVersion"];
    const std::string_view api = version.Word();
    if (kind.ends_with("List") && object["items"] && object["items"].node()->is_list()) {
      Add(object["items"]);
    } else if (api == "openslo/v1" || api == "openslo/v1alpha") {
      openslo_.push_back(object);
    } else if (kind == "PrometheusServiceLevel" && api == "sloth.slok.dev/v1") {
      slo_formats::ReadSlothResource(object, import_);
    } else if (kind == "ServiceLevelObjective" && api == "pyrra.dev/v1alpha1") {
      slo_formats::ReadPyrraResource(object, import_);
    } else if (kind == "SLO" || kind == "PrometheusServiceLevel" ||
               kind == "ServiceLevelObjective") {
      version.Required("pyrra.dev/v1alpha1");
      slo_formats::Draft(std::string(object["metadata"]["name"].Word()), object, import_)
          .Skip(version, fmt::format("sloprobe reads no {} of {}", kind, Quote(api)));
    } else if (kind == "AlertWindows") {
      object["kind"].Warn("AlertWindows is ignored; give the windows as defaults.slo.alerts.tiers");
    } else if (api.starts_with("pyrra.dev/") || api.starts_with("sloth.slok.dev/")) {
      object["kind"].Error("{} is not PrometheusServiceLevel or ServiceLevelObjective",
                           Quote(kind));
    }
  }

  slo_formats::Import& import_;
  std::vector<yaml::Value> openslo_;
};

}  // namespace

SloFile ReadSloFile(std::string bytes, const std::string& path, const Config& config,
                    yaml::Problems& problems) {
  yaml::Arena arena;
  const yaml::Place start = {path.c_str(), 1};
  // It may be caught half written, and must not then lose its SLOs.
  if (Trim(bytes).empty()) problems.Error(start, "", "the file is empty; write [] for no SLOs");
  const std::vector<const yaml::Node*> documents =
      yaml::ParseDocuments(std::move(bytes), path, arena, problems);
  if (problems.error_count() != 0) return {};

  slo_formats::Import import = {.usual = UsualRequestSlo(config)};
  if (const absl::Status free =
          CheckLabelIsFree(import.usual.rules.labels, "request_slo", "request SLO");
      !free.ok()) {
    problems.Error(start, "defaults.labels", Message(free));
  }
  DocumentSorter sorter(import);
  for (const yaml::Node* document : documents) sorter.Add(yaml::Value(*document, problems));
  sorter.Finish();
  if (import.file.slos.empty() && import.file.skipped == 0) {
    problems.Warn(start, "", "this file holds no SLO of Sloth, Pyrra or OpenSLO");
  }
  return std::move(import.file);
}

}  // namespace sloprobe::config
