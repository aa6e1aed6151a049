#include "prober/client/subprocess.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <string>
#include <thread>

namespace sloprobe::prober {
namespace {

SubprocessResult RunScript(const std::string& script, Duration timeout = std::chrono::seconds(20),
                           const std::stop_token& stop = {}) {
  return RunSubprocess({.arguments = {"sh", "-c", script}, .timeout = timeout}, stop);
}

TEST(SubprocessTest, GivesBothStreamsAndHowItEnded) {
  const SubprocessResult result = RunScript("cat; echo out; echo err >&2; exit 3");
  EXPECT_EQ(result.status, absl::UnavailableError("exited with 3"));
  EXPECT_EQ(result.output, "out\n");
  EXPECT_EQ(result.errors, "err\n");
  EXPECT_EQ(RunScript("kill -9 $$").status, absl::UnavailableError("was ended by signal 9"));
  EXPECT_EQ(RunScript("head -c 300000 /dev/zero").output.size(), 300'000);
}

TEST(SubprocessTest, InheritsNoDescriptor) {
  const int leaky = fcntl(STDERR_FILENO, F_DUPFD, 50);
  EXPECT_TRUE(RunScript("test ! -e /proc/self/fd/" + std::to_string(leaky)).status.ok());
  close(leaky);
}

TEST(SubprocessTest, InheritsNoBlockedOrIgnoredSignal) {
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  const SubprocessResult result = RunSubprocess(
      {.arguments = {"cat", "/proc/self/status"}, .timeout = std::chrono::seconds(20)}, {});
  std::signal(SIGPIPE, before);
  pthread_sigmask(SIG_UNBLOCK, &blocked, nullptr);
  EXPECT_THAT(result.output, testing::ContainsRegex("SigBlk:.0{16}"));
  // The C library ignores two signals of its own, 32 and 33.
  EXPECT_THAT(result.output, testing::ContainsRegex("SigIgn:.0{7}[01][08]0{7}"));
}

TEST(SubprocessTest, IsBoundInTimeAndOutput) {
  const SubprocessResult slow = RunScript("trap '' TERM; exec sleep 60", Millis(100));
  EXPECT_EQ(slow.status, absl::DeadlineExceededError("did not finish in 100ms"));
  EXPECT_TRUE(absl::IsResourceExhausted(RunScript("exec yes").status));
  const SubprocessResult noisy = RunScript("head -c 300000 /dev/zero >&2; echo last >&2");
  EXPECT_TRUE(noisy.status.ok());
  EXPECT_LE(noisy.errors.size(), 65'536);
  EXPECT_TRUE(noisy.errors.ends_with("last\n"));
}

TEST(SubprocessTest, DoesNotWaitForWhatTheChildLeavesBehind) {
  // It holds the pipes until we close them.
  EXPECT_TRUE(RunScript("(while sleep 0.2; do echo >&2; done) & echo done").status.ok());
}

TEST(SubprocessTest, EndsWhenStopped) {
  const std::stop_source source;
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(Millis(50));
    source.request_stop();
  });
  EXPECT_TRUE(absl::IsCancelled(
      RunScript("exec sleep 60", std::chrono::seconds(20), source.get_token()).status));
}

}  // namespace
}  // namespace sloprobe::prober
