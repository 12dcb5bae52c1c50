// What the starts and ends of synthetic waves say of their dispatch and their kernel.
#include <doctest/doctest.h>

#include "core/profile/kernel_tally.hpp"
#include "core/profile/slot_index.hpp"
#include "tests/profile/rig.hpp"

using namespace wavescan;
using namespace wavescan::support;

TEST_CASE("a dispatch lasts until its last wave ends, and a wave that is saved or loses its end has no life") {
  // Waves a to g belong to dispatch 0, h to 1, and i to 2.
  constexpr std::array<std::uint8_t, 9> cus{0, 0, 0, 0, 128, 128, 1, 2, 3};
  constexpr std::array<std::uint8_t, 9> simds{0, 2, 2, 1, 1, 0, 0, 0, 0};
  struct Case {
    std::string changes;  ///< A time; a start +, an end -, a save <, a restore > or a lost end ?; and a wave.
    std::string_view runs, kernel;
  };
  for (const Case& each : {
           Case{"110+a 111+b 112+c 113+d 120+e 125+f 130+g 140-f 150-g 200-a 205-b 210-c 220-d 300-e",
                " 200 10 310 150 230 1 4 3 3 1 1;;", " 7 604 7 604 511"},
           Case{"110+a 120<a 150>a 160-a", " 60 10 20 0 0 1 1 1 1 1 1;;", " 1 0 0 20 20"},
           Case{"110+a 120<a", " 20 10 10 0 0 1 1 1 1 1 0;;", " 1 0 0 10 10"},
           Case{"110+a 120?a", " 20 10 10 0 0 1 1 1 1 1 0;;", " 1 0 0 10 10"},
           Case{"110+a 120+a 130-a", " 30 10 20 0 0 2 2 1 1 1 0;;", " 2 10 1 20 20"},
           Case{"110+a 120-a 130+a", " 30 10 10 0 0 2 2 1 1 1 0;;", " 2 10 1 10 10"},
           Case{"110+a 115+h 120+b 160+i 170-a 180-h 190-i 200-b",
                " 100 10 90 0 0 2 2 2 1 1 1; 78 13 65 0 0 1 1 1 1 1 1; 86 56 30 0 0 1 1 1 1 1 1", " 4 235 4 235 235"},
       }) {
    TestMemory memory;
    EngineRuns runs(memory);
    KernelTally tally(memory);
    // They run in CU mode, and the second has a queue of its own.
    for (const std::uint64_t index : {0U, 1U, 2U})
      must(runs.add(Dispatch{.index = index, .time = {100 + 2 * index}, .queue = Queue::at(index % 2)},
                    Generation::gfx11));
    std::istringstream changes(each.changes);
    std::uint64_t time = 0;
    for (char what = 0, letter = 0; changes >> time >> what >> letter;) {
      const auto wave = static_cast<std::uint8_t>(letter - 'a');
      const std::uint64_t dispatch = wave > 6 ? wave - 6U : 0U;
      Occupancy record{{4}, {time}, dispatch, cus.at(wave), simds.at(wave), wave, what == '+' || what == '>'};
      record.tags.queue = Queue::at(dispatch % 2);
      if (what == '<' || what == '>') record.cause = Occupancy::Cause::context_switch;
      if (what == '?') record.cause = Occupancy::Cause::lost_end;
      must(runs.add(record));
      must(tally.add(std::array{record}));
    }
    must(runs.finish());
    std::array<std::string, 3> found;
    for (const EngineRun& run : runs.runs()) {
      found.at(run.dispatch) +=
          in_a_row({run.duration, run.delay, run.busy, run.tail, run.idle_in_tail, run.fewest_waves, run.most_waves,
                    run.most_resident, run.cus, run.cus_with_most, run.is_whole});
    }
    CHECK(found[0] + ';' + found[1] + ';' + found[2] == each.runs);
    KernelCounts sum;
    must(tally.for_each([&](Pc /*entry*/, const KernelCounts& counts) -> Result<> {
      sum.add_engine(counts);
      return {};
    }));
    CHECK(in_a_row({sum.waves, sum.lives.cycles, sum.lives.count, sum.residence.cycles, sum.residence.count}) ==
          each.kernel);
  }
}

TEST_CASE("in WGP mode all SIMDs form one unit, and neither a dispatch passed over nor time before a launch counts") {
  TestMemory memory;
  EngineRuns runs(memory);
  Dispatch dispatch{.time = {100}, .workgroup = {192, 1, 1}, .wave_size = 64, .rsrc = {1U << 29U, 0, 0}};
  for (; dispatch.index < 3; ++dispatch.index) must(runs.add(dispatch, Generation::gfx11));
  for (std::uint8_t simd = 0; simd < 3; ++simd) CHECK(runs.add({{4, 9}, {90}, 2, 0, simd, 0, true}) == 3U);
  for (const std::uint64_t earlier : {0U, 1U}) CHECK(runs.add({{8}, {120}, earlier, 0, 3, 0, true}) == 0U);
  for (std::uint8_t simd = 0; simd < 3; ++simd) CHECK(runs.add({.time = {150}, .simd = simd}) == 0U);
  must(runs.finish());
  REQUIRE(runs.runs().size() == 1);
  const EngineRun& run = runs.runs()[0];
  CHECK(run.entry == Pc{4, 9});
  CHECK(in_a_row({run.dispatch, run.footprint.waves, run.duration, run.delay, run.busy, run.most_resident}) ==
        " 2 3 50 0 50 3");
}

TEST_CASE("slots are numbered by shader array, CU, SIMD and slot") {
  CHECK(slot_index(Occupancy{.cu = 128 + 15, .simd = 3, .slot = 31}) == 4095);
  CHECK(slot_index(Occupancy{.cu = 128 + 2, .simd = 1, .slot = 5}) == (18 * 4 + 1) * 32 + 5);
}
