#include "prober/net/response_splitter.h"

#include <gtest/gtest.h>

#include <string>

#include "tests/support/transcript.h"

namespace sloprobe::prober {
namespace {

constexpr std::string_view kOk = "HTTP/1.1 200 OK\r\n";
constexpr std::string_view kChunked = "Transfer-Encoding: chunked\r\n\r\n";

// The reads in which a response arrives must make no difference.
std::string ReadEveryWay(std::string_view rest) {
  const std::string response = std::string(kOk).append(rest);
  std::string whole = Transcribe(response, response.size());
  for (const size_t step : {1, 2, 3, 7}) EXPECT_EQ(Transcribe(response, step), whole) << step;
  return whole;
}

std::string ReadChunks(std::string_view chunks) {
  return ReadEveryWay(std::string(kChunked).append(chunks));
}

TEST(ResponseSplitterTest, TheHeadSaysWhereTheBodyEnds) {
  EXPECT_EQ(ReadEveryWay("Content-Length: 3\r\n\r\na\nbc"), "200|a\nb|end");
  EXPECT_EQ(ReadEveryWay("Content-Length: 3\r\n\r\nab"), "200|ab|more");
  EXPECT_EQ(ReadEveryWay("Content-Length: 0\n\nab"), "200||end");
  EXPECT_EQ(ReadEveryWay("\r\nab"), "200|ab|until close");
  EXPECT_EQ(Transcribe("HTTP/1.1 304 x\r\nContent-Length: 9\r\n\r\n", 1), "304||end");
}

TEST(ResponseSplitterTest, JoinsChunks) {
  EXPECT_EQ(ReadChunks("2;a=b\r\n\r\n\r\nA \n0123456789\n0\r\nA: 1\r\n\r\nx"),
            "200|\r\n0123456789|end");
  EXPECT_EQ(ReadChunks("1\r\na\r\n0\r\n"), "200|a|more");
}

TEST(ResponseSplitterTest, RefusesBrokenChunks) {
  for (const char* size :
       {"\r\n", "-1\r\n", "0x1\r\n", "1 1\r\n", " 1\r\n", "10000000000000000\r\n"}) {
    EXPECT_EQ(ReadChunks(size), "200||a chunk's size is not a number") << size;
  }
  EXPECT_EQ(ReadChunks("1\r\nab\r\n"), "200|a|a chunk is longer than its size");
  EXPECT_EQ(ReadChunks(std::string(101 << 10, '0')), "200||a line exceeds 100 KiB");
}

TEST(ResponseSplitterTest, KnowsAnotherProtocolByItsFirstBytes) {
  EXPECT_EQ(Transcribe("HTT", 1), "0||more");
  EXPECT_EQ(Transcribe("HTX", 1), "0||it is not HTTP");
}

}  // namespace
}  // namespace sloprobe::prober
