#ifndef SLOPROBE_BASE_LOG_H_
#define SLOPROBE_BASE_LOG_H_

#include <fmt/format.h>

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "base/time.h"

namespace sloprobe {

// kSilent is only a threshold: no line has it, so it lets none through.
enum class LogLevel { kDebug, kInfo, kWarn, kError, kSilent };
enum class LogFormat { kLogfmt, kJson };

struct LogField {
  template <typename Value>
  LogField(std::string_view name, const Value& content)
      : key(name), value(fmt::format("{}", content)) {}

  std::string_view key;
  std::string value;
};

// Sends the log to stderr through a queue while it lives, so that a reader who falls behind costs
// old lines and never delays a probe. Without one, lines at info and above are written at once.
class ScopedLogging {
 public:
  ScopedLogging(LogLevel level, LogFormat format);
  ScopedLogging(const ScopedLogging&) = delete;
  ScopedLogging& operator=(const ScopedLogging&) = delete;
  ~ScopedLogging();
};

// Safe on any thread: Log(LogLevel::kWarn, "target is down", {{"target", name}}).
void Log(LogLevel level, std::string_view message, std::initializer_list<LogField> fields = {});

// As Log, whatever the configured level, for callers that have a level of their own.
void LogUnfiltered(LogLevel level, std::string_view message, std::span<const LogField> fields);

// One line, without its newline.
std::string FormatLogLine(LogFormat format, WallTime time, LogLevel level, std::string_view message,
                          std::span<const LogField> fields);

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_LOG_H_
