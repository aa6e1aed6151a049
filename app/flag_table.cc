#include "app/flag_table.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "base/text.h"
#include "base/url.h"
#include "monitor/shard.h"

namespace sloprobe::app {
namespace {

using enum Command;
using Text = const std::string&;

constexpr std::array<CommandSpec, 9> kCommands = {{
    {kServe, "", "[flags]", "Probe targets on a schedule, and serve their SLOs and /probe",
     "--target https://example.com/healthz --objective 99.9"},
    {kCheck, "check", "TARGET [flags]", "Probe a URL or a target's name once, and explain it",
     "https://example.com/healthz"},
    {kReport, "report", "[flags]", "Report on each SLO for a month or any span",
     "--month 2026-11 --timezone Europe/Berlin --format markdown"},
    {kImport, "import", "(--csv FILE | --prometheus URL | --store DIR) [flags]",
     "Load past probe results into the store", "--prometheus http://localhost:9090"},
    {kRules, "rules", "[flags]", "Print the alerting rules for Prometheus", "--format operator"},
    {kDiscover, "discover", "[flags]",
     "List what a Kubernetes cluster has to track, and probe each once", "--namespace kube-system"},
    {kGate, "gate", "NAME... [flags]",
     "Tell a pipeline by exit code: 0 go ahead, 1 stop, 3 cannot tell",
     "checkout --min-budget 10% --server http://sloprobe:9115"},
    {kMaintenance, "maintenance", "(add NAME... | end ID | cancel ID | list) [flags]",
     "Declare, end or list maintenance windows",
     "add checkout --for 10m --reason deploy --server http://sloprobe:9115"},
    {kSuggest, "suggest", "NAME [flags]",
     "Find the objective that a target's history could have held", "checkout"},
}};

constexpr std::string_view kLevelChoices = "debug|info|warn|error";

absl::Status Assign(std::string& field, Text text) {
  field = text;
  return absl::OkStatus();
}

absl::Status Assign(bool& field, Text text) {
  const std::string word = ToLower(Trim(text));
  field = word == "true" || word == "1" || word == "yes" || word == "on";
  if (field || word == "false" || word == "0" || word == "no" || word == "off") {
    return absl::OkStatus();
  }
  return Invalid("{} is neither true nor false", Quote(text));
}

absl::Status Assign(std::vector<std::string>& field, Text text) {
  if (Trim(text).empty()) return Invalid("the value is empty");
  field.push_back(text);
  return absl::OkStatus();
}

template <typename Integer>
absl::Status AssignWithin(Integer& field, Text text, int64_t least, int64_t most) {
  const std::optional<int64_t> number = ParseInteger(Trim(text));
  if (!number || *number < least || *number > most) {
    return Invalid("{} is not a whole number from {} to {}", Quote(text), least, most);
  }
  field = static_cast<Integer>(*number);
  return absl::OkStatus();
}

// blackbox_exporter counts some spans in bare seconds.
absl::StatusOr<Duration> ParseSecondsOrDuration(Text text) {
  return ParseDuration(ParseNumber(Trim(text)) ? std::string(Trim(text)) + "s" : text);
}

template <typename Span>
absl::Status AssignAtLeast(Span& field, const absl::StatusOr<Duration>& span, Duration least) {
  if (!span.ok()) return span.status();
  if (*span < least) return Invalid("it must be at least {}", FormatDuration(least));
  field = std::chrono::duration_cast<Span>(*span);
  return absl::OkStatus();
}

// A bare number is a percentage too, but one such as 0.2 is more likely meant as a ratio.
absl::Status AssignPercentage(double& field, Text text, double least) {
  const std::string_view typed = Trim(text);
  const bool has_sign = typed.ends_with('%');
  const std::optional<double> number =
      ParseNumber(Trim(typed.substr(0, typed.size() - (has_sign ? 1 : 0))));
  if (!number || *number < least || *number > 100)
    return Invalid("{} is not a percentage up to 100, such as 20%", Quote(text));
  if (!has_sign && *number > 0 && *number <= 1)
    return Invalid("{0} could mean {0}% or {1:g}%; write the percent sign", *number, 100 * *number);
  field = *number / 100;
  return absl::OkStatus();
}

absl::Status AssignLevel(LogLevel& field, Text text) {
  const std::vector<std::string_view> names = Split(kLevelChoices, '|');
  field = static_cast<LogLevel>(std::ranges::find(names, text) - names.begin());
  return absl::OkStatus();
}

absl::Status AssignLinkBase(std::string& field, Text text) {
  std::string_view address = Trim(text);
  while (address.ends_with('/')) address.remove_suffix(1);
  field = address;
  if (address.empty()) return absl::OkStatus();
  const absl::StatusOr<Url> url = Url::Parse(address);
  const std::string scheme = SchemeOf(address);
  if (!url.ok() || (scheme != "http" && scheme != "https") || url->credentials ||
      address.find_first_of("?#") != std::string_view::npos) {
    return Invalid("it must be such as https://grafana.example.com, with no password or query");
  }
  return absl::OkStatus();
}

// A flag whose value needs no check beyond its type's and its choices.
template <typename Group, typename Field>
FlagSpec Plain(FlagSpec spec, Group Flags::* group, Field Group::* field) {
  spec.set = [=](Flags& flags, Text text) { return Assign(flags.*group.*field, text); };
  if constexpr (std::is_same_v<Field, std::vector<std::string>>) {
    spec.clear = [=](Flags& flags) { (flags.*group.*field).clear(); };
  }
  return spec;
}

FlagSpec WithoutVariable(FlagSpec spec) {
  spec.reads_environment = false;
  return spec;
}

// clang-format off
std::vector<FlagSpec> MakeFlagTable() {
  const std::vector<Command> configured = {kServe, kCheck, kReport, kImport, kGate, kSuggest};
  const std::vector<Command> with_config = {kServe, kCheck, kReport, kImport, kDiscover, kGate,
                                            kMaintenance, kSuggest};
  const std::vector<Command> stored = {kServe, kReport, kImport, kGate, kMaintenance, kSuggest};
  const std::vector<Command> sharded = {kServe, kReport, kImport};
  const std::vector<Command> remote = {kReport, kCheck, kGate, kMaintenance, kSuggest};
  const std::vector<Command> all = {kServe, kCheck, kReport, kImport, kRules, kDiscover, kGate,
                                    kMaintenance, kSuggest};
  return {
    Plain({"module", "NAME", {kCheck}, "The module to probe with",
           "the target's own, else http_2xx"}, &Flags::check, &CheckFlags::module),
    Plain({"format", "text|json", {kCheck}, "The form of the result", "text"},
          &Flags::check, &CheckFlags::format),

    Plain({"format", "prometheus|operator", {kRules}, "A rule file, or a PrometheusRule resource",
           "prometheus"}, &Flags::rules, &RulesFlags::format),

    Plain({"namespace", "NAME", {kDiscover}, "Look only in this namespace", "all"},
          &Flags::discover, &DiscoverFlags::namespaces),
    Plain({"format", "table|yaml", {kDiscover}, "A list to read, or targets to paste", "table"},
          &Flags::discover, &DiscoverFlags::format),

    Plain({"month", "YYYY-MM", {kReport}, "The month to report on; \"last\" is the one before this",
           "this month so far"}, &Flags::span, &SpanFlags::month),
    Plain({"window", "", {kReport}, "Report on each SLO's own window, as the status page does"},
          &Flags::span, &SpanFlags::window),
    // SLOPROBE_LABEL is the label that an import reads.
    WithoutVariable(Plain({"label", "NAME=VALUE", {kReport}, "Report only on targets with this label", "all"},
                          &Flags::selection, &SelectionFlags::labels)),
    Plain({"group-by", "LABEL", {kReport}, "Give each value of this label a section"},
          &Flags::report, &ReportFlags::group_by),
    Plain({"format", "table|markdown|html|csv|json", {kReport}, "The form of the report", "table"},
          &Flags::report, &ReportFlags::format),
    // SLOPROBE_TARGET defines the server's targets, and must not hide the rest from a report.
    WithoutVariable(Plain({"target", "NAME", {kReport}, "Report only on this target", "all"},
                          &Flags::selection, &SelectionFlags::names)),

    // SLOPROBE_STORE is the store that an import reads.
    WithoutVariable(Plain({"store", "DIR", {kReport}, "A store to report on; several are merged",
                           "--storage.path"}, &Flags::report, &ReportFlags::stores)),
    Plain({"quorum", "any|majority|all", {kReport},
           "How many replicas must have seen a moment as bad", "any"},
          &Flags::report, &ReportFlags::quorum),

    WithoutVariable(Plain({"label", "NAME=VALUE", {kGate}, "Also judge the targets with this label"},
                          &Flags::selection, &SelectionFlags::labels)),
    {"min-budget", "PERCENT", {kGate}, "Stop if an SLO has less of its error budget left", "20%",
     [](Flags& flags, Text text) { return AssignPercentage(flags.gate.min_budget, text, -1e9); }},
    {"min-coverage", "PERCENT", {kGate}, "It cannot tell if less of an SLO's window is known", "50%",
     [](Flags& flags, Text text) { return AssignPercentage(flags.gate.min_coverage, text, 0); }},
    Plain({"format", "text|json", {kGate}, "The form of the answer", "text"},
          &Flags::gate, &GateFlags::format),

    WithoutVariable(Plain({"label", "NAME=VALUE", {kMaintenance},
                           "The window is for the targets with this label"},
                          &Flags::selection, &SelectionFlags::labels)),
    Plain({"for", "DURATION", {kMaintenance}, "How long the window lasts"},
          &Flags::maintenance, &MaintenanceFlags::length),
    // SLOPROBE_FROM is for reports, and must not backdate a window.
    WithoutVariable(Plain({"from", "TIME", {kMaintenance},
                           "Its start: a time with its zone, or a span before now such as 20m", "now"},
                          &Flags::span, &SpanFlags::from)),
    WithoutVariable(Plain({"to", "TIME", {kMaintenance}, "Its end, with its zone, in place of a length"},
                          &Flags::span, &SpanFlags::to)),
    Plain({"reason", "TEXT", {kMaintenance}, "Why, as reports will show it"},
          &Flags::maintenance, &MaintenanceFlags::reason),
    WithoutVariable(Plain({"id", "ID", {kMaintenance}, "The new window's ID, so that a repeat is harmless",
                           "a random one"}, &Flags::maintenance, &MaintenanceFlags::id)),
    Plain({"author", "NAME", {kMaintenance}, "Who does this, for the record"},
          &Flags::maintenance, &MaintenanceFlags::author),
    Plain({"format", "table|json", {kMaintenance}, "The form of the list", "table"},
          &Flags::maintenance, &MaintenanceFlags::format),

    Plain({"format", "text|json", {kSuggest}, "The form of the answer", "text"},
          &Flags::suggest, &SuggestFlags::format),

    Plain({"server", "URL", remote, "Ask this running sloprobe and its peers; a report takes several"},
          &Flags::server, &ServerFlags::urls),
    Plain({"server.username", "NAME", remote, "The user for basic authentication"},
          &Flags::server, &ServerFlags::username),
    Plain({"server.password-file", "FILE", remote, "A file with that user's password"},
          &Flags::server, &ServerFlags::password_file),
    Plain({"server.bearer-token-file", "FILE", remote, "A file with a bearer token, for a proxy in front"},
          &Flags::server, &ServerFlags::bearer_token_file),
    Plain({"server.ca-file", "FILE", remote, "The roots to verify the server with", "the system's"},
          &Flags::server, &ServerFlags::ca_file),
    Plain({"server.cert-file", "FILE", remote, "A client certificate"},
          &Flags::server, &ServerFlags::cert_file),
    Plain({"server.key-file", "FILE", remote, "That certificate's key"},
          &Flags::server, &ServerFlags::key_file),
    Plain({"server.tls-name", "NAME", remote, "The name to verify, as behind a port forward",
           "the URL's host"}, &Flags::server, &ServerFlags::tls_name),

    Plain({"csv", "FILE", {kImport},
           "Rows of time,target,success and optionally duration_seconds; - is standard input"},
          &Flags::import, &ImportFlags::csv),
    Plain({"date-order", "dmy|mdy", {kImport}, "How to read a CSV date such as 03/11/2026"},
          &Flags::import, &ImportFlags::date_order),
    Plain({"store", "DIR", {kImport}, "Another sloprobe's --storage.path, to merge"},
          &Flags::import, &ImportFlags::store),
    Plain({"prometheus", "URL", {kImport}, "A Prometheus that holds probe_success"},
          &Flags::prometheus, &PrometheusFlags::url),
    Plain({"selector", "MATCHERS", {kImport}, "The series to read, such as {job=\"blackbox\"}",
           "all"}, &Flags::prometheus, &PrometheusFlags::selector),
    Plain({"label", "NAME", {kImport}, "The label that names the target", "instance"},
          &Flags::prometheus, &PrometheusFlags::label),
    Plain({"prometheus.username", "NAME", {kImport}, "The user for basic authentication"},
          &Flags::prometheus, &PrometheusFlags::username),
    Plain({"prometheus.password-file", "FILE", {kImport}, "A file with that user's password"},
          &Flags::prometheus, &PrometheusFlags::password_file),
    Plain({"prometheus.bearer-token-file", "FILE", {kImport}, "A file with a bearer token"},
          &Flags::prometheus, &PrometheusFlags::bearer_token_file),
    Plain({"prometheus.ca-file", "FILE", {kImport}, "The roots to verify Prometheus with",
           "the system's"}, &Flags::prometheus, &PrometheusFlags::ca_file),
    Plain({"prometheus.header", "HEADER", {kImport},
           "A header to send, such as \"X-Scope-OrgID: shop\""},
          &Flags::prometheus, &PrometheusFlags::headers),
    Plain({"keep-unmatched", "", {kImport},
           "Also import the names that match no known target, as they are"},
          &Flags::import, &ImportFlags::keep_unmatched),
    Plain({"dry-run", "", {kImport}, "Say what would be imported, and change nothing"},
          &Flags::import, &ImportFlags::dry_run),
    Plain({"if-empty", "", {kImport}, "Do nothing if --storage.path holds a store already"},
          &Flags::import, &ImportFlags::if_empty),

    Plain({"from", "TIME", {kReport, kImport},
           "The start: a date, a time, or a span before now such as 7d"},
          &Flags::span, &SpanFlags::from),
    Plain({"to", "TIME", {kReport, kImport}, "The end, which is not included", "now"},
          &Flags::span, &SpanFlags::to),
    Plain({"timezone", "ZONE", {kReport}, 
           "The IANA zone of months, dates and shown times; \"slo\" is each SLO's own",
           "UTC, or slo with --window"},
          &Flags::span, &SpanFlags::timezone),
    Plain({"timezone", "ZONE", {kImport}, "The IANA zone of the times that name none"},
          &Flags::span, &SpanFlags::timezone),

    Plain({"config.file", "PATH", with_config, "A configuration file or folder",
           "sloprobe.yml, else blackbox.yml"}, &Flags::config, &ConfigFlags::files),
    Plain({"target", "URL", {kServe, kCheck, kImport}, "A target that needs no file"},
          &Flags::config, &ConfigFlags::targets),
    Plain({"objective", "PERCENT", configured, "The objective of targets that set none", "99.9"},
          &Flags::config, &ConfigFlags::objective),
    Plain({"config.check", "", {kServe}, "Validate the configuration, then exit"},
          &Flags::config, &ConfigFlags::check),
    Plain({"config.enable-auto-reload", "", {kServe}, "Reload the configuration when it changes"},
          &Flags::config, &ConfigFlags::auto_reload),
    {"config.auto-reload-interval", "SECONDS", {kServe}, "How often to look for a change", "30",
     [](Flags& flags, Text text) {
       return AssignAtLeast(flags.config.auto_reload_interval, ParseSecondsOrDuration(text),
                            Millis(100));
     }},

    {"storage.path", "DIR", stored, "The folder that holds history; empty keeps it in memory only",
     "data",
     [](Flags& flags, Text text) {
       flags.storage.path_given = true;
       return Assign(flags.storage.path, text);
     }},
    {"storage.retention", "DURATION", {kServe, kImport},
     "How long to keep history; never less than the longest SLO window", "400d",
     [](Flags& flags, Text text) {
       return AssignAtLeast(flags.storage.retention, ParseDuration(text), std::chrono::seconds(1));
     }},

    Plain({"web.listen-address", "ADDRESS", {kServe}, "Where to serve", ":9115"},
          &Flags::web, &WebFlags::listen_addresses),
    Plain({"web.health-address", "ADDRESS", {kServe}, "A second port with only the health routes"},
          &Flags::web, &WebFlags::health_address),
    Plain({"web.enable-maintenance-api", "", {kServe},
           "Let the API, the page and `sloprobe maintenance` declare and end windows"},
          &Flags::web, &WebFlags::maintenance_api),
    Plain({"web.systemd-socket", "", {kServe},
           "Serve on the sockets that systemd passes; needs --web.external-url"},
          &Flags::web, &WebFlags::systemd_socket),
    Plain({"web.config.file", "FILE", {kServe},
           "TLS and basic authentication, in the form of Prometheus's exporters"},
          &Flags::web, &WebFlags::config_file),
    Plain({"web.external-url", "URL", {kServe}, "Where users reach sloprobe, as behind a proxy",
           "this host's name and the first port"}, &Flags::web, &WebFlags::external_url),
    {"web.grafana-url", "URL", {kServe}, "Where users reach Grafana, for the links of alerts", "",
     [](Flags& flags, Text text) { return AssignLinkBase(flags.web.grafana_url, text); }},
    {"web.route-prefix", "PATH", {kServe}, "A prefix for every route", "the external URL's path",
     [](Flags& flags, Text text) {
       if (!text.empty()) flags.web.route_prefix = text;
       return absl::OkStatus();
     }},

    {"timeout-offset", "SECONDS", {kServe}, "What /probe takes off the scrape's timeout", "0.5",
     [](Flags& flags, Text text) {
       const absl::StatusOr<Duration> offset = ParseSecondsOrDuration(text);
       if (offset.ok()) flags.probe.timeout_offset = ToSeconds(*offset);
       return offset.status();
     }},
    {"history.limit", "N", {kServe}, "How many /probe results to keep for /logs", "100",
     [](Flags& flags, Text text) {
       return AssignWithin(flags.probe.history_limit, text, 0, 1'000'000);
     }},
    {"probe.threads", "N", {kServe}, "Threads that probe; 0 follows the CPU quota", "0",
     [](Flags& flags, Text text) { return AssignWithin(flags.probe.threads, text, 0, 256); }},
    {"probe.max-in-flight", "N", {kServe}, "Most probes at once; 0 follows the descriptor limit",
     "0",
     [](Flags& flags, Text text) {
       return AssignWithin(flags.probe.max_in_flight, text, 0, 1'000'000);
     }},

    {"shard.count", "N", sharded, "How many processes share the targets", "1",
     [](Flags& flags, Text text) { return AssignWithin(flags.shard.count, text, 1, monitor::kMostShards); }},
    {"shard.index", "N", sharded, "Which of them this is, from 0", "0",
     [](Flags& flags, Text text) { return AssignWithin(flags.shard.index, text, 0, monitor::kMostShards - 1); }},
    Plain({"shard.retiring", "", {kServe},
           "A shard beyond the count: it tracks nothing, and is ready once its peers have its history"},
          &Flags::shard, &ShardFlags::retiring),
    {"kubeconfig", "FILE", {kServe}, "The cluster to discover targets in",
     "the in-cluster account",
     [](Flags& flags, Text text) { return Assign(flags.kubeconfig, text); }},
    {"kubeconfig", "FILE", {kCheck, kDiscover}, "The cluster to ask",
     "the in-cluster account, else kubectl's",
     [](Flags& flags, Text text) { return Assign(flags.kubeconfig, text); }},
    {"context", "NAME", {kCheck, kDiscover}, "The kubeconfig's context to use", "its current one",
     [](Flags& flags, Text text) { return Assign(flags.context, text); }},

    {"log.level", kLevelChoices, all, "The least severe lines to log", "info",
     [](Flags& flags, Text text) { return AssignLevel(flags.log.level, text); }},
    {"log.format", "logfmt|json", all, "The form of log lines", "logfmt",
     [](Flags& flags, Text text) {
       flags.log.format = text == "json" ? LogFormat::kJson : LogFormat::kLogfmt;
       return absl::OkStatus();
     }},
    {"log.prober", kLevelChoices, {kServe}, "The same as --log.level, for the lines of /probe",
     "info", [](Flags& flags, Text text) { return AssignLevel(flags.log.prober, text); }},
  };
}
// clang-format on

}  // namespace

bool FlagSpec::AppliesTo(Command command) const {
  return std::ranges::find(commands, command) != commands.end();
}

std::string FlagSpec::Variable() const {
  std::string variable = "SLOPROBE_";
  for (const char c : name) variable += absl::ascii_isalnum(c) ? absl::ascii_toupper(c) : '_';
  return variable;
}

std::vector<std::string_view> FlagSpec::Choices() const {
  if (value.find('|') == std::string_view::npos) return {};
  return Split(value, '|');
}

std::span<const CommandSpec> AllCommands() { return kCommands; }

const CommandSpec& SpecOf(Command command) { return kCommands.at(static_cast<size_t>(command)); }

std::span<const FlagSpec> AllFlags() {
  static const std::vector<FlagSpec> kFlags = MakeFlagTable();
  return kFlags;
}

}  // namespace sloprobe::app
