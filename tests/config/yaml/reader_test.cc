#include "config/yaml/reader.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "config/yaml/parse.h"

namespace sloprobe::config::yaml {
namespace {

class ReaderTest : public testing::Test {
 protected:
  Value Root(std::string_view text) {
    return {Parse(std::string(text), "f", arena_, problems_), problems_};
  }
  std::string Errors() const { return std::string(Message(problems_.status())); }

 private:
  Arena arena_;
  Problems problems_;
};

TEST_F(ReaderTest, ReadsValuesAsPeopleWriteThem) {
  {
    Fields fields(Root("{a: YES, b: ' off ', c: 010, d: ' x ', e: one, f: null, g: ' 5 '}"));
    EXPECT_TRUE(fields["a"].Bool());
    EXPECT_FALSE(fields["b"].Bool(true));
    EXPECT_EQ(fields["c"].Integer(0, 100, 0), 10);
    EXPECT_EQ(fields["d"].Text(), " x ");
    EXPECT_EQ(fields["d"].Word(), "x");
    EXPECT_THAT(fields["e"].Words(), testing::ElementsAre("one"));
    EXPECT_TRUE(fields["f"].Bool(true));
    EXPECT_EQ(fields["g"].Integer(0, 9, 0), 5);
    EXPECT_EQ(fields["absent"].Integer(0, 9, 7), 7);
  }
  EXPECT_EQ(Errors(), "");
}

TEST_F(ReaderTest, ReportsEveryErrorInTheOrderOfTheFile) {
  {
    Fields fields(
        Root("colour: red\nflag: maybe\ncount: 1.5\ntext: [a]\nlist: [a, ~]\n\"x\\ny\": 1"));
    fields["list"].Items();
    fields["text"].Text();
    fields["count"].Integer(0, 9, 0);
    fields["flag"].Bool();
    fields["flag"].Bool();
    fields["color"].Required("red");
  }
  EXPECT_EQ(Errors(), R"(f:1: color: is required, such as color: red
f:1: colour: unknown key; did you mean color?
f:2: flag: "maybe" is not true or false
f:3: count: "1.5" is not a whole number from 0 to 9
f:4: text: expected a single value, not a list; if it is meant as text, put it in quotes
f:5: list: has an empty item; remove it, or put null in quotes if it is meant as text
f:6: "x\ny": unknown key; expected one of list, text, count, flag, color)");
}

TEST_F(ReaderTest, AValueThatRanIntoItsKeyIsNotShown) {
  {
    const Fields fields(Root("{password:hunter2,\n token=hunter2,\n key hunter2}"));
  }
  EXPECT_EQ(Errors(),
            R"(f:1: password: needs a colon and a space after it
f:2: token: needs a colon and a space after it
f:3: key: needs a colon and a space after it)");
}

TEST_F(ReaderTest, StopsAfterAHundredErrors) {
  std::string text;
  for (int i = 0; i < 500; ++i) text += fmt::format("key{}: 1\n", i);
  {
    const Fields fields(Root(text));
  }
  EXPECT_EQ(std::ranges::count(Errors(), '\n'), 100);
  EXPECT_THAT(Errors(), testing::EndsWith("stopped after 100 errors"));
}

}  // namespace
}  // namespace sloprobe::config::yaml
