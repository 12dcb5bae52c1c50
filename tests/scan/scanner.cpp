#include <doctest/doctest.h>

#include "core/scan/head_start.hpp"
#include "core/scan/totals.hpp"
#include "tests/support/captures.hpp"
#include "tests/support/chunks.hpp"
#include "tests/support/failing_allocator.hpp"
#include "tests/support/scan_oracles.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// A synthetic gfx9 trace, as the 16-bit words after its header. At first each is an instruction that takes 4 cycles.
struct WordTrace {
  static constexpr std::uint16_t instruction = 0x001A, time_reset = 0x2000, timestamp = 0x0001, loss = 0x4000;

  explicit WordTrace(std::size_t count, std::uint16_t word = instruction) : words(count, word) {}

  void put(std::size_t at, std::initializer_list<std::uint16_t> some) {
    for (const std::uint16_t word : some) words[at++] = word;
  }
  /// A TIME_RESET, and a TIMESTAMP of `high` << 16.
  void set_clock(std::size_t at, std::uint16_t high) { put(at, {time_reset, timestamp, 0, high, 0}); }

  [[nodiscard]] ByteVector bytes() const {
    ByteVector all = copy_of(to_bytes(plain_header(Generation::gfx9).word));
    append(all, gsl::as_bytes(gsl::span(words)));
    return all;
  }

  std::vector<std::uint16_t> words;
};

/// Holds a scan whose second of three chunks had a head start against a plain scan. The chunks meet at these bytes.
bool head_start_agrees(Bytes trace, std::size_t begin, std::size_t end, std::size_t most_matches) {
  TestMemory memory;
  ScanLog expected;
  Scanner plain(memory, {});
  must(plain.feed(trace, true, expected));

  ScanLog log;
  Scanner scanner(memory, {});
  HeadStart ahead(memory, {});
  const Bytes middle = trace.subspan(begin, end - begin);
  must(ahead.run(must(detect_header(trace)).generation, middle, most_matches, [] { return true; }));
  must(scanner.feed(trace.first(begin), false, log));
  must(ahead.finish(scanner, middle, false, log));
  must(scanner.feed(trace.subspan(end), true, log));
  return log.same_records(expected) && scanner.progress.reader.cursor == plain.progress.reader.cursor;
}

}  // namespace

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

TEST_CASE("a head start changes nothing in what a scan says") {
  for (const Generation generation : all_generations) {
    CAPTURE(generation);
    const ByteVector trace = synthetic_capture(generation, 5, {.instructions = 500}).bytes;
    REQUIRE(trace.size() > 5000);
    CHECK(head_start_agrees(trace, 101, trace.size() - 77, trace.size()));
    CHECK(head_start_agrees(trace, 101, trace.size() - 77, 3));
  }
  // Every word starts a token of four words, so a walk from within one never falls into step.
  CHECK(head_start_agrees(WordTrace(4000, 0x000B).bytes(), 10, 7000, 100));

  // The loss has to wait for the TIMESTAMP, which is in the next chunk.
  WordTrace waiting(4000);
  waiting.set_clock(0, 1);
  waiting.put(3000, {WordTrace::time_reset, WordTrace::loss});
  waiting.put(3900, {WordTrace::timestamp, 0, 2, 0});
  CHECK(head_start_agrees(waiting.bytes(), 100, 7000, 100));
}

TEST_CASE("a head start needs 2 KiB, and goes on after each MiB while it is early and has room for the matches") {
  constexpr std::size_t first_stride = 1024 + (std::size_t{1} << 20U);
  ByteVector data(first_stride + 2);
  data[1501] = data[1601] = std::byte{0x40};  // Two losses.
  const auto questions = [&](std::size_t size, std::size_t most_matches, bool is_early) {
    TestMemory memory;
    HeadStart ahead(memory, {.times = ScanTimes::none});
    int asked = 0;
    must(ahead.run(Generation::gfx9, Bytes(data).first(size), most_matches, [&] { return ++asked != 0 && is_early; }));
    return std::pair(asked, memory.used() != 0);
  };
  CHECK(questions(2047, 2, true) == std::pair(0, false));
  CHECK(questions(2048, 2, true) == std::pair(1, true));
  CHECK(questions(2048, 2, false) == std::pair(1, false));
  CHECK(questions(first_stride, 2, true) == std::pair(1, true));
  CHECK(questions(first_stride + 2, 2, true) == std::pair(2, true));
  CHECK(questions(first_stride + 2, 1, true) == std::pair(1, true));
}

