#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "core/cut/context.hpp"
#include "tests/support/captures.hpp"
#include "tests/support/chunks.hpp"
#include "tests/support/failing_allocator.hpp"
#include "tests/support/scan_oracles.hpp"
#include "tests/support/token_list.hpp"
#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::support;
using enum Generation;
using enum Selection::Unit;

namespace {

constexpr std::uint64_t highest = ~std::uint64_t{0};

ByteRange between(std::uint64_t begin, std::uint64_t end) { return {{begin}, ByteOffset{end}}; }
ByteRange from_token(NibbleOffset token) { return {token.byte()}; }
ByteRange through(NibbleOffset first, NibbleOffset last) { return between(first.byte().value, last.byte().value + 1); }

Result<> try_cut(Bytes trace, const ByteRange& range) {
  TestMemory memory;
  ScanLog log;
  Cutter cutter(memory, {});
  TRY(cutter.add(range));
  return cutter.feed(trace, true, log);
}

std::optional<ByteRange> range_of_dispatch(const TraceBuilder& trace, std::uint64_t index = 0) {
  return locate(trace.bytes(), {dispatches, index, index + 1});
}

}  // namespace

TEST_CASE("the bytes of a gfx9 cut's context") {
  TraceBuilder trace(gfx9);
  must(trace.state.write({1, 2}, Register::rsrc3, 0xAABBCCDD));
  must(trace.state.enable_markers());
  must(trace.state.agent_info(AgentInfo::counter_interval, 0x40));
  must(trace.state.user_data({}, realtime_register, 5));
  must(trace.state.user_data({}, realtime_register, 0x1234));
  must(trace.state.marker_header({1, 1}, MarkerType::size_low));
  trace.wait(40);
  const NibbleOffset first = trace.end_wave({});
  trace.end_wave({});
  CHECK(cut(trace.bytes(), through(first, first)) ==
        from_hex("11a00f0000000000 0020 0100d99a78563412"
                 "450e00000000 451000000000 451200000000 451800000000 451a00000000"
                 "451c00000000 451e00000000 452400000000 452600000000 455addccbbaa"
                 "828c42c300524f43 828c42c306010400 828c42c304010000 828c43c305000000 828c43c334120000"
                 "0600 00000000000000000000000000000000"));
}

