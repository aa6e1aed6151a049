#include "app/flags.h"

#include <fmt/format.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "app/flag_checks.h"
#include "app/flag_table.h"
#include "app/manual.h"
#include "app/output.h"
#include "base/nearest.h"
#include "base/secret.h"
#include "base/status.h"
#include "base/text.h"
#include "base/version.h"

namespace sloprobe::app {
namespace {

using Arguments = std::vector<std::string>;

// The command line, sorted but not yet judged.
struct Words {
  std::map<std::string_view, Arguments> values;  // By flag.
  Arguments operands;
};

const FlagSpec* FindFlag(std::string_view argument) {
  if (!argument.starts_with("--")) return nullptr;
  const auto found = std::ranges::find(AllFlags(), argument.substr(2), &FlagSpec::name);
  return found == AllFlags().end() ? nullptr : &*found;
}

bool TakesNextArgument(std::string_view argument) {
  const FlagSpec* flag = FindFlag(argument);
  return flag != nullptr && !flag->is_switch();
}

// Removes the command's name, which flags may precede.
absl::StatusOr<Command> TakeCommand(Arguments& arguments) {
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (word->starts_with('-') || (word != arguments.begin() && TakesNextArgument(word[-1]))) {
      continue;
    }
    std::vector<std::string_view> names;
    for (const CommandSpec& spec : AllCommands().subspan(1)) {
      names.push_back(spec.name);
      if (*word != spec.name) continue;
      arguments.erase(word);
      return spec.command;
    }
    const std::string shown = Quote(RedactUrl(*word));
    if (const std::string_view near = Nearest(*word, names); !near.empty()) {
      return Invalid("unknown command {}; did you mean {}?", shown, near);
    }
    if (word->find_first_of(".:/") == std::string::npos)
      return Invalid("unknown command {}", shown);
    return Invalid("unknown command {}; give a target with --target, a file with --config.file",
                   shown);
  }
  return Command::kServe;
}

// CLI11 2.1 takes the next argument as the value of "--flag=", and of "--flag --other".
absl::StatusOr<Arguments> SeparateEmptyValues(const Arguments& arguments) {
  Arguments separated;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const bool last = i + 1 == arguments.size();
    if (TakesNextArgument(word) && (last || arguments[i + 1].starts_with("--"))) {
      return Invalid("{} needs a value", word);
    }
    if (word.ends_with('=') && TakesNextArgument(word.substr(0, word.size() - 1))) {
      separated.insert(separated.end(), {word.substr(0, word.size() - 1), ""});
    } else {
      separated.push_back(word);
    }
  }
  return separated;
}

absl::Status UnknownFlag(Command command, std::string_view argument) {
  argument = argument.substr(0, argument.find('='));
  if (const FlagSpec* flag = FindFlag(argument)) {
    const std::string_view owner = SpecOf(flag->commands.front()).name;
    return Invalid("{} belongs to {}", argument,
                   owner.empty() ? "the server" : fmt::format("sloprobe {}", owner));
  }
  const std::string_view typed =
      argument.substr(std::min(argument.find_first_not_of('-'), argument.size()));
  std::vector<std::string_view> names = {"help", "version"};
  for (const FlagSpec& flag : AllFlags()) {
    if (flag.AppliesTo(command)) names.push_back(flag.name);
  }
  std::string_view near = Nearest(typed, names);
  for (const std::string_view name : names) {
    if (near.empty() && typed.size() > 2 && name.find(typed) != std::string_view::npos) near = name;
  }
  if (near.empty()) return Invalid("unknown flag {}", Quote(argument));
  return Invalid("unknown flag {}; did you mean --{}?", Quote(argument), near);
}

