#include "prober/client/subprocess.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>

#include "base/clock.h"
#include "base/file.h"

namespace sloprobe::prober {
namespace {

constexpr Millis kChildCheckPeriod(10);
// For a child to put the terminal back as it was.
constexpr Millis kChildGrace(200);
constexpr size_t kKeptErrorBytes = size_t{64} << 10;

// Carries what a child writes.
class ChildPipe {
 public:
  ChildPipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) error_ = errno;
  }
  ChildPipe(const ChildPipe&) = delete;
  ChildPipe& operator=(const ChildPipe&) = delete;
  ~ChildPipe() {
    for (const int end : ends_) {
      if (end >= 0) close(end);
    }
  }

  int error() const { return error_; }
  int write_end() const { return ends_[1]; }
  pollfd readable() const { return {.fd = ends_[0], .events = POLLIN}; }

  // Takes all that a pipe of the usual size holds. It blocks unless the pipe is readable.
  void ReadInto(std::string& text) const {
    std::array<char, size_t{64} << 10> buffer{};
    const ssize_t count = read(ends_[0], buffer.data(), buffer.size());
    if (count > 0) text.append(buffer.data(), count);
  }

 private:
  // The write end stays open here too: the child's exit ends the reading, not the pipe's end, which
  // a daemon that the child leaves behind could put off for ever.
  std::array<int, 2> ends_ = {-1, -1};
  int error_ = 0;
};

std::vector<std::string> ChildEnvironment(const std::map<std::string, std::string>& added) {
  std::vector<std::string> variables;
  for (char** next = environ; *next != nullptr; ++next) {
    const std::string_view variable = *next;
    const std::string name(variable.substr(0, variable.find('=')));
    if (!added.contains(name)) variables.emplace_back(variable);
  }
  for (const auto& [name, value] : added) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

std::vector<char*> NullEnded(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Gives an errno value.
int SpawnChild(const Subprocess& process, int output, int errors, pid_t& child) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  int error = posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  if (!process.shares_terminal) {
    if (error == 0) error = posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO);
    if (error == 0) {
      error = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
  }
  if (error == 0) error = posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> arguments = process.arguments;
  std::vector<std::string> environment = ChildEnvironment(process.environment);
  if (error == 0) {
    error = posix_spawnp(&child, arguments.front().c_str(), &files, &attributes,
                         NullEnded(arguments).data(), NullEnded(environment).data());
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

// Absent while it runs. Once this has given a status, the id is no longer ours to signal.
std::optional<absl::Status> ReapChild(pid_t child) {
  // If our own parent had us ignore SIGCHLD, waiting fails and only the output can tell.
  int status = 0;
  if (waitpid(child, &status, WNOHANG) == 0) return std::nullopt;
  if (status == 0) return absl::OkStatus();
  return absl::UnavailableError(WIFEXITED(status)
                                    ? fmt::format("exited with {}", WEXITSTATUS(status))
                                    : fmt::format("was ended by signal {}", WTERMSIG(status)));
}

void EndChild(pid_t child) {
  kill(child, SIGTERM);
  for (Millis waited{}; waited < kChildGrace; waited += kChildCheckPeriod) {
    std::this_thread::sleep_for(kChildCheckPeriod);
    if (ReapChild(child)) return;
  }
  kill(child, SIGKILL);
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

// False if neither pipe had anything within `wait`.
bool ReadFromChild(const ChildPipe& output, const ChildPipe& errors, Millis wait,
                   SubprocessResult& result) {
  std::array pipes = {output.readable(), errors.readable()};
  const int ready = poll(pipes.data(), pipes.size(), static_cast<int>(wait.count()));
  if (ready <= 0) return ready < 0 && errno == EINTR;
  if (pipes[0].revents != 0) output.ReadInto(result.output);
  if (pipes[1].revents != 0) errors.ReadInto(result.errors);
  if (result.errors.size() > kKeptErrorBytes) {
    result.errors.erase(0, result.errors.size() - kKeptErrorBytes);
  }
  return true;
}

absl::Status CheckChildLimits(const Subprocess& process, const SubprocessResult& result,
                              Duration elapsed, const std::stop_token& stop) {
  if (stop.stop_requested()) return absl::CancelledError("was stopped");
  if (result.output.size() > process.max_output_bytes) {
    return absl::ResourceExhaustedError(
        fmt::format("printed more than {} bytes", process.max_output_bytes));
  }
  if (elapsed < process.timeout) return absl::OkStatus();
  return absl::DeadlineExceededError("did not finish in " + FormatDuration(process.timeout));
}

}  // namespace

SubprocessResult RunSubprocess(const Subprocess& process, const std::stop_token& stop) {
  if (stop.stop_requested()) return {absl::CancelledError("was stopped")};
  const ChildPipe output;
  const ChildPipe errors;
  pid_t child = 0;
  int error = output.error() != 0 ? output.error() : errors.error();
  if (error == 0) error = SpawnChild(process, output.write_end(), errors.write_end(), child);
  if (error == ENOENT) return {absl::NotFoundError("was not found")};
  if (error != 0) return {absl::UnavailableError("cannot be run: " + ErrnoText(error))};

  const SteadyTime start = SystemClock().Steady();
  SubprocessResult result;
  std::optional<absl::Status> ended;
  while (result.status.ok()) {
    if (!ended) ended = ReapChild(child);
    if (!ReadFromChild(output, errors, ended ? Millis(0) : kChildCheckPeriod, result) && ended) {
      result.status = *std::move(ended);
      return result;
    }
    result.status = CheckChildLimits(process, result, SystemClock().Steady() - start, stop);
  }
  if (!ended) EndChild(child);
  return result;
}

}  // namespace sloprobe::prober
