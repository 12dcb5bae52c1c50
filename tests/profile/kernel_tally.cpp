#include "core/profile/kernel_tally.hpp"

#include <doctest/doctest.h>

#include <map>

#include "tests/profile/rig.hpp"
#include "tests/support/failing_allocator.hpp"
#include "tests/support/profiled.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

std::map<Pc, KernelCounts> tally_of(const std::vector<Occupancy>& records) {
  TestMemory memory;
  KernelTally tally(memory);
  must(tally.add(records));
  std::map<Pc, KernelCounts> kernels;
  must(tally.for_each([&](Pc entry, const KernelCounts& counts) -> Result<> {
    kernels[entry] = counts;
    return {};
  }));
  return kernels;
}

Occupancy in_slot(std::uint8_t slot, Pc entry, std::uint64_t time, bool start) {
  return {.entry = entry, .time = {time}, .slot = slot, .start = start};
}

}  // namespace

TEST_CASE("a kernel's occupancy counts only the cycles in which its SIMD holds one of its waves") {
  const Pc ours{0x100, 1};
  const Pc other{0x900, 1};
  // Ours: 0 to 100 and 50 to 150, a pause, then 1000 to 1050. That is 250 cycles of waves in 200.
  const auto kernels = tally_of({in_slot(0, ours, 0, true), in_slot(2, other, 10, true), in_slot(1, ours, 50, true),
                                 in_slot(0, ours, 100, false), in_slot(1, ours, 150, false),
                                 in_slot(0, ours, 1000, true), in_slot(0, ours, 1050, false)});
  CHECK(kernels.at(ours).waves == 3);
  CHECK(kernels.at(ours).residence.mean() == 1.25);
  CHECK(kernels.at(ours).lives.cycles == 250);
  CHECK(kernels.at(other).waves == 1);
  CHECK(!kernels.at(other).lives.mean());
}

TEST_CASE("every slot of a SIMD can hold another kernel, again and again") {
  std::vector<Occupancy> records;
  for (unsigned wave = 0; wave < 200; ++wave) {
    records.push_back(in_slot(static_cast<std::uint8_t>(wave), {0x100 + 4ULL * wave, 1}, wave, true));
  }
  CHECK(tally_of(records).size() == 200);
}

TEST_CASE("a dispatch counts once, itself or by its first wave, and a wave without instructions is not traced") {
  const Pc entry{0x100, 1};
  TestMemory memory;
  KernelTally tally(memory);
  for (const std::uint64_t index : {0U, 1U, 2U}) must(tally.add(Dispatch{.index = index, .entry = entry}, index == 2));
  for (const std::uint64_t index : {1U, 1U, 2U})
    must(tally.add(std::array{Occupancy{.entry = entry, .dispatch = index, .start = true}}));
  must(tally.add(Wave{.has_start = true, .has_end = true, .end_time = {50}, .entry = entry}));
  KernelCounts found;
  must(tally.for_each([&](Pc /*entry*/, const KernelCounts& counts) -> Result<> {
    found = counts;
    return {};
  }));
  CHECK(std::array{found.dispatches, found.waves, found.traced_waves, found.traced_lives.count} ==
        std::array<std::uint64_t, 4>{2, 3, 0, 0});
}

TEST_CASE("a kernel has the most that a dispatch is known to be given, and the sums of its engines") {
  TestMemory memory;
  KernelTally tally(memory);
  must(tally.add(Dispatch{.vgprs = 16, .sgprs = 32, .lds_bytes = 512}));
  must(tally.add(Dispatch{.vgprs = 64, .sgprs = 16, .lds_bytes = 256, .vgprs_are_known = false}));
  must(tally.add(Dispatch{.vgprs = 8, .lds_bytes = 1024, .lds_is_known = false}));
  ListMaker list_of;
  // A wave in two pieces, and one without its start.
  for (Wave wave :
       {Wave{.goes_on = true, .has_start = true, .end_time = {20}},
        Wave{.instructions_before = 1, .has_start = true, .has_end = true, .begin_time = {10}, .end_time = {50}},
        Wave{.has_end = true, .end_time = {70}}}) {
    wave.instructions = list_of({Instruction::of(Category::salu, {10}, 0, 4)});
    must(tally.add(wave));
  }
  KernelCounts sum{.waves = 1, .lives = {2, 3}, .residence = {4, 5}, .traced_waves = 6, .traced_lives = {7, 8}};
  must(tally.for_each([&](Pc /*entry*/, const KernelCounts& counts) -> Result<> {
    sum.add_engine(counts);
    return {};
  }));
  CHECK(in_a_row({sum.dispatches, sum.vgprs.value(), sum.sgprs.value(), sum.lds_bytes.value(), sum.waves,
                  sum.lives.cycles, sum.residence.cycles, sum.traced_waves, sum.traced_lives.cycles,
                  sum.traced_lives.count}) == " 0 16 32 512 1 2 4 8 47 9");
}

TEST_CASE("a kernel is listed if it has a counted dispatch, a launched wave or a traced one") {
  TestMemory memory;
  KernelTally tally(memory);
  ListMaker list_of;
  must(tally.add(Dispatch{.entry = {5}}, false));
  must(tally.add(Dispatch{.index = 1, .entry = {4}}));
  Occupancy restored = in_slot(0, {6}, 0, true);
  restored.cause = Occupancy::Cause::context_switch;
  must(tally.add(std::array{restored, in_slot(1, {}, 0, true), in_slot(2, {3}, 0, true)}));
  must(tally.add(Wave{.entry = {2}, .instructions = list_of({Instruction::of(Category::salu, {}, 0, 4)})}));
  std::string found;
  must(tally.for_each([&](Pc entry, const KernelCounts& counts) -> Result<> {
    found += in_a_row({entry.address, counts.dispatches, counts.waves, counts.traced_waves}) + ';';
    return {};
  }));
  CHECK(found == " 2 0 0 1; 3 0 1 0; 4 1 0 0;");
}
