#include "base/utf16.h"

#include <gtest/gtest.h>

#include "base/text.h"

namespace sloprobe {
namespace {

using std::string_view_literals::operator""sv;

TEST(Utf16, ReadsBothByteOrdersWithOrWithoutAMark) {
  for (const std::string_view marked :
       {"\xFF\xFEz\0\xE9\0\x3D\xD8\0\xDE"sv, "\xFE\xFF\0z\0\xE9\xD8\x3D\xDE\0"sv}) {
    EXPECT_EQ(DecodeUtf16(marked), "zé😀");
    EXPECT_EQ(DecodeUtf16(marked.substr(2)), "zé😀");
  }
}

TEST(Utf16, LeavesOtherTextAlone) {
  for (const char* text : {"", "z", "zé", "\xEF\xBB\xBFz"}) EXPECT_FALSE(DecodeUtf16(text));
}

TEST(Utf16, ALoneSurrogateOrHalfAUnitIsInvalidUtf8) {
  for (const std::string_view bytes : {"z\0\x3D\xD8z\0"sv, "z\0\0\xDE"sv, "z\0z"sv}) {
    EXPECT_EQ(FindInvalidUtf8(DecodeUtf16(bytes).value()), 1);
  }
}

}  // namespace
}  // namespace sloprobe
