#include "app/flag_checks.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/secret.h"
#include "base/status.h"
#include "base/text.h"
#include "base/url.h"
#include "exporter/server/route_prefix.h"

namespace sloprobe::app {
namespace {

absl::Status RefuseMoreThan(size_t count, std::span<const std::string> operands) {
  if (operands.size() <= count) return absl::OkStatus();
  return Invalid("unexpected argument {}", Quote(RedactUrl(operands[count])));
}

absl::Status TakeOne(std::span<const std::string> operands, std::string_view if_missing,
                     std::string& into) {
  if (!operands.empty()) into = Trim(operands[0]);
  if (operands.size() <= 1 && (operands.empty() || into.empty())) return Invalid("{}", if_missing);
  return RefuseMoreThan(1, operands);
}

absl::Status TakeNames(std::span<const std::string> operands, std::string_view command,
                       SelectionFlags& selection) {
  for (const std::string& name : operands) {
    // As from a shell variable that is not set.
    if (Trim(name).empty()) return Invalid("a NAME is empty");
    selection.names.emplace_back(Trim(name));
  }
  if (!selection.names.empty() || !selection.labels.empty()) return absl::OkStatus();
  return Invalid("{} needs the NAME of a target, or --label", command);
}

absl::Status TakeMaintenanceOperands(std::span<const std::string> operands, Flags& flags) {
  MaintenanceFlags& maintenance = flags.maintenance;
  const std::string& action = maintenance.action = operands.empty() ? "" : operands[0];
  if (action != "add" && action != "end" && action != "cancel" && action != "list") {
    return Invalid("maintenance needs add, end, cancel or list");
  }
  operands = operands.subspan(1);
  if (action == "add") {
    if (maintenance.length.empty() == flags.span.to.empty() || Trim(maintenance.reason).empty())
      return Invalid("maintenance add needs --reason, and either --for or --to");
    return TakeNames(operands, "maintenance add", flags.selection);
  }
  if (!flags.selection.labels.empty() || !flags.span.from.empty() || !flags.span.to.empty() ||
      !maintenance.id.empty()) {
    return Invalid("--label, --from, --to and --id belong to maintenance add");
  }
  if (action == "list") return RefuseMoreThan(0, operands);
  return TakeOne(operands, "give the ID of a window, as `maintenance list` shows it",
                 maintenance.id);
}

bool ReadsStore(const Flags& flags) {
  using enum Command;
  const bool elsewhere = !flags.server.urls.empty() || !flags.report.stores.empty();
  return !elsewhere &&
         std::ranges::count(std::array{kReport, kImport, kGate, kMaintenance, kSuggest},
                            flags.command) > 0;
}

absl::Status CheckServerFlags(const Flags& flags) {
  const ServerFlags& server = flags.server;
  if (server.urls.empty()) return absl::OkStatus();
  if (server.urls.size() > 1 && flags.command != Command::kReport)
    return Invalid("--server: give it only once");
  for (const std::string& url : server.urls) {
    const std::string scheme = SchemeOf(Trim(url));
    if ((scheme != "http" && scheme != "https") || !Url::Parse(Trim(url)).ok() ||
        url.find_first_of("?#") != std::string::npos) {
      return Invalid("--server takes a base URL, such as http://localhost:9115");
    }
  }
  if (server.username.empty() != server.password_file.empty()) {
    return Invalid("--server.username and --server.password-file need each other");
  }
  if (!server.username.empty() && !server.bearer_token_file.empty()) {
    return Invalid("give --server.username or --server.bearer-token-file, not both");
  }
  if (server.cert_file.empty() != server.key_file.empty())
    return Invalid("--server.cert-file and --server.key-file need each other");
  if (flags.report.objective_typed)
    return Invalid("--objective has no say with --server, which judges by its own configuration");
  return absl::OkStatus();
}

absl::Status CheckImportFlags(const Flags& flags) {
  const PrometheusFlags& prometheus = flags.prometheus;
  const std::array sources = {flags.import.csv, prometheus.url, flags.import.store};
  if (std::ranges::count(sources, "") != 2) {
    return Invalid("import needs exactly one of --csv, --prometheus and --store");
  }
  if (!flags.import.store.empty() && !(flags.span.from.empty() && flags.span.to.empty())) {
    return Invalid("--store merges a whole store, so it takes neither --from nor --to");
  }
  if (prometheus.url.empty() && !prometheus.selector.empty()) {
    return Invalid("--selector needs --prometheus");
  }
  if (prometheus.username.empty() != prometheus.password_file.empty()) {
    return Invalid("--prometheus.username and --prometheus.password-file need each other");
  }
  if (!prometheus.username.empty() && !prometheus.bearer_token_file.empty()) {
    return Invalid("give --prometheus.username or --prometheus.bearer-token-file, not both");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status TakeOperands(std::span<const std::string> operands, Flags& flags) {
  switch (flags.command) {
    case Command::kCheck:
      return TakeOne(operands, "check needs a TARGET: a URL, or the name of a target",
                     flags.check.target);
    case Command::kSuggest:
      return TakeOne(operands, "suggest needs the NAME of a target",
                     flags.selection.names.emplace_back());
    case Command::kGate:
      return TakeNames(operands, "gate", flags.selection);
    case Command::kMaintenance:
      return TakeMaintenanceOperands(operands, flags);
    default:
      return RefuseMoreThan(0, operands);
  }
}

absl::Status CheckCombinations(const Flags& flags) {
  if (flags.shard.retiring && flags.shard.index < flags.shard.count) {
    return Invalid(
        "--shard.retiring is for a shard beyond the count, but --shard.index is {} and "
        "--shard.count {}",
        flags.shard.index, flags.shard.count);
  }
  if (!flags.shard.retiring && flags.shard.index >= flags.shard.count) {
    return Invalid(
        "--shard.index is {}, but must be below --shard.count, which is {}; a shard that is to "
        "hand over and leave needs --shard.retiring",
        flags.shard.index, flags.shard.count);
  }
  const std::string& url = flags.web.external_url;
  if (flags.web.systemd_socket && url.empty()) {
    return Invalid("--web.systemd-socket needs --web.external-url");
  }
  if (const auto prefix = exporter::RoutePrefix::Make(url, ""); !prefix.ok())
    return prefix.status();
  const bool needs_store = ReadsStore(flags);
  if (needs_store && flags.storage.path.empty()) {
    return Invalid("--storage.path is empty, but this command needs a store");
  }
  return flags.command == Command::kImport ? CheckImportFlags(flags) : CheckServerFlags(flags);
}

}  // namespace sloprobe::app
