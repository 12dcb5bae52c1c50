#include "core/profile/kernel_tally.hpp"

#include <doctest/doctest.h>

#include <map>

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