TEST_CASE("gfx9's clock is kept without timing the middle of a long chunk, if both of its ends set the clock") {
  const auto skips = [](const WordTrace& written) {
    const ByteVector trace = written.bytes();
    const ScanOptions options{.times = ScanTimes::clock_only};
    TestMemory memory;
    ScanLog expected;
    ScanLog log;
    Scanner plain(memory, options);
    Scanner scanner(memory, options);
    must(plain.feed(trace, true, expected));
    must(HeadStart(memory, options).finish(scanner, trace, true, log));
    const TokenReader& ours = scanner.progress.reader;
    const TokenReader& timed = plain.progress.reader;
    CHECK((log.same_records(expected) && log.events.size() == 1 && ours.time() == timed.time() &&
           ours.clock.anchor(ours.cursor.elapsed) == timed.clock.anchor(timed.cursor.elapsed)));
    return ours.cursor.elapsed < timed.cursor.elapsed / 2;
  };
  constexpr std::size_t count = 65'536;  // The shortest that is worth it. A sixteenth is 4096 words.
  const auto trace_with = [](std::size_t words, std::size_t first_reset, std::size_t last_reset) {
    WordTrace trace(words);
    trace.set_clock(first_reset, 0x100);
    trace.put(20'000, {WordTrace::loss});
    trace.set_clock(last_reset, 0x200);
    return trace;
  };
  CHECK(skips(trace_with(count, 0, count - 10)));
  CHECK(skips(trace_with(count, 3000, count - 3000)));
  CHECK(!skips(trace_with(count - 1, 0, count - 10)));
  CHECK(!skips(trace_with(count, 30'000, count - 10)));
  // The time before the origin counts, even where hardly any passes at the two ends.
  WordTrace late(count, 0);
  late.put(0, {WordTrace::instruction});
  late.put(10'000, {WordTrace::instruction, WordTrace::instruction, WordTrace::loss});
  late.set_clock(30'000, 0x100);
  late.set_clock(count - 10, 0x200);
  CHECK(!skips(late));
  WordTrace early = trace_with(count, 0, 40'000);
  CHECK(!skips(early));
  // Read from 128 words before the end, the address in this INST_PC looks like a TIME_RESET and a TIMESTAMP.
  early.put(count - 129, {0x000B, WordTrace::time_reset, WordTrace::timestamp, 0, 0x0300, 0});
  CHECK(!skips(early));
}

TEST_CASE("a scan with times that takes over after a TIME_RESET waits for the TIMESTAMP") {
  WordTrace written(100);
  written.set_clock(0, 1);
  written.put(10, {WordTrace::time_reset});
  written.put(30, {WordTrace::loss});
  written.put(90, {WordTrace::timestamp, 0, 2, 0});
  const ByteVector trace = written.bytes();
  TestMemory memory;
  ScanLog log;
  Scanner first(memory, {.times = ScanTimes::clock_only});
  must(first.feed(Bytes(trace).first(50), false, log));
  Scanner second(memory, {});
  must(second.assign(first));
  must(second.feed(Bytes(trace).subspan(50, 50), false, log));
  CHECK(log.events.empty());
  must(second.feed(Bytes(trace).subspan(100), true, log));
  // The reset is 2^16 - 4 cycles after the origin, and 19 instructions follow it.
  CHECK(log.events == std::vector{Event{EventKind::packet_loss, {16 + 4 * 30}, {65'532 + 4 * 19}}});
}

TEST_CASE("the matches of the latest head start are used, if it had as many bytes and the same plan") {
  // The loss is only in the bytes that the head start sees, so a scan reports it only by using those matches.
  WordTrace written(1300);
  const ByteVector clean = written.bytes();
  written.put(1000, {WordTrace::loss});
  const ByteVector lossy = written.bytes();
  const auto losses = [&](bool is_early, std::size_t size, ScanTimes times) {
    TestMemory memory;
    ScanLog log;
    Scanner scanner(memory, {.times = times});
    HeadStart ahead(memory, {});
    must(ahead.run(Generation::gfx9, Bytes(lossy).subspan(8, 2500), 9, [] { return true; }));
    must(ahead.run(Generation::gfx9, Bytes(lossy).subspan(100, 2500), 9, [&] { return is_early; }));
    must(scanner.feed(Bytes(clean).first(100), false, log));
    must(ahead.finish(scanner, Bytes(clean).subspan(100, size), true, log));
    return log.events;
  };
  CHECK(losses(true, 2500, ScanTimes::exact) == std::vector{Event{EventKind::packet_loss, {16 + 4000}, {4000}}});
  CHECK(losses(false, 2500, ScanTimes::exact).empty());
  CHECK(losses(true, 2502, ScanTimes::exact).empty());
  CHECK(losses(true, 2500, ScanTimes::none).empty());
  CHECK(fail_each_allocation([&](Memory& memory) {
          return HeadStart(memory, {}).run(Generation::gfx9, lossy, 9, [] { return true; });
        }) >= 2);
  TestMemory no_memory(0);
  IdleScanListener idle;
  CHECK(Scanner(no_memory, {}).feed(clean, true, idle) == fail(Cause::budget_exceeded, {8}));
}

TEST_CASE("the totals of a scan") {
  struct Counter final : ScanListener {
    Result<> on_dispatch(const Dispatch& dispatch) override { return totals.add(dispatch), Result<>{}; }
    Result<> on_event(const Event& event) override { return totals.add(event), Result<>{}; }
    Result<> on_wave_token(const Token& token) override {
      if (token.kind == Kind::new_pc) CHECK((token.get(Field::wave) == 5 && token.get(Field::pc) == 0x1234));
      return totals.add_wave_token(token), Result<>{};
    }
    ScanTotals totals;
  };
  for (const Generation generation : {Generation::gfx9, Generation::gfx1250}) {
    const bool is_gfx9 = generation == Generation::gfx9;
    TraceBuilder trace(generation);
    must(trace.state.enable_markers());
    must(trace.state.agent_info(AgentInfo::realtime_khz, 25'000));
    must(trace.state.agent_info(AgentInfo::counter_interval, 40));
    for (const std::uint64_t size : {0U, 0U, 4096U}) must(trace.state.load({.id = 1, .address = 4096, .size = size}));
    for (const std::size_t queue : {0U, 5U, 0U}) trace.dispatch(Queue::at(queue));
    for (int count = 0; count < 4; ++count) {
      must(trace.state.event({}, EventId::cs_partial_flush));
      trace.start_wave({});
    }
    trace.put(Kind::wave_start, {{Field::count, 66}});  // A context switch.
    trace.end_wave({});
    trace.put(Kind::new_pc, {{Field::wave, 5}, {Field::pc, 0x1234}});
    trace.lose_packets();
    trace.wait(100);
    if (is_gfx9) trace.put(Kind::misc, {{Field::type, 1}});  // No TIMESTAMP answers it.
    must(trace.tokens.raw(0x09, 2));
    for (const ScanTimes times : {ScanTimes::exact, ScanTimes::clock_only}) {
      TestMemory memory;
      Counter counter;
      Scanner scanner(memory, {.times = times, .interest = Interest::state_and_waves});
      ScanTotals& all = counter.totals;
      all.read_from(scanner);
      CHECK((all.realtime_hz == 0 && all.counter_interval == 0));
      must(scanner.feed(trace.bytes(), true, counter));
      all.read_from(scanner);
      CHECK(std::array{all.dispatches, all.queues, all.pipeline_events, all.code_object_loads, all.wave_starts,
                       all.wave_ends, all.leftover_bits, all.realtime_hz,
                       all.ignored_code_objects} == std::array<std::uint64_t, 9>{3, 2, 4, 1, 4, 1, 8, 25'000'000, 2});
      CHECK((all.size == trace.bytes().size() && all.counter_interval == 40));
      CHECK(all.duration.value == (times == ScanTimes::exact ? 100U : 0U));
      CHECK(all.unknown_clock_gaps == (is_gfx9 ? 1U : 0U));
    }
  }
}
