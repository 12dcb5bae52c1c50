#include <doctest/doctest.h>

#include <functional>
#include <memory>
#include <string>

#include "core/profile/marker_reader.hpp"
#include "core/stitch/decoder.hpp"
#include "tests/profile/rig.hpp"
#include "tests/support/must.hpp"
#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

constexpr std::uint32_t marker_exit = 1;
constexpr std::uint32_t marker_entry(std::uint32_t id) { return id << 2U | 2U; }

/// One slot. A span is logged as "id:begin-end", with a > for each scope around it, and a ? if it has no exit.
class MarkedSlot final : MarkerListener, DecodeListener {
 public:
  explicit MarkedSlot(std::string_view text) : map_(must(MarkerMap::parse(memory_, text))) {}

  void change(std::uint64_t time, bool start, Pc entry = {0x100, 1}) {
    must(reader.add(std::array{Occupancy{.entry = entry, .time = {time}, .start = start}}, {}));
  }
  void word(std::uint64_t time, std::uint32_t value, bool immediate = false, bool privileged = false) {
    must(reader.add({}, {SlotEvent::What::word, {{time}, value, 0, 0, 0, immediate, privileged}}));
  }
  void event(SlotEvent::What what, std::uint64_t time) { must(reader.add({}, {what, {{time}}})); }
  void decode(Bytes trace) {
    const auto decoder = std::make_unique<Decoder>(memory_, TraceOptions{}, Wanted{.occupancy = true, .markers = true},
                                                   static_cast<DecodeListener&>(*this));
    must(decoder->feed(trace, true));
  }
  std::string finish(std::uint64_t time) {
    must(reader.finish({time}));
    return std::exchange(log_, "");
  }

 private:
  Result<> on_slot_event(gsl::span<const Occupancy> earlier, const SlotEvent& next) override {
    return reader.add(earlier, next);
  }
  Result<const MarkerMap*> map_for(Pc entry) override { return entry.code_object_id != 2 ? &map_ : nullptr; }
  Result<> on_word(const MarkerWord& made) override {
    if (on_each_word) on_each_word(made);
    return {};
  }
  Result<> on_span(const MarkerSpan& span) override {
    log_ += std::string(span.around.size(), '>') + std::to_string(span.scope.id) + ':' +
            std::to_string(span.scope.begin.value);
    if (span.ending != MarkerSpan::Ending::point) log_ += '-' + std::to_string(span.end.value);
    log_ += span.ending == MarkerSpan::Ending::none ? "? " : " ";
    return {};
  }

  TestMemory memory_;
  MarkerMap map_;
  MarkerDelays delays_{memory_};
  std::string log_;

 public:
  MarkerReader reader{memory_, delays_, *this};
  std::function<void(const MarkerWord&)> on_each_word;
};

}  // namespace

TEST_CASE("words enter, leave and change scopes, and may come after their wave's end") {
  MarkedSlot slot("U:1:a\nU:2:b\nU:3:c\nP:4:d");
  slot.change(0, true);
  slot.word(10, marker_entry(1));
  slot.word(20, marker_entry(2));
  slot.word(25, 4U << 2U);
  for (const std::uint32_t nothing : {0U, 2U, 3U}) slot.word(26, nothing);
  slot.word(27, marker_exit, false, true);
  slot.word(30, marker_entry(3) | marker_exit);
  slot.word(40, marker_exit);
  slot.change(45, false);
  slot.word(50, marker_exit);
  CHECK(slot.finish(99) == ">>4:25 >2:20-30 >3:30-40 1:10-50 ");
  CHECK(slot.reader.faults == MarkerFaults{});
}

