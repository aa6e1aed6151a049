#include "base/log.h"

#include <spdlog/async_logger.h>
#include <spdlog/details/thread_pool.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <memory>

#include "base/clock.h"
#include "base/guarded.h"
#include "base/text.h"

namespace sloprobe {
namespace {

// Each slot takes 400 bytes from the start.
constexpr size_t kQueuedLogLines = 1024;

struct LogQueue {
  std::shared_ptr<spdlog::details::thread_pool> writer;
  std::shared_ptr<spdlog::async_logger> logger;
};

std::atomic<LogLevel> log_level = LogLevel::kInfo;
std::atomic<LogFormat> log_format = LogFormat::kLogfmt;

Guarded<LogQueue>& TheLogQueue() {
  static Guarded<LogQueue> queue;
  return queue;
}

std::string LogfmtValue(std::string_view value) {
  const bool bare = !value.empty() && std::ranges::all_of(value, [](char c) {
    return c > ' ' && c <= '~' && c != '"' && c != '=' && c != '\\';
  });
  return bare ? std::string(value) : Quote(value);
}

}  // namespace

ScopedLogging::ScopedLogging(LogLevel level, LogFormat format) {
  log_level = level;
  log_format = format;
  const auto queue = TheLogQueue().Lock();
  queue->writer = std::make_shared<spdlog::details::thread_pool>(kQueuedLogLines, 1);
  queue->logger = std::make_shared<spdlog::async_logger>(
      "", std::make_shared<spdlog::sinks::stderr_sink_mt>(), queue->writer,
      spdlog::async_overflow_policy::overrun_oldest);
  queue->logger->set_pattern("%v");
}

// Destroying the writer drains its queue.
ScopedLogging::~ScopedLogging() { *TheLogQueue().Lock() = {}; }

void Log(LogLevel level, std::string_view message, std::initializer_list<LogField> fields) {
  if (level >= log_level) LogUnfiltered(level, message, fields);
}

void LogUnfiltered(LogLevel level, std::string_view message, std::span<const LogField> fields) {
  const std::string line = FormatLogLine(log_format, SystemClock().Now(), level, message, fields);
  const auto queue = TheLogQueue().Lock();
  if (queue->logger) {
    queue->logger->log(spdlog::level::info, spdlog::string_view_t(line));
  } else {
    std::fprintf(stderr, "%s\n", line.c_str());
  }
}

std::string FormatLogLine(LogFormat format, WallTime time, LogLevel level, std::string_view message,
                          std::span<const LogField> fields) {
  constexpr std::array<std::string_view, 4> kLevelNames = {"DEBUG", "INFO", "WARN", "ERROR"};
  const bool json = format == LogFormat::kJson;
  std::string line;
  const auto add = [&](std::string_view key, std::string_view value) {
    if (!line.empty()) line += json ? ',' : ' ';
    line += json ? fmt::format("{}:{}", Quote(key), Quote(value))
                 : fmt::format("{}={}", key, LogfmtValue(value));
  };
  add("time", FormatTime(time));
  add("level", kLevelNames[static_cast<size_t>(level)]);
  add("msg", message);
  for (const LogField& field : fields) add(field.key, field.value);
  return json ? "{" + line + "}" : line;
}

}  // namespace sloprobe
