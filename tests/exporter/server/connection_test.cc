#include "exporter/server/connection.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <deque>
#include <string>
#include <utility>

#include "tests/support/simulated_clock.h"

namespace sloprobe::exporter {
namespace {

using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// A connection on one end of a socket pair, with the test as its client and its I/O thread.
class ConnectionTest : public testing::Test {
 protected:
  ConnectionTest() {
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends_.data());
    services_.router.Add("/echo*", Pace::kInstant, [](const Request& request) {
      return Response{.body =
                          request.path + " " + std::string(request.Parameter("a").value_or(""))};
    });
    services_.router.Add("/endless", Pace::kInstant, [this](const Request&) {
      return Response{.stream = [this](std::string& piece) {
        piece.append(1000, 'x');
        return ++pieces_ > 0;
      }};
    });
    services_.router.AddDeferred("/later", [this](const Request&, Finish finish) {
      finish_ = std::move(finish);
      return [this] { cancelled_ = true; };
    });
    connection_.emplace(services_, ends_[0], IpAddress(),
                        [this](auto task) { posted_.push_back(std::move(task)); });
  }

  ~ConnectionTest() override {
    connection_.reset();
    for (const int end : ends_) close(end);
  }

  void Send(std::string_view bytes) {
    EXPECT_EQ(write(ends_[1], bytes.data(), bytes.size()), std::ssize(bytes));
    Turn();
  }

  void Turn() {
    for (; !posted_.empty(); posted_.pop_front()) posted_.front()(*connection_);
    connection_->NoteReadable();
    connection_->Advance();
  }

  std::string Received() {
    std::string bytes(1 << 20, '\0');
    const ssize_t size = read(ends_[1], bytes.data(), bytes.size());
    return bytes.substr(0, size < 0 ? 0 : size);
  }

  bool ExpiresAfter(Duration span) {
    const SteadyTime then = clock_.Steady() + span;
    return !connection_->Expired(then - Duration(1)) && connection_->Expired(then);
  }

  SimulatedClock clock_;
  Services services_{clock_};
  std::array<int, 2> ends_{};
  std::deque<std::function<void(Connection&)>> posted_;
  Finish finish_;
  bool cancelled_ = false;
  int pieces_ = 0;
  std::optional<Connection> connection_;
};

TEST_F(ConnectionTest, DecodesOnceAndKeepsTheFirstValue) {
  Send("GET /echo%20x?a=1+%2B%2520&a=2 HTTP/1.1\r\n\r\n");
  EXPECT_THAT(Received(), EndsWith("\r\n\r\n/echo x 1 +%20"));
  EXPECT_FALSE(connection_->closed());
}

TEST_F(ConnectionTest, ReadsARequestThatArrivesByteByByte) {
  for (const char c : std::string("POST /echo?a=b HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi")) {
    EXPECT_EQ(Received(), "");
    Send({&c, 1});
  }
  EXPECT_THAT(Received(), EndsWith("/echo b"));
}

TEST_F(ConnectionTest, AnswersPipelinedRequestsInOrder) {
  Send("GET /later HTTP/1.1\r\n\r\nGET /echo HTTP/1.1\r\nConnection: close\r\n\r\n");
  EXPECT_EQ(Received(), "");
  finish_([] { return Response{.body = "first"}; });
  Turn();
  EXPECT_THAT(Received(), ContainsRegex("firstHTTP/1.1 200.*Connection: close.*/echo"));
  EXPECT_TRUE(connection_->closed());
  connection_.reset();
  EXPECT_FALSE(cancelled_);
}

TEST_F(ConnectionTest, AHangUpCancelsADeferredRequest) {
  Send("GET /later HTTP/1.1\r\n\r\n");
  EXPECT_FALSE(connection_->idle_since());
  shutdown(ends_[1], SHUT_WR);
  Turn();
  ASSERT_TRUE(connection_->closed());
  connection_.reset();
  EXPECT_TRUE(cancelled_);
}

TEST_F(ConnectionTest, HeadGetsTheLengthButNoBody) {
  Send("HEAD /echo HTTP/1.1\r\n\r\n");
  EXPECT_THAT(Received(), EndsWith("Content-Length: 6\r\n\r\n"));
}

TEST_F(ConnectionTest, UnknownPathsAreNotFound) {
  Send("GET /other HTTP/1.1\r\n\r\n");
  EXPECT_THAT(Received(), StartsWith("HTTP/1.1 404 Not Found\r\n"));
}

TEST_F(ConnectionTest, AStreamWaitsForItsReaderButNotForEver) {
  Send("GET /endless HTTP/1.1\r\n\r\n");
  const int before = pieces_;
  Turn();
  EXPECT_EQ(pieces_, before);
  EXPECT_TRUE(connection_->wants_write());
  EXPECT_TRUE(ExpiresAfter(kWriteTimeout));

  EXPECT_THAT(Received(), HasSubstr("Transfer-Encoding: chunked"));
  Turn();
  EXPECT_GT(pieces_, before);
}

TEST_F(ConnectionTest, TricklingDoesNotExtendTheTimeForARequest) {
  EXPECT_TRUE(ExpiresAfter(kRequestTimeout));
  Send("GET /echo HTTP/1.1\r\n\r\n");
  EXPECT_TRUE(ExpiresAfter(kIdleTimeout));
  Send("GET /ec");
  clock_.Advance(std::chrono::seconds(20));
  Send("ho");
  EXPECT_TRUE(ExpiresAfter(kRequestTimeout - std::chrono::seconds(20)));
}

struct RefusedRequest {
  std::string bytes;
  std::string status;
};

class RefusalTest : public ConnectionTest, public testing::WithParamInterface<RefusedRequest> {};

TEST_P(RefusalTest, AnswersAndEnds) {
  Send(GetParam().bytes);
  const std::string answer = Received();
  EXPECT_THAT(answer, StartsWith("HTTP/1.1 " + GetParam().status));
  EXPECT_THAT(answer, HasSubstr("Connection: close"));
  shutdown(ends_[1], SHUT_WR);
  Turn();
  EXPECT_TRUE(connection_->closed());
}

INSTANTIATE_TEST_SUITE_P(
    BadRequests, RefusalTest,
    testing::Values(RefusedRequest{"\x16\x03\x01", "400"}, RefusedRequest{"hello\r\n\r\n", "400"},
                    RefusedRequest{"GET / HTTP/1.1\n\n", "400"},
                    RefusedRequest{
                        "GET / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n", "400"},
                    RefusedRequest{"GET /" + std::string(kMaxRequestHeadBytes, 'a'), "431"},
                    RefusedRequest{"POST / HTTP/1.1\r\nContent-Length: 65537\r\n\r\n", "413"},
                    RefusedRequest{"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;" +
                                       std::string(kMaxRequestBodyBytes, 'a'),
                                   "413"}),
    [](const auto& each) { return std::to_string(each.index); });

}  // namespace
}  // namespace sloprobe::exporter