absl::StatusOr<Words> SortWords(Command command, const Arguments& arguments) {
  absl::StatusOr<Arguments> separated = SeparateEmptyValues(arguments);
  if (!separated.ok()) return separated.status();
  Words words;
  try {
    CLI::App parser;
    parser.allow_extras()->set_help_flag();
    std::map<std::string_view, const CLI::Option*> options;
    for (const FlagSpec& flag : AllFlags()) {
      if (!flag.AppliesTo(command)) continue;
      CLI::Option* option = flag.is_switch()
                                ? parser.add_flag(fmt::format("--{0},!--no-{0}", flag.name))
                                : parser.add_option(fmt::format("--{}", flag.name));
      options[flag.name] = option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
    std::ranges::reverse(*separated);
    parser.parse(*separated);
    for (const auto& [name, option] : options) words.values[name] = option->results();
    words.operands = parser.remaining();
  } catch (const CLI::Error& error) {
    return Invalid("{}", error.what());
  }
  std::erase(words.operands, "--");
  for (const std::string& operand : words.operands) {
    if (operand.starts_with('-')) return UnknownFlag(command, operand);
  }
  return words;
}

// A repeatable flag has a value on each line. Addresses may also stand side by side.
Arguments ValuesOfVariable(const FlagSpec& flag, std::string text) {
  // An empty variable is an unset one, except where empty has a meaning.
  if (!flag.clear)
    return text.empty() && flag.name != "storage.path" ? Arguments() : Arguments{text};
  if (flag.value == "URL" || flag.value == "ADDRESS") std::ranges::replace(text, ' ', '\n');
  Arguments values;
  for (const std::string_view line : Split(text, '\n')) {
    if (!Trim(line).empty()) values.emplace_back(Trim(line));
  }
  return values;
}

absl::Status SetFlag(const FlagSpec& flag, const Arguments& values, Flags& flags) {
  if (values.empty()) return absl::OkStatus();
  if (flag.clear) flag.clear(flags);
  // The server's last value wins, so that a chart's or a unit's flags can be overridden.
  if (values.size() > 1 && !flag.clear && !flag.is_switch() && !flag.AppliesTo(Command::kServe)) {
    return Invalid("give it only once");
  }
  const std::vector<std::string_view> choices = flag.Choices();
  for (const std::string& typed : values) {
    const std::string value = choices.empty() ? typed : ToLower(Trim(typed));
    if (!choices.empty() && std::ranges::find(choices, value) == choices.end()) {
      return Invalid("{} is not one of {}", Quote(typed), flag.value);
    }
    if (absl::Status status = flag.set(flags, value); !status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status SetFlags(Words& words, const Environment& environment, Flags& flags,
                      std::string& warnings) {
  for (const FlagSpec& flag : AllFlags()) {
    if (!flag.AppliesTo(flags.command)) continue;
    Arguments& values = words.values[flag.name];
    std::string source = fmt::format("--{}", flag.name);
    if (values.empty() && flag.reads_environment) {
      source = flag.Variable();
      if (const auto text = environment(source)) values = ValuesOfVariable(flag, *text);
    }
    const absl::Status status = SetFlag(flag, values, flags);
    if (status.ok()) continue;
    // blackbox_exporter starts in spite of this one.
    if (flag.name != "log.prober") return Invalid("{}: {}", source, Message(status));
    warnings += fmt::format("sloprobe: warning: {}: {}; using info\n", source, Message(status));
  }
  return absl::OkStatus();
}

// The text that the arguments ask for in place of running. --help-man and --completion-script-bash
// are named as in blackbox_exporter.
std::optional<std::string> TextAskedFor(Command command, const Arguments& arguments) {
  for (const std::string& word : arguments) {
    if (word == "--help" || word == "-h") return HelpText(command);
    if (word == "--version") return fmt::format("sloprobe, version {}\n", Version());
    if (word == "--help-man") return ManPage();
    if (word == "--completion-script-bash") return BashCompletion();
  }
  return std::nullopt;
}

Invocation Mistake(const absl::Status& status, Command command, int exit_code) {
  const std::string_view name = SpecOf(command).name;
  return {.exit_code = exit_code,
          .err = fmt::format("sloprobe: {}\nTry \"sloprobe {}{}--help\".\n", Message(status), name,
                             name.empty() ? "" : " ")};
}

}  // namespace

Invocation ParseCommandLine(std::vector<std::string> arguments, const Environment& environment) {
  if (!arguments.empty() && arguments[0] == "help") arguments[0] = "--help";
  const absl::StatusOr<Command> named = TakeCommand(arguments);
  const Command command = named.value_or(Command::kServe);
  if (const auto text = TextAskedFor(command, arguments)) return {.out = *text};

  // An unknown flag comes first: its value looks like an unknown command.
  const int exit_code = command == Command::kServe ? kExitFailure : kExitMisuse;
  if (!named.ok() && !arguments[0].starts_with('-')) {
    return Mistake(named.status(), command, kExitMisuse);
  }
  absl::StatusOr<Words> words = SortWords(command, arguments);
  if (!words.ok()) return Mistake(words.status(), command, exit_code);
  if (!named.ok()) return Mistake(named.status(), command, exit_code);

  Flags flags{.command = command};
  flags.report.objective_typed = !words->values["objective"].empty();
  // A store that is typed outweighs a server in the environment.
  const bool store_typed =
      !words->values["store"].empty() || !words->values["storage.path"].empty();
  const bool server_typed = !words->values["server"].empty();
  std::string warnings;
  absl::Status status = SetFlags(*words, environment, flags, warnings);
  if (store_typed && !server_typed) flags.server.urls.clear();
  if (store_typed && server_typed) status.Update(Invalid("give --server or a store, not both"));
  status.Update(TakeOperands(words->operands, flags));
  status.Update(CheckCombinations(flags));
  if (!status.ok()) return Mistake(status, command, exit_code);
  return {.flags = std::move(flags), .err = warnings};
}

}  // namespace sloprobe::app
