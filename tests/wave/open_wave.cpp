// The records and anchors of a wave that is being built.
#include <doctest/doctest.h>

#include "core/wave/gfx9_slot.hpp"
#include "tests/support/must.hpp"

using namespace wavescan;
using namespace wavescan::support;

TEST_CASE("gfx9: a clipped record keeps 4 cycles and its line, and its stall stays within it") {
  struct Case {
    std::uint64_t next_issue;
    std::int64_t stall, duration;
  };
  for (const Case& each : {Case{120, 12, 20}, Case{116, 12, 16}, Case{108, 8, 8}, Case{100, 4, 4}}) {
    TestMemory memory;
    InstructionStore records(memory);
    must(records.push(Instruction::of(Category::lds, {100}, 12, 20), 7));
    CHECK(clip(records, 0, {each.next_issue}) == (each.next_issue < 120));
    CHECK(records[0] == Instruction::of(Category::lds, {100}, each.stall, each.duration));
    CHECK(site::line(records.list().sites[0]) == 7);
  }
}

TEST_CASE("when a piece leaves, the anchors behind it and the place of a loss count from its end") {
  TestMemory memory;
  OpenWave wave(memory);
  wave.record.entry = {0x100};
  must(wave.open(false));
  must(wave.add_anchor(9, {0x200}));
  must(wave.add_anchor(10, {0x300}));
  must(wave.add_anchor(13, {}));
  wave.lose_tokens(15);
  wave.renumber(10, 1);
  must(wave.take_pc({0x400}));
  REQUIRE(wave.anchors.size() == 2);
  CHECK((wave.anchors[0].position == 0 && wave.anchors[0].pc == Pc{0x300}));
  CHECK((wave.anchors[1].position == 3 && wave.anchors[1].pc == Pc{0x400}));
  CHECK(wave.intact == 5);
}
