#include "config/slo_formats/sloth.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"

namespace sloprobe::config::slo_formats {
namespace {

// The two formats differ only in how they spell these.
struct SlothKeys {
  std::string_view slo_plugins;
  std::string_view error_query;
  std::string_view total_query;
  std::string_view error_ratio_query;
  std::string_view page_alert;
  std::string_view ticket_alert;
};

constexpr SlothKeys kDocumentKeys = {"slo_plugins",       "error_query", "total_query",
                                     "error_ratio_query", "page_alert",  "ticket_alert"};
constexpr SlothKeys kResourceKeys = {"sloPlugins",      "errorQuery", "totalQuery",
                                     "errorRatioQuery", "pageAlert",  "ticketAlert"};

// Returns whether the chain says that the queries are MetricsQL.
bool PassOverPlugins(const yaml::Value& plugins, Import& import) {
  std::vector<std::string> ids;
  bool metricsql = false;
  for (const yaml::Value& plugin : plugins["chain"].Items()) {
    const std::string_view id = plugin["id"].Word();
    metricsql = metricsql || id.find("validate_victoria_metrics") != std::string_view::npos;
    if (std::ranges::count(ids, Quote(id)) == 0) ids.push_back(Quote(id));
  }
  if (!ids.empty()) {
    import.WarnOnce(plugins, fmt::format("this chain is ignored, as sloprobe writes no rules: {}",
                                         fmt::join(ids, ", ")));
  }
  return metricsql;
}

std::optional<Query> ReadSlothQuery(const yaml::Value& value, bool metricsql) {
  if (metricsql && !value.Word().empty() && !Query::Parse(value.Word(), kEstimateWindow).ok()) {
    value.Warn("this is not PromQL, and is sent as it is; only VictoriaMetrics may run it");
    // Nothing is known of its labels or its unit.
    return Query{.text = WithWindow(value.Word(), kEstimateWindow)};
  }
  return ReadQuery(value);
}

void ReadSlothSli(const yaml::Value& sli, const SlothKeys& keys, bool metricsql, Draft& draft) {
  const yaml::Value events = sli["events"];
  yaml::AtMostOne({events, sli["raw"], sli["plugin"]});
  if (events) {
    const std::optional<Query> bad = ReadSlothQuery(events[keys.error_query], metricsql);
    const std::optional<Query> total = ReadSlothQuery(events[keys.total_query], metricsql);
    if (bad && total) draft.SetMeasure(MeasureEvents(*bad, *total, /*part_is_good=*/false));
  } else if (sli["raw"]) {
    const auto ratio = ReadSlothQuery(sli["raw"][keys.error_ratio_query], metricsql);
    if (ratio) draft.SetMeasure(MeasureRatio(*ratio, /*ratio_is_good=*/false));
  } else if (const yaml::Value plugin = sli["plugin"]) {
    draft.Skip(plugin, fmt::format("the SLI plugin {} cannot run here; write its queries as events",
                                   Quote(plugin["id"].Word())));
  } else {
    sli.Error("needs events, raw or plugin");
  }
}

void ReadSlothAlert(const yaml::Value& alert, slo::Severity severity, Draft& draft,
                    Import& import) {
  if (alert["disable"].Bool()) {
    draft.DropAlerts(severity);
    return;
  }
  draft.ReadRunbook(alert["annotations"]);
  if (!alert["labels"].Entries().empty()) {
    import.WarnOnce(alert["labels"],
                    "labels for only pages or only tickets are dropped; route by severity, which "
                    "is page or ticket");
  }
}

void ReadSlothSpec(const yaml::Value& spec, const SlothKeys& keys, Import& import) {
  const std::string service = spec["service"].RequiredWord("cart");
  const bool all_metricsql = PassOverPlugins(spec[keys.slo_plugins], import);
  const std::vector<yaml::Value> items = spec["slos"].Items();
  if (items.empty()) spec["slos"].Error("needs at least one SLO");
  for (const yaml::Value& item : items) {
    if (item.problems().full()) return;
    Draft draft(service + "-" + item["name"].RequiredWord("availability"), item, import);
    const bool metricsql = PassOverPlugins(item["plugins"], import) || all_metricsql;
    ReadSlothSli(item["sli"], keys, metricsql, draft);
    draft.ReadPercentage(item["objective"]);
    if (draft.skipped()) continue;
    draft.SetWindow({.length = std::chrono::days(30)});

    const yaml::Value alerting = item["alerting"];
    for (const yaml::Value& owner : {spec, item, alerting}) draft.ReadLabels(owner["labels"]);
    draft.NameService(spec["service"]);
    draft.ReadRunbook(alerting["annotations"]);
    ReadSlothAlert(alerting[keys.ticket_alert], slo::Severity::kTicket, draft, import);
    ReadSlothAlert(alerting[keys.page_alert], slo::Severity::kPage, draft, import);
    std::move(draft).Finish();
  }
}

}  // namespace

void ReadSlothDocument(const yaml::Value& document, Import& import) {
  ReadSlothSpec(document, kDocumentKeys, import);
}

void ReadSlothResource(const yaml::Value& resource, Import& import) {
  ReadSlothSpec(resource["spec"], kResourceKeys, import);
}

}  // namespace sloprobe::config::slo_formats
