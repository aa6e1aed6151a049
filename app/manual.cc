#include "app/manual.h"

#include <fmt/format.h>

#include <string_view>

#include "app/flag_table.h"
#include "base/text.h"
#include "base/version.h"

namespace sloprobe::app {
namespace {

constexpr std::string_view kAboutVariables =
    "A flag can also be set in the environment: --log.level is SLOPROBE_LOG_LEVEL. The flag wins.";

std::string CommandLineOf(const CommandSpec& command, std::string_view arguments) {
  return fmt::format("sloprobe {}{}{}", command.name, command.name.empty() ? "" : " ", arguments);
}

std::string SynopsisOf(const FlagSpec& flag) {
  if (flag.is_switch()) return fmt::format("--[no-]{}", flag.name);
  return fmt::format("--{}={}", flag.name, flag.value);
}

std::string DescriptionOf(const FlagSpec& flag) {
  std::string text = fmt::format("{}.{}", flag.help, flag.clear ? " Repeatable." : "");
  if (!flag.fallback.empty()) text += fmt::format(" Default: {}.", flag.fallback);
  return text;
}

// `term` on the left and `text` wrapped on the right.
std::string HelpEntry(std::string_view term, std::string_view text) {
  constexpr size_t kIndent = 32;
  constexpr size_t kWidth = 100;
  std::string entry;
  std::string line = fmt::format("  {}", term);
  bool full = line.size() >= kIndent - 1;
  for (const std::string_view word : Split(text, ' ')) {
    if (full || line.size() + word.size() >= kWidth) {
      entry += line + '\n';
      line.clear();
      full = false;
    }
    line = fmt::format("{:{}} {}", line, kIndent - 1, word);
  }
  return entry + line + '\n';
}

std::string Roff(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '-') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string ManSection(const CommandSpec& command) {
  std::string text = fmt::format(".SS {}\n{}.\n", Roff(CommandLineOf(command, command.usage)),
                                 Roff(command.summary));
  for (const FlagSpec& flag : AllFlags()) {
    if (!flag.AppliesTo(command.command)) continue;
    text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", Roff(SynopsisOf(flag)), Roff(DescriptionOf(flag)));
  }
  return text;
}

// Lines of a bash `case` on "COMMAND FLAG" that offer the flag's values.
std::string ValueCompletion(const CommandSpec& command, const FlagSpec& flag) {
  std::string action = "COMPREPLY=()";
  if (flag.value == "FILE" || flag.value == "PATH" || flag.value == "DIR") {
    action = fmt::format("_sloprobe_paths {}", flag.value == "DIR" ? "-d" : "-f");
  } else if (!flag.Choices().empty()) {
    action = "_sloprobe_words";
    for (const std::string_view choice : flag.Choices()) action += fmt::format(" {}", choice);
  }
  return fmt::format("    '{} --{}') {} ;;\n", command.name, flag.name, action);
}

}  // namespace

std::string HelpText(Command command) {
  const CommandSpec& spec = SpecOf(command);
  std::string text =
      fmt::format("Usage: {}\n\n{}.\n", CommandLineOf(spec, spec.usage), spec.summary);
  if (command == Command::kServe) {
    text += "\nOther commands, each with its own --help:\n";
    for (const CommandSpec& other : AllCommands().subspan(1)) {
      text += HelpEntry(other.name, fmt::format("{}.", other.summary));
    }
  }
  text += "\nFlags:\n";
  for (const FlagSpec& flag : AllFlags()) {
    if (flag.AppliesTo(command)) text += HelpEntry(SynopsisOf(flag), DescriptionOf(flag));
  }
  text += HelpEntry("--version", "Print the version.") + HelpEntry("-h, --help", "Print this.");
  return text + fmt::format("\n{}\n\nExample:\n  {}\n", kAboutVariables,
                            CommandLineOf(spec, spec.example));
}

std::string ManPage() {
  std::string synopses;
  std::string sections;
  std::string examples;
  for (const CommandSpec& command : AllCommands()) {
    synopses += Roff(CommandLineOf(command, command.usage)) + '\n';
    sections += ManSection(command);
    examples += Roff(CommandLineOf(command, command.example)) + '\n';
  }
  return fmt::format(R"(.TH SLOPROBE 1 "" "sloprobe {}" "User Commands"
.nh
.ad l
.SH NAME
sloprobe \- synthetic prober and SLO exporter for Prometheus
.SH SYNOPSIS
.nf
{}.fi
.SH DESCRIPTION
sloprobe checks targets on a schedule, keeps their history, and exports availability, error budgets
and burn rates. It also answers /probe as blackbox_exporter does, and takes its flags and modules.
.SH COMMANDS
{}.SH ENVIRONMENT
{}
.SH SIGNALS
SIGHUP reloads the configuration. SIGTERM and SIGINT save history and exit.
.SH EXIT STATUS
0 on success, 1 on failure, and 2 when a command is misused. gate exits 3 when it cannot tell.
The server exits 1 for a bad flag.
.SH FILES
.TP
/etc/sloprobe/
The configuration of the systemd service.
.TP
/var/lib/sloprobe/
Its history.
.TP
/usr/share/doc/sloprobe/
The manual and examples.
.SH EXAMPLES
.nf
{}.fi
)",
                     Version(), synopses, sections, Roff(kAboutVariables), examples);
}

std::string BashCompletion() {
  std::string names;
  std::string values;
  std::string flags;
  for (const CommandSpec& command : AllCommands()) {
    if (!command.name.empty()) names += fmt::format(" {}", command.name);
    flags += fmt::format("    '{} '*) _sloprobe_words --help", command.name);
    for (const FlagSpec& flag : AllFlags()) {
      if (!flag.AppliesTo(command.command)) continue;
      flags += fmt::format(" --{}", flag.name);
      if (!flag.is_switch()) values += ValueCompletion(command, flag);
    }
    flags += command.name.empty() ? " --version \"${commands[@]}\" ;;\n" : " ;;\n";
  }
  return fmt::format(R"(# shellcheck shell=bash
# Completion for sloprobe, written by `sloprobe --completion-script-bash`.

_sloprobe_words() {{
  mapfile -t COMPREPLY < <(compgen -W "$*" -- "$current")
}}

_sloprobe_paths() {{
  compopt -o filenames 2>/dev/null
  mapfile -t COMPREPLY < <(compgen "$1" -- "$current")
}}

_sloprobe() {{
  local commands=({}) command='' word
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
  # Bash splits --flag=value into three words.
  if [[ $current == = ]]; then
    current=''
  elif [[ $previous == = ]]; then
    previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  fi
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    [[ -z $command && " ${{commands[*]}} " == *" $word "* ]] && command=$word
  done
  case "$command $previous" in
{}{}  esac
}}

complete -F _sloprobe sloprobe
)",
                     names.substr(1), values, flags);
}

}  // namespace sloprobe::app
