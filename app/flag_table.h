#ifndef SLOPROBE_APP_FLAG_TABLE_H_
#define SLOPROBE_APP_FLAG_TABLE_H_

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "app/flags.h"

namespace sloprobe::app {

struct CommandSpec {
  Command command;
  std::string_view name;  // Empty for the server.
  std::string_view usage;
  std::string_view summary;
  std::string_view example;
};

// One flag. The parser, --help, the man page and shell completion all read these.
struct FlagSpec {
  bool AppliesTo(Command command) const;
  bool is_switch() const { return value.empty(); }
  // "SLOPROBE_WEB_LISTEN_ADDRESS" for "web.listen-address".
  std::string Variable() const;
  // Empty unless `value` lists them.
  std::vector<std::string_view> Choices() const;

  std::string_view name;   // Without its dashes.
  std::string_view value;  // Such as "FILE", or the choices as "a|b". Empty for a switch.
  std::vector<Command> commands;
  std::string_view help;
  std::string_view fallback;  // The default, in words.
  // Stores the value, or says what is wrong with it.
  std::function<absl::Status(Flags&, const std::string&)> set;
  // Called before the first value of a flag that may be repeated; null for any other.
  std::function<void(Flags&)> clear;
  bool reads_environment = true;
};

std::span<const CommandSpec> AllCommands();
const CommandSpec& SpecOf(Command command);

// In the order of --help. Two flags share a name only if no command has both.
std::span<const FlagSpec> AllFlags();

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_FLAG_TABLE_H_
