#include "host/text/json_writer.hpp"

#include <doctest/doctest.h>

#include <limits>

using wavescan::host::JsonWriter;
using namespace std::string_view_literals;

TEST_CASE("JSON has a value of each kind, and null for what is not known") {
  JsonWriter json;
  json.open('{').key(7).row(-1, UINT64_MAX, 0.1, std::numeric_limits<double>::infinity());
  json.key("a").open('[').number(std::optional<int>()).number(std::optional(2.5)).boolean(true).null().raw("{}");
  CHECK(json.close(']').close('}').take() == R"({"7":[-1,18446744073709551615,0.1,null],"a":[null,2.5,true,null,{}]})");
  CHECK(json.row(1).take() == "[1]");
}

TEST_CASE("any bytes become a JSON string that is safe for a terminal") {
  CHECK(JsonWriter().text("\"\\\n\0\x7F\xC2\x9B\xE2\x80\xAE<\xC3\xA9"sv).take() ==
        R"("\"\\\u000a\u0000\u007f\u009b\u202e<)"
        "\xC3\xA9\"");
  CHECK(JsonWriter().text("\xFF-\xED\xA0\x80-\xE2\x82").take() == R"("\ufffd-\ufffd\ufffd\ufffd-\ufffd\ufffd")");
}