TEST_CASE("the bytes of a gfx12 cut's context") {
  TraceBuilder trace(gfx12);
  must(trace.state.enable_markers());
  must(trace.state.agent_info(AgentInfo::realtime_khz, 100'000));
  must(trace.state.load({0x1'0000'0002, 0x3'0000'0004, 0x5000}, {1, 0}));
  const NibbleOffset first = trace.put(Kind::time);
  const auto word = [](const std::string& hex, const char* slot = "00") {
    return "09" + std::string(slot) + "42c3" + hex;
  };
  std::string expected = "1102000000000000" + word("00524f43") + word("06006a18");
  for (const char* hex : {"04050000", "02000000", "04060000", "01000000", "04010000", "00500000", "04040000",
                          "00000000", "04020000", "04000000", "04030000", "03000000", "04000000", "02000000"}) {
    expected += word(hex);
  }
  // The loads have overwritten what queue (0, 0) had staged, which was nothing.
  for (const char* hex : {"04010000", "04020000", "04030000", "04040000", "04050000", "04060000"})
    expected += word(hex) + word("00000000");
  for (const char* hex : {"04010000", "00500000", "04020000", "04000000", "04030000", "03000000", "04040000",
                          "00000000", "04050000", "02000000", "04060000", "01000000"}) {
    expected += word(hex, "02");
  }
  CHECK(cut(trace.bytes(), from_token(first)) == from_hex(expected + "08"));
}

TEST_CASE("a cut can begin at any word of a long realtime packet") {
  TraceBuilder trace(gfx9);
  must(trace.state.enable_markers());
  const std::size_t first = trace.bytes().size();
  // The packet's last word looks like the opener that follows it.
  for (const std::uint32_t word : {0x5005U, 3U, 4U, 2U, 7U, 5U, 5U, 8U, 0U, 9U})
    must(trace.state.user_data({}, realtime_register, word));
  for (std::size_t word = 0; word < 10; ++word) {
    std::vector<std::uint64_t> found;
    const ScanLog log = scan(cut(trace.bytes(), {{first + 8 * word}}));
    for (const RealtimePair& pair : log.realtime) found.push_back(pair.realtime);
    CHECK(found == (word <= 3 ? std::vector{0x5'0000'0002UL, 9UL} : std::vector{9UL}));
  }
}

TEST_CASE("a long context comes in pieces, all of which are known as context") {
  struct Sink final : CutSink {
    Result<> write_context(std::size_t /*range*/, Bytes piece) override {
      longest = std::max(longest, piece.size());
      context_size += piece.size();
      return {};
    }
    Result<> write(std::size_t /*range*/, Bytes /*piece*/) override { return {}; }
    std::size_t longest = 0;
    std::size_t context_size = 0;
  };
  for (const Generation generation : all_generations) {
    TraceBuilder trace(generation);
    must(trace.state.enable_markers());
    for (std::uint64_t id = 1; id <= 100; ++id) must(trace.state.load({.id = id, .address = id << 20U, .size = 4096}));
    const ByteRange range = from_token(trace.dispatch({}, {.entry = 100U << 20U}));
    const ByteVector piece = cut(trace.bytes(), range);
    CHECK(scan(piece).dispatches.at(0).entry == Pc{0, 100});

    TestMemory memory;
    Sink sink;
    Cutter cutter(memory, {});
    must(cutter.add(range));
    must(cutter.feed(trace.bytes(), true, sink));
    CHECK(sink.context_size == piece.size() - (trace.bytes().size() - range.begin.value));
    CHECK(sink.context_size > 2 * TokenWriter::piece_size);
    CHECK(sink.longest <= TokenWriter::piece_size + 8);
  }
}

TEST_CASE("the queue written last comes last in the context") {
  TraceBuilder trace(gfx11);
  for (const std::size_t index : {5U, 2U, 2U, 2U, 2U, 7U, 7U, 7U, 5U})
    must(trace.state.write(Queue::at(index), Register::rsrc1, 1));
  trace.put(Kind::reg, {{Field::compute, 1}, {Field::pipe, 2}, {Field::address, 0x30}});  // Not one of the ten.
  const NibbleOffset first = trace.put(Kind::time);
  const std::vector<Token> tokens = tokens_of(cut(trace.bytes(), from_token(first)));
  REQUIRE(tokens.size() == 32);
  CHECK(std::array{queue_of(tokens[1]).index(), queue_of(tokens[11]).index(), queue_of(tokens[21]).index()} ==
        std::array<std::size_t, 3>{2, 7, 5});
}

TEST_CASE("a cut from any byte, to the end or to any byte, is faithful") {
  Random random(1);
  for (const Generation generation : all_generations) {
    const ByteVector trace = synthetic_capture(generation, 1, {.dispatches = 4, .instructions = 8}).bytes;
    for (std::uint64_t begin = 0; begin < trace.size(); begin += random.between(1, 5)) {
      const ByteRange range =
          random.one_in(2) ? ByteRange{{begin}} : between(begin, random.between(begin + 1, trace.size()));
      CAPTURE(generation);
      CAPTURE(begin);
      REQUIRE(is_faithful_cut(trace, range, cut(trace, range)));
    }
  }
}

TEST_CASE("a cut is known by its context, after which it has the bytes of its original") {
  Random random(7);
  for (const Generation generation : all_generations) {
    CAPTURE(generation);
    const ByteVector trace = synthetic_capture(generation, 1, {.dispatches = 4, .instructions = 8}).bytes;
    CHECK(!end_of_context(trace));
    const std::uint64_t first = scan(trace).dispatches.at(0).offset.byte().value;
    for (std::uint64_t begin = first; begin + 400 < trace.size(); begin += random.between(1, 9)) {
      CAPTURE(begin);
      const ByteVector piece = cut(trace, between(begin, begin + 400));
      const std::size_t end = end_of_context(piece).value().value;
      REQUIRE(end + 25 < piece.size());
      REQUIRE(!std::ranges::search(trace, Bytes(piece).subspan(end, piece.size() - end - 25)).empty());
      REQUIRE(!end_of_context(Bytes(piece).first(end - 1)));
    }
  }
  CHECK(!end_of_context({}));
}

TEST_CASE("only ten compute writes to one queue, in their order and at no time, are a context") {
  // The last write's compute flag, pipe, delta and address; and where the original's bytes begin, or 0.
  using Row = std::array<std::uint64_t, 5>;
  for (const Row& row :
       {Row{1, 0, 0, 0x28, 89}, {0, 0, 0, 0x28, 0}, {1, 1, 0, 0x28, 0}, {1, 0, 1, 0x28, 0}, {1, 0, 0, 0x2D, 0}}) {
    TraceBuilder trace(gfx11);
    for (std::uint8_t number = 0; number < 9; ++number) must(trace.state.write({}, static_cast<Register>(number), 1));
    trace.put(Kind::reg,
              {{Field::compute, row[0]}, {Field::pipe, row[1]}, {Field::delta, row[2]}, {Field::address, row[3]}});
    trace.put(Kind::reg, {{Field::delta, 1}});
    CHECK(end_of_context(trace.bytes()).value_or(ByteOffset{}).value == row[4]);
  }
}

TEST_CASE("many ranges in one pass and in any chunks give what each gives alone") {
  Random random(2);
  for (const Generation generation : all_generations) {
    for (const bool shaped : {true, false}) {
      ByteVector trace = shaped ? synthetic_capture(generation, 2, {.instructions = 100}).bytes
                                : random_trace(generation, 1500, random);
      trace.pop_back();
      std::vector<ByteRange> ranges{between(0, trace.size()), between(0, 8), between(3, 9),
                                    between(trace.size() - 1, trace.size())};
      while (ranges.size() < 40) {
        const std::uint64_t begin = random.below(trace.size());
        ranges.push_back(
            between(begin, std::min(begin + random.between(1, random.one_in(2) ? 12 : 3000), trace.size())));
      }
      std::vector<ByteVector> alone;
      for (const ByteRange& range : ranges) {
        alone.push_back(cut(trace, range));
        CHECK(is_faithful_cut(trace, range, alone.back()));
      }
      for (const std::size_t longest : {1U, 40U, 100'000U}) {
        TestMemory memory;
        ScanLog log;
        Cutter cutter(memory, {});
        for (const ByteRange& range : ranges) must(cutter.add(range));
        must(feed_in_chunks(trace, longest, random,
                            [&](Bytes chunk, bool last) { return cutter.feed(chunk, last, log); }));
        CHECK(log.closed.size() == ranges.size());
        CHECK(log.cuts == alone);
      }
    }
  }
}

TEST_CASE("a cut resumes from a scan's snapshot, wherever that was taken") {
  for (const Generation generation : all_generations) {
    const ByteVector trace = synthetic_capture(generation, 3, {.dispatches = 3, .instructions = 4}).bytes;
    TestMemory memory;
    IdleScanListener idle;
    Scanner scanner(memory, {.times = ScanTimes::clock_only});
    for (std::size_t split = 0; split + 8 < trace.size(); split += 3) {
      Cutter cutter(memory, {});
      ScanLog log;
      must(cutter.resume(scanner));
      must(cutter.add({{split}}));
      must(cutter.feed(Bytes(trace).subspan(split), true, log));
      REQUIRE(log.cuts.at(0) == cut(trace, {{split}}));
      must(scanner.feed(Bytes(trace).subspan(split, 3), false, idle));
    }
  }
}

TEST_CASE("half bytes at either end become NOPs") {
  TraceBuilder trace(gfx11);
  trace.put(Kind::valu_inst, {{Field::wave, 31}});
  const NibbleOffset middle = trace.put(Kind::wave_ready, {{Field::mask, 0xFFFF}});
  trace.put(Kind::valu_inst, {{Field::wave, 31}});
  REQUIRE(middle.is_high());
  ByteVector expected = from_hex("9101000000000000 40f1ff0f");
  expected.resize(expected.size() + 16);
  CHECK(cut(trace.bytes(), through(middle, middle)) == expected);
}

TEST_CASE("a range in which no token starts has none, although the next starts at a high nibble") {
  TraceBuilder trace(gfx11);
  trace.put(Kind::valu_inst);
  trace.put(Kind::wave_ready, {{Field::mask, 0xFFFF}});
  REQUIRE(trace.put(Kind::valu_inst).value == 25);
  ByteVector expected = from_hex("9101000000000000");
  expected.resize(expected.size() + 16);
  CHECK(cut(trace.bytes(), between(10, 11)) == expected);
}

TEST_CASE("no piece of a cut is empty") {
  struct Sink final : CutSink {
    Result<> write(std::size_t /*range*/, Bytes piece) override {
      sizes.push_back(piece.size());
      return {};
    }
    std::vector<std::size_t> sizes;
  };
  TestMemory memory;
  Sink sink;
  Cutter cutter(memory, {});
  must(cutter.add(between(9, 10)));  // Only a NOP starts here, at the high nibble.
  must(cutter.feed(from_hex("9101000000000000 0300 08"), true, sink));
  CHECK(sink.sizes == std::vector<std::size_t>{8, 1, 16});
}

TEST_CASE("an incomplete last token stays in a cut to the end, except on gfx9") {
  for (const Generation generation : all_generations) {
    TraceBuilder trace(generation);
    const NibbleOffset first = trace.put(Kind::wave_start);
    trace.put(Kind::reg);
    const ByteVector shortened = copy_of(trace.tokens.bytes().first(first.byte().value + 4 + 5));
    const std::size_t context = generation == gfx9 ? 18 : 8;
    CHECK(cut(shortened, from_token(first)).size() == context + 4 + (generation == gfx9 ? 0 : 5));
    CHECK(cut(shortened, between(first.byte().value, shortened.size() - 1)).size() == context + 4 + 16);
  }
}

TEST_CASE("a gfx9 cut keeps its time across a TIME_RESET, from whichever side it is cut") {
  TraceBuilder trace(gfx9);
  const auto reset = [&] { return trace.put(Kind::misc, {{Field::type, 1}, {Field::delta, 255}}); };
  const NibbleOffset start = trace.start_wave({});
  const NibbleOffset first_reset = reset();
  const NibbleOffset waiting = trace.end_wave({});
  trace.put(Kind::timestamp, {{Field::value, 0x1234'5678'9AB1 + 4 + 50'003}});
  reset();
  const NibbleOffset between_resets = trace.start_wave({});
  reset();
  trace.wait(8);
  const NibbleOffset end = trace.end_wave({});
  const auto lifetime = [&](NibbleOffset first, NibbleOffset last) {
    std::vector<Token> tokens = tokens_of(cut(trace.bytes(), through(first, last)));
    std::erase_if(tokens,
                  [](const Token& token) { return token.kind != Kind::wave_start && token.kind != Kind::wave_end; });
    return tokens.back().time.value - tokens.front().time.value;
  };
  CHECK(lifetime(start, waiting) == 50'000);
  CHECK(lifetime(waiting, end) == 1020 + 8);
  CHECK(lifetime(between_resets, end) == 8);

  // A cut that begins with the reset itself holds the whole gap. One that begins just after it holds none.
  const auto time_of_end = [&](NibbleOffset first) {
    const std::vector<Token> tokens = tokens_of(cut(trace.bytes(), through(first, waiting)));
    return std::ranges::find(tokens, Kind::wave_end, &Token::kind)->time.value;
  };
  CHECK(time_of_end(first_reset) - time_of_end(waiting) == 50'000);
  // Between 18 bytes of context and 16 of padding, a TIMESTAMP is added only for a selected reset that it answers.
  CHECK(cut(trace.bytes(), through(waiting, waiting)).size() == 18 + 2 + 16);
  CHECK(cut(trace.bytes(), through(first_reset, between_resets)).size() == 18 + 2 + 2 + 8 + 2 + 4 + 16);
}

TEST_CASE("a cut carries the header that is in force") {
  TraceBuilder trace(gfx11);
  trace.put(Kind::header, {{Field::version, 3}, {Field::cu, 5}});
  const NibbleOffset first = trace.put(Kind::time);
  CHECK(must(detect_header(cut(trace.bytes(), from_token(first)))).target_cu() == 5);
}

TEST_CASE("ranges that are empty, reversed, past the end or already passed are errors") {
  const ByteVector trace = synthetic_capture(gfx12, 1).bytes;
  const Result<> past_end = fail(Cause::range_past_end, {trace.size()});
  CHECK(try_cut(trace, between(9, 9)) == fail(Cause::empty_range, {9}));
  CHECK(try_cut(trace, between(highest - 3, 10)) == fail(Cause::empty_range, {highest - 3}));
  CHECK(try_cut(trace, between(highest - 3, highest)) == past_end);
  CHECK(try_cut(trace, between(10, highest)) == past_end);
  CHECK(try_cut(trace, between(10, trace.size() + 1)) == past_end);
  CHECK(try_cut(trace, {{trace.size()}}) == past_end);
  CHECK(try_cut(Bytes(trace).subspan(8), between(0, 10)) == fail(Cause::not_a_trace));

  TestMemory memory;
  ScanLog log;
  Cutter cutter(memory, {});
  must(cutter.feed(Bytes(trace).first(120), false, log));
  CHECK(cutter.add(between(119, 200)) == fail(Cause::range_already_passed, {119}));
  must(cutter.add(between(120, 200)));
  must(cutter.feed(Bytes(trace).subspan(120, 200), false, log));
  CHECK(cutter.done());
  CHECK(cutter.add(between(1000, 2000)) == fail(Cause::range_already_passed, {1000}));
  CHECK(log.cuts.at(0) == cut(trace, between(120, 200)));
}

TEST_CASE("a cutter or a locator that is done takes any further chunks, and reads none") {
  TraceBuilder trace(gfx12);
  const ByteRange range = from_token(trace.dispatch({}));
  const ByteVector junk(16, std::byte{0xFF});
  TestMemory memory;
  ScanLog log;
  Cutter cutter(memory, {});
  must(cutter.add(range));
  must(cutter.feed(trace.bytes(), true, log));
  CHECK(cutter.feed(junk, true, log));
  CHECK(log.cuts.at(0) == cut(trace.bytes(), range));

  Locator locator(memory, {bytes, 9, 12}, {});
  CHECK(locator.feed(junk, true));
  CHECK(locator.range() == between(9, 12));
}

TEST_CASE("a cut from a large chunk copies none of it") {
  ByteVector trace = synthetic_capture(gfx9, 1).bytes;
  trace.resize(4'000'000);
  TestMemory memory(200'000);
  ScanLog log;
  Cutter cutter(memory, {});
  must(cutter.add(between(100, 2000)));
  CHECK(cutter.feed(trace, false, log));
}

TEST_CASE("each dispatch of a capture is cut to the end of its last wave, with or without events") {
  Random random(3);
  for (const Generation generation : all_generations) {
    for (const bool events : {true, false}) {
      const Capture capture = synthetic_capture(generation, random.next(), {.dispatches = 12, .events = events});
      for (std::uint64_t index = 0; index < 12; ++index) {
        const ByteRange expected = capture.dispatches[index].extent.range;
        TestMemory memory;
        Locator locator(memory, {dispatches, index, index + 1}, {});
        must(feed_in_chunks(capture.bytes, 300, random,
                            [&](Bytes chunk, bool last) { return locator.feed(chunk, last); }));
        CHECK(locator.range() == expected);
        const ByteVector piece = cut(capture.bytes, expected);
        CHECK(is_faithful_cut(capture.bytes, expected, piece));
        CHECK(scan(piece).dispatches.at(0).entry == capture.dispatches[index].entry);
      }
      ByteRange several = capture.dispatches[3].extent.range;
      for (const std::size_t index : {4U, 5U})
        several.end = std::max(several.end, capture.dispatches[index].extent.range.end);
      CHECK(locate(capture.bytes, {dispatches, 3, 6}) == several);
      CHECK(locate(capture.bytes, {dispatches, 11}) == capture.dispatches[11].extent.range);
      for (const Selection& missing :
           {Selection{dispatches, 12, 13}, {dispatches, 11, 13}, {dispatches, 12}, {dispatches, highest}}) {
        CHECK(!locate(capture.bytes, missing));
      }
    }
  }
}

TEST_CASE("a dispatch's extent") {
  for (const Generation generation : all_generations) {
    CAPTURE(generation);
    TraceBuilder trace(generation);
    const auto switch_context = [&](std::uint64_t count) { trace.put(Kind::wave_start, {{Field::count, count}}); };
    trace.start_wave({.cu = 1});  // Of no dispatch that the trace shows.
    const NibbleOffset first = trace.dispatch({});
    CHECK(range_of_dispatch(trace) == through(first, first));

    // All waves so far have ended, and a flush has been traced, but more waves come.
    trace.start_wave({});
    trace.end_wave({});
    must(trace.state.event({}, EventId::cs_partial_flush));
    trace.dispatch({0, 1});
    trace.start_wave({.cu = 2}, {0, 1});
    trace.start_wave({});
    CHECK(range_of_dispatch(trace) == from_token(first));

    // A wave that has been saved has not ended.
    switch_context(66);
    trace.end_wave({});
    trace.dispatch({});
    CHECK(range_of_dispatch(trace) == from_token(first));
    switch_context(68);
    NibbleOffset last = trace.end_wave({});
    if (generation != gfx9) {
      last = trace.put(Kind::new_pc);
      trace.put(Kind::new_pc, {{Field::wave, 1}});
    }
    trace.end_wave({.cu = 1});
    CHECK(range_of_dispatch(trace) == through(first, last));

    // A wave whose end was lost is over when another takes its place.
    must(trace.tokens.pad(0));
    const NibbleOffset successor = trace.start_wave({.cu = 2});
    CHECK(range_of_dispatch(trace, 1)->end == successor.byte());
  }
}

TEST_CASE("where dispatches end among the waves of other queues and places, and how soon that is known") {
  // d, q: a dispatch on the first queue, on another. a, b, c: a wave starts, and A, B, C: it ends. Only a is of the
  // first queue; b has its slot on another SIMD, c the next slot. In a's place, o: the other queue starts a wave;
  // s, r, x: a save, a restore, a reserved count; p: a NEW_PC. The range ends at |, and the locator is done at !.
  // The trace begins with a dispatch, and the digit says how many are selected.
  for (const std::string_view script :
       {"1aAqaA|d!", "1adA|c!", "1adAp|q!", "1aA|qoApd!", "1aA|opd!", "1aA|Apd!", "1aAbBp|d!", "1aAcCcp|d!", "1aaA|d!",
        "1axA|d!", "1arA|d!", "1asda|sc!", "1asdarA|c!", "2aqbBA|", "2aqbB", "2aqbBqdA|c!"}) {
    WaveScript trace(gfx1250, {{Field::sa, 1}, {Field::cu, 2}, {Field::simd, 3}});
    TestMemory memory;
    Locator locator(memory, {dispatches, 0, script[0] == '1' ? 1U : 2U}, {});
    std::size_t fed = 0;
    std::size_t last = 0;  // Where the latest token starts.
    std::array<std::size_t, 2> ends{};
    for (const char step : script.substr(1)) {
      const WavePlace place{1, 2, static_cast<std::uint8_t>(step == 'b' || step == 'B' ? 0 : 3),
                            static_cast<std::uint8_t>(step == 'c' || step == 'C' ? 2 : 1)};
      const Queue queue = Queue::at(std::string_view("qbco").contains(step) ? 1U : 0U);
      CHECK_MESSAGE(locator.done() == (step == '!'), script);
      if (step == '|') ends = {last + 1, fed};
      if (step == '|' || step == '!') continue;
      last = trace.bytes().size();
      if (step == 'd' || step == 'q') must(trace.state.launch(queue, 1));
      if (std::string_view("abco").contains(step)) trace.start_wave(place, queue);
      if (step < 'a') trace.end_wave(place);
      if (step == 'p') trace.put(Kind::new_pc, {{Field::wave, 1}});
      if (const std::size_t at = std::string_view("srx").find(step); at < 3) {
        const FieldValue count{Field::count, std::array{66U, 68U, 80U}[at]};
        trace.put(Kind::wave_start, {{Field::sa, 1}, {Field::cu, 2}, {Field::simd, 3}, {Field::wave, 1}, count});
      }
      must(trace.tokens.pad(16));
      must(locator.feed(trace.tokens.bytes().subspan(fed), false));
      fed = trace.bytes().size();
    }
    must(locator.feed({}, true));
    const std::uint64_t end = locator.range().value().end.value_or(ByteOffset{}).value;
    CHECK_MESSAGE((ends[0] <= end && end <= ends[1]), script);
  }
}

TEST_CASE("following waves takes memory for those that run, not for the trace") {
  TraceBuilder trace(gfx12);
  for (int count = 0; count < 30'000; ++count) {
    must(trace.state.launch({}, 1));
    trace.start_wave({});
    trace.end_wave({});
  }
  TestMemory memory(400'000);
  Locator locator(memory, {dispatches, 29'999, 30'000}, {});
  CHECK(locator.feed(trace.tokens.bytes(), true));
  CHECK(locator.range().has_value());
}

TEST_CASE("a range of times selects exactly the tokens of those times") {
  Random random(4);
  for (const Generation generation : all_generations) {
    const ByteVector trace = synthetic_capture(generation, 4, {.instructions = 60}).bytes;
    const std::vector<Token> tokens = tokens_of(trace);
    const auto first_at = [&](std::uint64_t time) -> std::optional<ByteOffset> {
      const auto token = std::ranges::lower_bound(tokens, Cycles{time}, {}, &Token::time);
      return token == tokens.end() ? std::nullopt : std::optional(token->offset.byte());
    };
    for (int round = 0; round < 40; ++round) {
      const std::uint64_t begin = random.pick(tokens).time.value + random.below(2);
      const std::uint64_t end = std::max(begin + 1, random.pick(tokens).time.value + random.below(2));
      TestMemory memory;
      Locator locator(memory, {cycles, begin, end}, {});
      must(feed_in_chunks(trace, round % 2 == 0 ? 30 : 9000, random,
                          [&](Bytes chunk, bool last) { return locator.feed(chunk, last); }));
      CHECK(locator.range() == (first_at(begin) == first_at(end)
                                    ? std::nullopt
                                    : std::optional(ByteRange{*first_at(begin), first_at(end)})));
    }
    CHECK(locate(trace, {cycles, 100}) == ByteRange{*first_at(100)});
    CHECK(locate(trace, {cycles, 100, highest}) == ByteRange{*first_at(100)});
    CHECK(!locate(trace, {cycles, tokens.back().time.value + 1}));
    CHECK(locate(trace, {bytes, 5, 70}) == between(5, 70));
    TestMemory memory;
    CHECK(Locator(memory, {cycles, 5, 5}, {}).feed(trace, true) == fail(Cause::empty_range));
  }
}

TEST_CASE("a time is found although gfx9's clock steps back after it") {
  TraceBuilder trace(gfx9);
  trace.wait(800);
  const NibbleOffset sought = trace.put(Kind::wave_end, {{Field::delta, 1}});
  trace.put(Kind::misc, {{Field::type, 1}});
  trace.put(Kind::timestamp, {{Field::value, 0x1234'5678'9AB1 + 4 + 100}});
  CHECK(locate(trace.bytes(), {cycles, 804}) == from_token(sought));
}

TEST_CASE("a fault after the selection does not fail it") {
  Capture capture = synthetic_capture(gfx12, 1);
  const ByteRange by_time = *locate(capture.bytes, {cycles, 100, 200});
  append(capture.bytes, to_bytes(plain_header(gfx11).word));
  CHECK(locate(capture.bytes, {dispatches, 0, 1}) == capture.dispatches[0].extent.range);
  CHECK(locate(capture.bytes, {cycles, 100, 200}) == by_time);
  TestMemory memory;
  CHECK(Locator(memory, {dispatches, 5, 6}, {}).feed(capture.bytes, true).error().cause == Cause::version_changed);
}

TEST_CASE("a fault in the first token of the selected times fails the selection") {
  TraceBuilder trace(gfx12);
  must(trace.state.enable_markers());
  must(trace.state.marker({}, MarkerType::size_low, 0x1000));
  must(trace.state.marker_header({}, MarkerType::tail));
  const NibbleOffset tail =
      trace.put(Kind::reg, {{Field::delta, 5}, {Field::address, marker_register}, {Field::data, 4}});
  TestMemory memory;
  Locator locator(memory, {cycles, 5}, {.limits = {.code_objects = 0}});
  CHECK(locator.feed(trace.bytes(), true) == fail(Cause::too_many_code_objects, tail.byte()));
}

TEST_CASE("locating and cutting survive the failure of any allocation") {
  const ByteVector trace = synthetic_capture(gfx9, 1).bytes;
  CHECK(fail_each_allocation([&](Memory& memory) -> Result<> {
          Locator locator(memory, {dispatches, 3, 5}, {});
          TRY(locator.feed(trace, true));
          ScanLog log;
          Cutter cutter(memory, {});
          for (int copy = 0; copy < 3; ++copy) TRY(cutter.add(*locator.range()));
          Random random(1);
          return feed_in_chunks(trace, 500, random,
                                [&](Bytes chunk, bool last) { return cutter.feed(chunk, last, log); });
        }) > 20);
}
