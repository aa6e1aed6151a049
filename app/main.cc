#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

#include "app/check_command.h"
#include "app/discover/discover_command.h"
#include "app/flags.h"
#include "app/gate_command.h"
#include "app/import_command.h"
#include "app/maintenance_command.h"
#include "app/output.h"
#include "app/report_command.h"
#include "app/rules_command.h"
#include "app/serve_command.h"
#include "app/suggest_command.h"
#include "base/status.h"
#include "base/text.h"
#include "exporter/status/json_values.h"

namespace sloprobe::app {
namespace {

std::optional<std::string> ReadVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): no thread yet.
  if (value == nullptr) return std::nullopt;
  return value;
}

int RunCommand(const Flags& flags) {
  switch (flags.command) {
    case Command::kServe:
      return RunServe(flags);
    case Command::kCheck:
      return RunCheck(flags);
    case Command::kReport:
      return RunReport(flags);
    case Command::kImport:
      return RunImport(flags);
    case Command::kDiscover:
      return RunDiscover(flags);
    case Command::kRules:
      return RunRules(flags);
    case Command::kGate:
      return RunGate(flags);
    case Command::kMaintenance:
      return RunMaintenance(flags);
    case Command::kSuggest:
      return RunSuggest(flags);
  }
  return kExitMisuse;
}

// Commands take a server's JSON as it should be, and the library throws where it is not.
int Run(const Flags& flags) {
  try {
    return RunCommand(flags);
  } catch (const exporter::Json::exception& error) {
    return Fail(Invalid("the server's answer is not a sloprobe's: {}", Quote(error.what())));
  }
}

}  // namespace
}  // namespace sloprobe::app

// NOLINTNEXTLINE(bugprone-exception-escape): what a library throws this far is a bug, and aborts.
int main(int argc, char** argv) {
  const sloprobe::app::Invocation invocation =
      sloprobe::app::ParseCommandLine({argv + 1, argv + argc}, sloprobe::app::ReadVariable);
  std::fputs(invocation.out.c_str(), stdout);
  sloprobe::app::PrintToStderr(invocation.err);
  return invocation.flags ? sloprobe::app::Run(*invocation.flags) : invocation.exit_code;
}