TEST_CASE("payload is no marker, and a new wave owes none") {
  MarkedSlot slot("U:1:a\nP:2:data\nR:2:extra_payload_count=2");
  slot.change(0, true);
  for (const std::uint32_t value : {2U << 2U, marker_entry(1), marker_exit, marker_entry(1), 2U << 2U})
    slot.word(10, value);
  slot.change(20, false);
  slot.change(30, true);
  slot.word(40, marker_exit);
  slot.word(50, marker_entry(7));
  CHECK(slot.finish(99) == "2:10 >2:10 1:10-20? 7:50-99? ");
  CHECK(slot.reader.faults ==
        MarkerFaults{.unknown_ids = 1, .exits_without_scope = 1, .scopes_left_open = 2, .payloads_cut_short = 1});
}

TEST_CASE("words need a wave's start and its map, and a loss of packets ends them") {
  MarkedSlot slot("U:1:a");
  slot.word(1, marker_entry(1));
  slot.change(2, true, {0x100, 2});
  slot.word(3, marker_entry(1));
  slot.change(4, true);
  slot.word(5, marker_entry(1));
  slot.event(SlotEvent::What::loss, 6);
  slot.word(7, marker_exit);
  CHECK(slot.finish(99) == "1:5-6? ");
  CHECK(slot.reader.faults == MarkerFaults{.words_without_wave = 2, .words_without_map = 1, .scopes_left_open = 1});
}

TEST_CASE("a wave keeps its scopes while it is saved away") {
  MarkedSlot slot("U:1:a\nU:2:b");
  slot.change(0, true);
  slot.word(5, marker_entry(1));
  slot.event(SlotEvent::What::save, 10);
  slot.change(10, false);
  slot.change(20, true);
  slot.word(25, marker_entry(2));
  slot.change(30, false);
  slot.change(40, true);
  slot.event(SlotEvent::What::restore, 40);
  slot.word(50, marker_exit);
  CHECK(slot.finish(99) == "2:25-30? 1:5-50 ");
}

TEST_CASE("the decoder gives words, starts and context switches in the order of their tokens") {
  for (const Generation generation : {Generation::gfx10, Generation::gfx11, Generation::gfx12, Generation::gfx1250}) {
    WaveScript trace(generation);
    trace.at(4).start();
    trace.at(10).put(Kind::shader_data, {{Field::data, marker_entry(1)}});
    trace.at(20).start_with_count(66);
    trace.at(100).start_with_count(68);
    trace.at(110).put(Kind::shader_data_short, {{Field::data, marker_entry(2) | marker_exit}});
    trace.at(130).end();
    trace.at(140).start();
    trace.at(150).put(Kind::shader_data, {{Field::data, marker_entry(1)}});
    trace.at(160).end();
    MarkedSlot slot("U:1:a\nU:2:b");
    slot.decode(trace.bytes());
    CHECK(slot.finish(999) == "1:10-110 2:110-130? 1:150-160? ");
  }
}

TEST_CASE("scopes past the deepest are dropped with their exits") {
  MarkedSlot slot("U:1:a");
  slot.change(0, true);
  for (std::size_t depth = 0; depth < MarkerReader::deepest_scope + 2; ++depth) slot.word(1, marker_entry(1));
  for (std::size_t depth = 0; depth < MarkerReader::deepest_scope + 2; ++depth) slot.word(2 + depth, marker_exit);
  CHECK(slot.finish(9999).ends_with(" 1:1-4099 "));
  CHECK(slot.reader.faults == MarkerFaults{.scopes_too_deep = 2});
}

