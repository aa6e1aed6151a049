#ifndef SLOPROBE_APP_FLAGS_H_
#define SLOPROBE_APP_FLAGS_H_

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/log.h"
#include "base/time.h"

namespace sloprobe::app {

enum class Command {
  kServe,
  kCheck,
  kReport,
  kImport,
  kRules,
  kDiscover,
  kGate,
  kMaintenance,
  kSuggest
};

struct ConfigFlags {
  std::vector<std::string> files;    // --config.file. Empty: the default ones.
  std::vector<std::string> targets;  // --target
  std::string objective;
  bool check = false;
  bool auto_reload = false;
  Duration auto_reload_interval = std::chrono::seconds(30);
};

struct WebFlags {
  std::vector<std::string> listen_addresses = {":9115"};
  bool systemd_socket = false;  // If set, so is `external_url`.
  std::string config_file;
  std::string external_url;                 // Empty: the host's name and the first port.
  std::optional<std::string> route_prefix;  // Absent: the external URL's path.
  std::string grafana_url;                  // With no slash at its end. Empty: not known.
  std::string health_address;               // Empty: off.
  bool maintenance_api = false;
};

struct LogFlags {
  LogLevel level = LogLevel::kInfo;
  LogFormat format = LogFormat::kLogfmt;
  LogLevel prober = LogLevel::kInfo;
};

struct StorageFlags {
  std::string path = "data";  // Empty: memory only.
  bool path_given = false;    // By a flag or the environment.
  Millis retention = std::chrono::days(400);
};

struct ShardFlags {
  int count = 1;
  int index = 0;  // Below `count`, unless it is retiring.
  bool retiring = false;
};

struct ProbeFlags {
  int threads = 0;              // 0: by the CPU quota.
  int max_in_flight = 0;        // 0: by the descriptor limit.
  double timeout_offset = 0.5;  // In seconds.
  size_t history_limit = 100;
};

struct CheckFlags {
  std::string target;           // A URL or a target's name; never empty.
  std::string module;           // Empty: the target's own, or the default.
  std::string format = "text";  // Or "json".
};

// As typed: slo::ParseSpan reads them.
struct SpanFlags {
  std::string month;
  std::string from;
  std::string to;
  std::string timezone;
  bool window = false;
};

// Which targets a command is about.
struct SelectionFlags {
  std::vector<std::string> names;
  std::vector<std::string> labels;  // Each NAME=VALUE.
};

// A running sloprobe to ask, in place of the store and the configuration.
struct ServerFlags {
  std::vector<std::string> urls;  // Only a report takes several.
  std::string username;
  std::string password_file;
  std::string bearer_token_file;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  std::string tls_name;
};

struct GateFlags {
  double min_budget = 0.2;
  double min_coverage = 0.5;
  std::string format = "text";  // Or "json".
};

struct MaintenanceFlags {
  std::string action;  // "add", "end", "cancel" or "list".
  std::string id;
  std::string length;  // As typed.
  std::string reason;
  std::string author;
  std::string format = "table";  // Or "json".
};

struct SuggestFlags {
  std::string format = "text";  // Or "json".
};

struct ReportFlags {
  std::vector<std::string> stores;  // Empty: --storage.path.
  std::string quorum = "any";
  std::string group_by;
  std::string format = "table";
  bool objective_typed = false;  // --objective is on the command line, not in the environment.
};

struct PrometheusFlags {
  std::string url;
  std::string selector;
  std::string label = "instance";
  std::string username;
  std::string password_file;
  std::string bearer_token_file;
  std::string ca_file;
  std::vector<std::string> headers;  // Each "Name: value".
};

// Exactly one of `csv`, `store` and PrometheusFlags::url is set.
struct ImportFlags {
  std::string csv;
  std::string store;
  std::string date_order;  // Empty, "dmy" or "mdy".
  bool keep_unmatched = false;
  bool dry_run = false;
  bool if_empty = false;
};

struct RulesFlags {
  std::string format = "prometheus";  // Or "operator".
};

struct DiscoverFlags {
  std::vector<std::string> namespaces;  // Empty: all.
  std::string format = "table";         // Or "yaml".
};

// The command line and the environment, checked. app/flag_table.cc names and describes each flag.
struct Flags {
  Command command = Command::kServe;

  ConfigFlags config;
  WebFlags web;
  LogFlags log;
  StorageFlags storage;
  ShardFlags shard;
  ProbeFlags probe;
  std::string kubeconfig;  // Empty: the in-cluster account.
  std::string context;     // Empty: the kubeconfig's current one.

  CheckFlags check;
  SpanFlags span;
  SelectionFlags selection;
  ServerFlags server;
  ReportFlags report;
  GateFlags gate;
  MaintenanceFlags maintenance;
  SuggestFlags suggest;
  ImportFlags import;
  PrometheusFlags prometheus;
  RulesFlags rules;
  DiscoverFlags discover;
};

// What the command line asks for: to run a command, or only to print and exit.
struct Invocation {
  std::optional<Flags> flags;  // Absent after --help, --version or a mistake.
  int exit_code = 0;
  std::string out;  // For stdout.
  std::string err;  // For stderr: the mistake, or warnings.
};

using Environment = std::function<std::optional<std::string>(const std::string& name)>;

// `arguments` lacks the program's name.
Invocation ParseCommandLine(std::vector<std::string> arguments, const Environment& environment);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_FLAGS_H_
