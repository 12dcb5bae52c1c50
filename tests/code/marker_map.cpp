#include <doctest/doctest.h>

#include "core/code/marker_map.hpp"
#include "tests/support/must.hpp"

using namespace wavescan;
using namespace wavescan::support;
using namespace std::string_view_literals;

TEST_CASE("a marker map has functions, scopes and points, from sections that the linker joined") {
  TestMemory memory;
  const MarkerMap map = must(MarkerMap::parse(
      memory,
      "K:gemm@g.hip:1\nF:1:_Z1fv@g.hip:9\r\n\nU:2:main: loop \t\n\0R:3:extra_payload_count=130\nW:64\n"
      "P:3:addr_trace_load@a.hip:5 -> b@c.h:7\nR:9:extra_payload_count=1\nM:shader_clock_shift=4;shader_clock_bits=12"sv));
  REQUIRE(map.markers().size() == 3);
  CHECK(*map.find(1) == Marker{1, MarkerKind::function, "_Z1fv", "g.hip:9"});
  CHECK(*map.find(2) == Marker{2, MarkerKind::scope, "main: loop", ""});
  CHECK(*map.find(3) == Marker{3, MarkerKind::point, "addr_trace_load", "a.hip:5 -> b@c.h:7"});
  CHECK(std::array{map.payload_of(2), map.payload_of(3), map.payload_of(9)} == std::array{0U, 130U, 0U});
  CHECK(map.clock == MarkerClock{12, 4});
  CHECK(map.bad_rows + map.disputed_ids == 0);
}

TEST_CASE("a row of a marker map that makes no sense is counted and left out") {
  for (const std::string_view row :
       {"X:1:a", "U:1", "U:1:@a.hip:1", "U::a", "U:0:a", "U:-1:a", "U:4294967296:a", "R:2:extra_payload_count=65537",
        "R:2:count=1", "R:x:extra_payload_count=1", "M:shader_clock_shift=4", "M:shader_clock_bits=12",
        "M:shader_clock_bits=30;shader_clock_shift=0", "M:shader_clock_bits=12;shader_clock_shift=21"}) {
    CAPTURE(row);
    TestMemory memory;
    const std::string text = std::string(row) + "\nU:2:good";
    const MarkerMap map = must(MarkerMap::parse(memory, text));
    CHECK(map.bad_rows == 1);
    CHECK(map.markers().size() == 1);
    CHECK(map.payload_of(2) + map.clock.bits == 0);
  }
}

TEST_CASE("a marker's payload and clock may be as large as their limits") {
  TestMemory memory;
  const MarkerMap map = must(
      MarkerMap::parse(memory, "P:1:a\nR:1:extra_payload_count=65536\nM:shader_clock_bits=29;shader_clock_shift=3"));
  CHECK(map.payload_of(1) == 65536);
  CHECK(map.clock == MarkerClock{29, 3});
  CHECK(map.bad_rows == 0);
}

TEST_CASE("of two rows with one id the later counts") {
  TestMemory memory;
  const MarkerMap map = must(MarkerMap::parse(memory, "U:1:a\nU:1:a\nP:1:b"));
  CHECK(*map.find(1) == Marker{1, MarkerKind::point, "b", ""});
  CHECK(map.disputed_ids == 1);
}

TEST_CASE("a marker's kind has its name, and a marker may get another name") {
  using enum MarkerKind;
  CHECK(std::array{name(function), name(scope), name(point), name(unknown)} ==
        std::array{"function"sv, "scope"sv, "point"sv, "unknown"sv});
  TestMemory memory;
  MarkerMap map = must(MarkerMap::parse(memory, "U:1:a\n \tF:4294967295:_Z1fv\nK\nWx\nU:1:b\nU:1:c"));
  map.rename(1, "f()");
  CHECK(*map.find(4294967295) == Marker{4294967295, function, "f()", ""});
  CHECK((map.find(2) == nullptr && map.bad_rows == 2 && map.disputed_ids == 2));
}