TEST_CASE("the clock in a word takes away the delay of its token") {
  MarkedSlot slot("U:1:a\nM:shader_clock_bits=12;shader_clock_shift=4");
  // The clock runs 60,000 ahead of the trace's time, and wraps between the words.
  const auto at = [](std::uint32_t time, std::uint32_t word) { return ((time + 60'000) >> 4U & 0xFFFU) << 20U | word; };
  std::string spans;
  for (int pass = 0; pass < 2; ++pass) {
    slot.change(0, true);
    slot.word(1'600 + 115, at(1'600, marker_entry(1)));
    slot.word(7'000, 0x12345U << 2U | 1U << 30U);  // By its number, so without a clock.
    slot.word(7'500, 1U << 2U, true);
    slot.word(8'000 + 20, at(8'000, marker_exit));
    spans = slot.finish(9'000);
  }
  // The first token took 95 cycles longer than the last, of which 15 may lie in the clock's low bits.
  CHECK(spans == ">268510021:7000 >1:7500 1:1635-8020 ");
}

TEST_CASE("a marker's delay is measured against the words of its own SIMD and clock, within half the clock's period") {
  struct Case {
    std::uint8_t cu, simd;
    MarkerClock clock;
    std::uint32_t written;
    std::uint64_t corrected;
  };
  // A word without delay comes first. The token of the second has the time 200.
  for (const Case& each : {Case{1, 2, {8, 0}, 190, 190}, Case{0, 2, {8, 0}, 190, 200}, Case{1, 3, {8, 0}, 190, 200},
                           Case{1, 2, {9, 0}, 190, 200}, Case{1, 2, {8, 1}, 190, 200}, Case{1, 2, {8, 0}, 205, 200},
                           Case{1, 2, {8, 0}, 73, 73}, Case{1, 2, {8, 0}, 72, 200}}) {
    TestMemory memory;
    MarkerDelays delays(memory);
    CHECK(delays.correct({{100}, 100U << 24U, 1, 2, 7}, {8, 0}) == Cycles{100});
    const std::uint32_t value = each.written >> each.clock.shift << (32U - each.clock.bits);
    CHECK(delays.correct({{200}, value, each.cu, each.simd}, each.clock) == Cycles{each.corrected});
  }
}

TEST_CASE("each word has its role, its plain value and time, its scope and its wave") {
  MarkedSlot slot("U:1:a\nP:2:data\nR:2:extra_payload_count=1\nM:shader_clock_bits=12;shader_clock_shift=0");
  std::string found;
  slot.on_each_word = [&](const MarkerWord& word) {
    const MarkedWave& wave = word.wave;
    CHECK(in_a_row({wave.cu, wave.simd, wave.slot}) == " 130 2 9");
    found += std::array{"marker", "payload", "other"}.at(std::to_underlying(word.role));
    found += in_a_row({word.plain.value, word.plain.time.value, word.arrival.value, word.scope, wave.is_traced});
    found += wave.begin_time == Cycles{5} && wave.dispatch == 7 && wave.entry == Pc{0x100, 1} ? "; " : "?; ";
  };
  const auto put = [&](std::uint64_t time, std::uint32_t clock, std::uint32_t value, bool privileged = false) {
    const ShaderData word{{time}, clock << 20U | value, 130, 2, 9, false, privileged};
    must(slot.reader.add({}, {SlotEvent::What::word, word, time < 50}));
  };
  must(slot.reader.add(std::array{Occupancy{{0x100, 1}, {5}, 7, 130, 2, 9, true}}, {}));
  slot.change(6, true);  // In another slot.
  put(10, 10, marker_entry(1));
  put(30, 20, 2U << 2U);  // A marker with payload keeps the time of its token.
  put(40, 1, marker_exit);
  put(45, 0, marker_exit, true);
  put(50, 25, marker_exit);  // No marker comes before the one before it.
  CHECK(found ==
        "marker 6 10 10 1 1; marker 8 30 30 1 1; payload 1048577 40 40 1 1; other 1 45 45 0 0?; marker 1 30 50 0 0; ");
  CHECK(slot.reader.markers == 3);
}

TEST_CASE("a wave that is saved from a slot ends the scopes of the one that was saved from there before") {
  MarkedSlot slot("U:1:a\nU:2:b");
  for (const std::uint32_t id : {1U, 2U}) {
    const std::uint64_t begin = std::uint64_t{100} * id;
    slot.change(begin, true);
    slot.word(begin + 5, marker_entry(id));
    slot.event(SlotEvent::What::save, begin + 10);
  }
  CHECK(slot.finish(999) == "1:105-210? 2:205-999? ");
}
