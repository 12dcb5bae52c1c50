#include <doctest/doctest.h>

#include "tests/support/captures.hpp"
#include "tests/support/chunks.hpp"
#include "tests/support/failing_allocator.hpp"
#include "tests/support/scan_oracles.hpp"

using namespace wavescan;
using namespace wavescan::support;

TEST_CASE("a scan finds the dispatches that were written, with their times") {
  for (const Generation generation : all_generations) {
    const Capture capture = synthetic_capture(generation, 1, {.dispatches = 12, .instructions = 500});
    const ScanLog log = scan(capture.bytes);
    REQUIRE(log.dispatches.size() == 12);
    for (std::size_t index = 0; index < 12; ++index) {
      const Dispatch& found = log.dispatches[index];
      const Capture::Launched& written = capture.dispatches[index];
      CHECK(found.index == index);
      CHECK(found.offset == written.offset);
      CHECK(found.time == written.time);
      CHECK(found.queue == written.queue);
      CHECK(found.entry == written.entry);
    }
    CHECK(log.events.size() == 12 + 3 + 1);  // Flushes, loads and an unload.
    CHECK(scan(capture.bytes, {.times = ScanTimes::none}).dispatches.back().time == Cycles{});
    CHECK(scan(capture.bytes, {.times = ScanTimes::clock_only}).dispatches.back().time == Cycles{});
  }
}

TEST_CASE("a scan in any chunks says what reading every token says") {
  Random random(2);
  for (const Generation generation : all_generations) {
    for (int round = 0; round < 24; ++round) {
      const ByteVector trace = round % 3 == 0
                                   ? synthetic_capture(generation, random.next(), {.instructions = 200}).bytes
                                   : random_trace(generation, random.below(3000), random);
      const Bytes data = Bytes(trace).first(trace.size() - random.below(std::min<std::size_t>(trace.size() - 7, 9)));
      ScanOptions options{.times = static_cast<ScanTimes>(random.below(3)),
                          .interest = static_cast<Interest>(random.below(2)),
                          .backend = random.pick(all_backends)};
      options.trace.extension_reading = round % 6 == 0 ? ExtensionReading::alloc_bit : ExtensionReading::trailing_bytes;
      if (random.one_in(3)) options.trace.limits.clock_lookahead = random.below(80);
      ScanLog expected;
      must(scan_by_reading(data, options, expected));

      for (const std::size_t longest : {std::size_t{1}, std::size_t{23}, std::size_t{5000}, data.size()}) {
        TestMemory memory;
        ScanLog log;
        Scanner scanner(memory, options);
        must(feed_in_chunks(data, longest, random,
                            [&](Bytes chunk, bool last) { return scanner.feed(chunk, last, log); }));
        CAPTURE(generation);
        CAPTURE(round);
        CHECK(log.same_records(expected));
        CHECK(scanner.leftover_bits() < 72);
      }
    }
  }
}

TEST_CASE("losses and unassigned prefixes are reported with their offsets") {
  for (const Generation generation : all_generations) {
    Random random(3);
    TraceBuilder trace(generation);
    trace.run_instructions(3000, 0, random);
    const NibbleOffset loss = trace.lose_packets();
    const Cycles time = trace.tokens.time();
    trace.run_instructions(3000, 0, random);
    const NibbleOffset unknown = trace.tokens.position();
    if (generation != Generation::gfx9) must(trace.tokens.raw(0x07, 2));
    trace.run_instructions(3000, 0, random);

    const ScanLog log = scan(trace.bytes());
    CHECK(log.events == std::vector{Event{EventKind::packet_loss, loss, time}});
    CHECK(log.unknown_tokens == (generation == Generation::gfx9 ? std::vector<NibbleOffset>{} : std::vector{unknown}));
  }
}

TEST_CASE("memory does not follow the size of a chunk or the density of matches") {
  for (const Generation generation : all_generations) {
    TraceBuilder trace(generation);
    for (int count = 0; count < 100'000; ++count) must(trace.state.launch({}, 1));
    TestMemory memory(std::size_t{140} << 10U);
    IdleScanListener listener;
    Scanner scanner(memory, {});
    CHECK(scanner.feed(trace.tokens.bytes(), true, listener));
    CHECK(scanner.state.latched.dispatch_count == 100'000);
  }
}

TEST_CASE("a header followed by zeros has no data") {
  for (const Generation generation : all_generations) {
    for (const std::size_t nonzero_at : {0U, 8U, 700U, 9999U}) {
      ByteVector trace = copy_of(to_bytes(plain_header(generation).word));
      trace.resize(10'000);
      if (nonzero_at != 0) trace[nonzero_at] = std::byte{0x10};
      TestMemory memory;
      IdleScanListener listener;
      Scanner scanner(memory, {});
      must(scanner.feed(Bytes(trace).first(3), false, listener));
      must(scanner.feed(Bytes(trace).subspan(3), true, listener));
      CHECK(scanner.progress.has_data == (nonzero_at != 0));
    }
  }
}

TEST_CASE("an error ends the scan for good") {
  struct Stopper final : ScanListener {
    Result<> on_dispatch(const Dispatch& dispatch) override {
      return ++calls == 2 ? fail(Cause::stopped_by_caller, dispatch.offset.byte()) : Result<>{};
    }
    int calls = 0;
  } stopper;
  const Capture capture = synthetic_capture(Generation::gfx12, 1);
  TestMemory memory;
  Scanner scanner(memory, {});
  const Result<> stopped = fail(Cause::stopped_by_caller, capture.dispatches[1].offset.byte());
  CHECK(scanner.feed(capture.bytes, false, stopper) == stopped);
  CHECK(scanner.feed({}, true, stopper) == stopped);
  CHECK(stopper.calls == 2);

  ScanLog log;
  Scanner finished(memory, {});
  must(finished.feed(capture.bytes, true, log));
  CHECK(finished.feed({}, true, log) == fail(Cause::already_finished, {capture.bytes.size()}));
  CHECK(Scanner(memory, {}).feed({}, true, log) == fail(Cause::empty_input));
  CHECK(Scanner(memory, {.trace = {.target = GpuTarget{9, 4, 2}}}).feed(capture.bytes, true, log) ==
        fail(Cause::target_mismatch));
}

TEST_CASE("a scan survives the failure of any allocation") {
  const Capture capture = synthetic_capture(Generation::gfx9, 1, {.instructions = 200});
  CHECK(fail_each_allocation([&](Memory& memory) {
          Random random(1);
          IdleScanListener listener;
          Scanner scanner(memory, {});
          return feed_in_chunks(capture.bytes, 3000, random,
                                [&](Bytes chunk, bool last) { return scanner.feed(chunk, last, listener); });
        }) > 5);
}
