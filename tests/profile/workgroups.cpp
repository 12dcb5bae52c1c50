// Which synthetic waves form a workgroup, and which of them is the last at its barrier.
#include <doctest/doctest.h>

#include "tests/profile/rig.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// A to D start a wave, and a to d end it. After ? the next to end was not traced, and after ! it came to no barrier.
/// + begins another dispatch and # another tag. > and < are a start and an end on another CU.
/// Gives each workgroup's waves with their ranks, and then the number of unmatched waves.
std::string workgroups_in(std::string_view story, std::uint32_t size) {
  constexpr std::array<WavePlace, 4> seats{{{}, {.slot = 16}, {.simd = 2}, {.simd = 3, .slot = 31}}};
  TestMemory memory;
  Workgroups workgroups(memory);
  std::string text;
  const auto receive = [&](gsl::span<const WorkgroupWave> waves, std::uint32_t count) -> Result<bool> {
    CHECK(count == size);
    for (const WorkgroupWave& wave : waves) {
      const auto seat = std::ranges::find(seats, WavePlace{.simd = wave.simd, .slot = wave.slot}) - seats.begin();
      (text += static_cast<char>('a' + seat)) += std::to_string(wave.rank);
    }
    text += "; ";
    return true;
  };
  std::array<Cycles, 4> starts{};
  Occupancy record{.dispatch = 0, .cu = 1};
  for (char before = 0; const char step : story) {
    ++record.time.value;
    if (step == '+') ++record.dispatch;
    if (step == '#') ++record.tags.workgroup;
    if (step == '>' || step == '<') must(workgroups.add({.dispatch = 0, .start = step == '>'}, size, false, receive));
    if (const std::size_t found = std::string_view("ABCDabcd").find(step); found < 8) {
      const std::size_t seat = found % 4;
      record.simd = seats[seat].simd;
      record.slot = seats[seat].slot;
      record.start = found < 4;
      if (record.start) starts[seat] = record.time;
      if (!record.start && before != '?') {
        WorkgroupWave wave(memory);
        if (before != '!') must(wave.arrivals.push({}));
        must(workgroups.hold({.simd = record.simd, .slot = record.slot, .begin_time = starts[seat]}, std::move(wave)));
      }
      must(workgroups.add(record, record.start ? size : 0, true, receive));
    }
    before = step;
  }
  return text + std::to_string(workgroups.unmatched_waves());
}

}  // namespace

TEST_CASE("a workgroup's waves start one after another, on one CU and with one dispatch and one tag") {
  struct Case {
    std::string_view story, expected;
    std::uint32_t size = 2;
  };
  for (const Case& each : std::initializer_list<Case>{{"ABba", "b1a0; 0"},
                                                      {"AaBb", "a0b1; 0"},
                                                      {"A<Bab", "a0b1; 0"},
                                                      {"A>BCabc", "b0c1; 1"},
                                                      {"A+BCabc", "b0c1; 1"},
                                                      {"A#BCabc", "b0c1; 1"},
                                                      {"Aa+BCbc", "b0c1; 1"},
                                                      {"ABCDcadb", "c0d1; a0b1; 0"},
                                                      {"ABabDAda", "a0b1; d0a1; 0"},
                                                      {"AB?ab", "b1; 0"},
                                                      {"AB?a?b", "0"},
                                                      {"ABAab", "b1; 1"},
                                                      {"ABa", "1"},
                                                      {"A+B!ab", "1"},
                                                      {"ABCcab", "c2a0b1; 0", 3},
                                                      {"ABab", "0", 1},
                                                      {"ABab", "2", 0}}) {
    CAPTURE(each.story);
    CHECK(workgroups_in(each.story, each.size) == each.expected);
  }
}

TEST_CASE("of the waves that come to a barrier last, that of the highest SIMD and slot counts") {
  struct Comer {
    std::uint64_t time;
    std::uint8_t simd, slot;
  };
  Rig rig;
  rig.walk({1});
  // The first of each pair is the last wave.
  for (const std::array<Comer, 2>& pair : std::initializer_list<std::array<Comer, 2>>{
           {{{10, 0, 0}, {9, 3, 9}}}, {{{10, 1, 0}, {10, 0, 9}}}, {{{10, 1, 3}, {10, 1, 2}}}}) {
    for (const std::uint32_t last : {0U, 1U}) {
      std::array waves{WorkgroupWave(rig.memory), WorkgroupWave(rig.memory)};
      for (std::uint32_t rank = 0; rank < 2; ++rank) {
        const Comer& comer = pair[rank ^ last];
        must(waves[rank].arrivals.push({{comer.time}, 1}));
        waves[rank].rank = rank;
        waves[rank].simd = comer.simd;
        waves[rank].slot = comer.slot;
      }
      MeetingTable table(rig.memory);
      CHECK(must(table.add_workgroup(waves, 2, rig.study.kernels()[0].graph)));
      CHECK(table.last_waves().find({0, LastWaveFact::About::rank, last}) != nullptr);
      CHECK(table.last_waves().size() == 2);  // The other is its barrier: no instruction held it up.
    }
  }
}

TEST_CASE("an arrival lasts to the end of its wait, and names the longest instruction since the wait before") {
  TestMemory memory;
  BarrierLog log(memory);
  log.pass(3, 50);
  must(log.arrive(1, Instruction::of(Category::message, {10}, 0, 2)));
  log.pass(4, 30);
  log.stay(Instruction::of(Category::immediate, {20}, 0, 30));
  log.pass(5, 1);
  for (const std::uint64_t time : {60U, 70U}) must(log.arrive(2, Instruction::of(Category::message, {time}, 0, 4)));
  std::string found;
  for (const Arrival& each : log.attendant.arrivals.span())
    found += in_a_row({each.time.value, each.site, each.longest, each.cycles, each.stay}) + ';';
  CHECK(found == " 10 1 3 32 40; 60 2 5 4 4; 70 2 0 4 4;");
}

TEST_CASE("workgroups meet on the CU that the header names") {
  for (const std::uint8_t cu : {std::uint8_t{0}, std::uint8_t{3}}) {
    Rig rig({"s_barrier"});
    rig.study.begin({Generation::gfx9, gfx9_prefix::target_cu.put(3)});
    rig.launch(0, 2);
    for (std::uint8_t simd = 0; simd < 2; ++simd) rig.start(0, simd, cu);
    for (std::uint8_t simd = 0; simd < 2; ++simd) rig.run({{1}}, 0, simd);
    for (std::uint8_t simd = 0; simd < 2; ++simd) rig.end(4, simd, cu);
    CHECK(rig.kernel().meetings.places().size() == (cu == 3 ? 1 : 0));
  }
}
