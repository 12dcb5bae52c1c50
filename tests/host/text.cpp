#include "host/text/text.hpp"

#include <doctest/doctest.h>

using namespace wavescan::host;

TEST_CASE("controls, marks that reorder text and broken UTF-8 are shown as their bytes") {
  CHECK(printable("k<é, 核>\U0001F600") == "k<é, 核>\U0001F600");
  CHECK(printable("\x1b[2J\x7f\n") == R"(\x1b[2J\x7f\x0a)");
  CHECK(printable("\u009B\u2028\u200F\u061C") == R"(\xc2\x9b\xe2\x80\xa8\xe2\x80\x8f\xd8\x9c)");
  CHECK(printable("\xC0\xAF \xED\xA0\x80 \xF4\x90\x80\x80 \xE6\xA0") ==
        R"(\xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 \xe6\xa0)");
}

TEST_CASE("text is measured and shortened in a terminal's columns") {
  CHECK(columns_of("ab") == 2);
  CHECK(columns_of("核函数") == 6);
  CHECK(columns_of("e\u0301") == 1);
  CHECK(shortened("abcdefghijkl", 12) == "abcdefghijkl");
  CHECK(shortened("abcdefghijkl", 9) == "abcd...kl");
  CHECK(shortened("abcdefghijkl", 4) == "a...");
  CHECK(shortened("abcdefghijkl", 2) == "..");
  CHECK(shortened("一二三四五六七八", 10) == "一二...八");
  CHECK(shortened("abce\u0301fghije\u0301kl", 9) == "abce\u0301...kl");
  std::string marks = "e";
  while (marks.size() < 100'000) marks += "\u0301";
  CHECK(shortened(marks, 10).size() < 200);
}

TEST_CASE("numbers are written and read") {
  CHECK(counted(1, "wave") + counted(2, "wave") + counted(0, "match", "matches") == "1 wave2 waves0 matches");
  CHECK(hexadecimal(0) + hexadecimal(0x1F00) == "0x00x1f00");
  CHECK(parse_number("0X1f") == 31);
  CHECK(parse_number("18446744073709551615") == ~std::uint64_t{0});
  for (const char* const text : {"", "0x", "-1", "1f", "18446744073709551616"}) CHECK(!parse_number(text));
}
