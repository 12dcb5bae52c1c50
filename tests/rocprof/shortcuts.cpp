// The ways in which a chunk's scan saves time must change nothing.
#include <doctest/doctest.h>

#include "core/scan/head_start.hpp"
#include "ffi/c/rocprof/chunks/chunked_stream.hpp"
#include "tests/support/captures.hpp"
#include "tests/support/scan_log.hpp"

using namespace wavescan;
using namespace wavescan::support;

TEST_CASE("a head start changes nothing, whether it falls into step or not") {
  Random random(11);
  const ScanOptions options{.times = ScanTimes::clock_only};
  for (const Generation generation : all_generations) {
    CAPTURE(name(generation));
    // A walk that starts inside one of these never finds its way: each half reads as the start of another.
    TraceBuilder lockstep(generation);
    const bool is_gfx9 = generation == Generation::gfx9;
    for (int count = 0; count < 2000; ++count)
      must(lockstep.tokens.raw(is_gfx9 ? 0x0002000200020002 : 0x0009000900090009, 16));
    lockstep.dispatch({});
    const ByteVector long_one = [&] {
      ByteVector bytes = synthetic_capture(generation, 4, {.dispatches = 60}).bytes;
      const ByteVector again = copy_of(Bytes(bytes).subspan(8));
      while (bytes.size() < 1'200'000) append(bytes, again);
      return bytes;
    }();
    for (const ByteVector& trace : {lockstep.bytes(), long_one, random_trace(generation, 9000, random)}) {
      for (std::size_t split = 100; split < 108; split += trace.size() > 1'000'000 ? 5U : 1U) {
        TestMemory memory;
        Scanner plain(memory, options);
        Scanner ahead(memory, options);
        std::array<ScanLog, 2> logs;
        must(plain.feed(trace, false, logs[0]));
        HeadStart head_start(memory, options);
        const Bytes rest = Bytes(trace).subspan(split);
        must(head_start.run(generation, rest, split % 2 == 0 ? 1 : 1'000'000, [] { return true; }));
        must(ahead.feed(Bytes(trace).first(split), false, logs[1]));
        must(head_start.finish(ahead, rest, false, logs[1]));
        CHECK(logs[0].same_records(logs[1]));
        const TokenReader& ours = ahead.progress.reader;
        const TokenReader& theirs = plain.progress.reader;
        CHECK(ours.cursor.position == theirs.cursor.position);
        CHECK(ours.clock.anchor(ours.cursor.elapsed) == theirs.clock.anchor(theirs.cursor.elapsed));
      }
    }
  }
}

TEST_CASE("after a long gfx9 chunk, most of which may go untimed, a cut has the clock of a scan that timed it all") {
  enum class Tail : std::uint8_t {
    answered_reset,
    earlier_reset,
    no_reset,
    clock_before_origin,
    second_reset,
    late_origin
  };
  using enum Tail;
  for (const Tail tail : {answered_reset, earlier_reset, no_reset, clock_before_origin, second_reset, late_origin}) {
    CAPTURE(static_cast<int>(tail));
    Random random(2);
    TraceBuilder trace(Generation::gfx9);
    const auto run = [&](std::size_t bytes) {
      for (const std::size_t end = trace.tokens.bytes().size() + bytes; trace.tokens.bytes().size() < end;) {
        trace.run_instructions(100, 0, random);
      }
    };
    const auto reset = [&] { trace.put(Kind::misc, {{Field::type, std::to_underlying(Gfx9Misc::time_reset)}}); };
    run(300'000);
    trace.wait(400'000);
    trace.dispatch({}, {.entry = 0x4000});
    run(150'000);
    // This makes the tail's reset the second of two, which sets nothing, though it seems to from afar.
    if (tail == second_reset) reset();
    run(150'000);
    if (tail != no_reset && tail != clock_before_origin) trace.wait(400'000);
    if (tail == earlier_reset) run(20'000);
    if (tail == clock_before_origin) {
      reset();
      trace.put(Kind::timestamp, {{Field::value, 0}});
    }
    run(tail == answered_reset ? 1 : 1000);
    const std::size_t idle = tail == late_origin ? 2000 : 0;  // Bytes before the first reset.
    const std::size_t split = trace.tokens.bytes().size() + idle;
    run(100);
    ByteVector bytes = trace.bytes();
    bytes.insert(bytes.begin() + header_size, idle, std::byte{});

    host::ChunkedStream stream({});
    ScanLog log;
    must(stream.scan(0, Bytes(bytes).first(split), log));
    CHECK(log.dispatches.size() == 1);
    const ByteVector expected = cut(bytes, {{split}});
    ByteVector piece(expected.size());
    CHECK(stream.cut(1, Bytes(bytes).subspan(split), {0}, {bytes.size() - split}, piece) == piece.size());
    CHECK(piece == expected);
  }
}
