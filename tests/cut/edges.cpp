// Cutters and locators that fail or stop early.
#include <doctest/doctest.h>

#include "tests/support/failing_allocator.hpp"
#include "tests/support/scan_log.hpp"

using namespace wavescan;
using namespace wavescan::support;

TEST_CASE("whichever call of its sink fails, a cutter stops there and says where in the trace") {
  struct Sink final : CutSink {
    Result<> write(std::size_t range, Bytes /*piece*/) override { return close(range); }
    Result<> close(std::size_t /*range*/) override { return --left == 0 ? fail(Cause::stopped_by_caller) : Result<>{}; }
    int left = 0;
  };
  // After the context: half a byte, two bytes, half a byte; or a reset and its TIMESTAMP. Then padding, and the end.
  struct Row {
    const char* hex;
    int calls;
    std::uint64_t start, end;
  };
  for (const Row& row : {Row{"9101000000000000 834ff1ff3ff8", 6, 9, 12},
                         {"11800f0000000000 0600 0020 0600 0100001000000000", 5, 10, 12}}) {
    for (int failing = 1; failing <= row.calls + 1; ++failing) {
      TestMemory memory;
      Sink sink;
      sink.left = failing;
      Cutter cutter(memory, {});
      must(cutter.add({{row.start}, ByteOffset{row.start + 1}}));
      const Result<> stopped = fail(Cause::stopped_by_caller, {failing == 1 ? row.start : row.end});
      CHECK(cutter.feed(from_hex(row.hex), true, sink) == (failing <= row.calls ? stopped : Result<>{}));
      CHECK(sink.left == (failing <= row.calls ? 0 : 1));
    }
  }
}

TEST_CASE("a range that could not be added is not cut") {
  for (std::size_t doomed = 0; doomed < 3; ++doomed) {
    ScanLog log;
    const auto work = [&](Memory& memory) -> Result<> {
      Cutter cutter(memory, {});
      CHECK(cutter.add({{8}}) == fail(Cause::allocation_failed));
      TRY(cutter.add({{10}}));
      return cutter.feed(from_hex("9101000000000000 18 28 38"), true, log);
    };
    CHECK(fail_allocation(doomed, work).result);
    CHECK(log.cuts == std::vector<ByteVector>{from_hex("9101000000000000 38")});
  }
}

TEST_CASE("a locator of times is done as soon as it knows, but finds none in a trace without data") {
  using Unit = Selection::Unit;
  const ByteVector trace = from_hex("9101000000000000 08 08 08 09");  // Times 4, 8 and 12, and part of a token.
  for (const Selection& selection : {Selection{Unit::cycles, 8}, {Unit::cycles, 8, 12}, {Unit::cycles, 8, 13}}) {
    TestMemory memory;
    Locator locator(memory, selection, {});
    must(locator.feed(trace, false));
    CHECK(locator.begin() == ByteOffset{9});
    CHECK(locator.done() == (selection.end != 13U));
    CHECK(locator.scanner().joiner.held().empty() == locator.done());
  }
  CHECK(locate(trace, {Unit::bytes, 9}) == ByteRange{{9}});
  CHECK(!locate(from_hex("9101000000000000 0000"), {Unit::cycles, 0}));
}
