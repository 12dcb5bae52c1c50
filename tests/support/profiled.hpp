// A trace's profile, and the same from the definitions alone.
#pragma once

#include <map>

#include "core/profile/kernel_tally.hpp"
#include "core/profile/profile.hpp"
#include "tests/support/decoded.hpp"

namespace wavescan::support {

struct Profiled {
  Result<> result;
  std::map<ProfileKey, Totals> rows;
  std::map<ProfileKey, TimeKind> kinds;
  std::map<Pc, KernelCounts> kernels;
  bool is_exact = true;
  std::vector<KeptWave> waves;                ///< Unless they were not to be kept.
  std::map<Pc, std::uint64_t> matrix_cycles;  ///< Of their instructions.
};

/// Waves can be kept only if they are whole.
Profiled profile_of(Memory& memory, Bytes trace, InstructionSource* source, bool keep_waves = true,
                    std::size_t piece_bytes = 0, ScanBackend backend = best_backend());

/// Counts cycle by cycle, so it is for short waves. None if they span more than `most_cycles` in all.
std::optional<std::map<ProfileKey, Totals>> profile_slowly(const Profiled& profiled, std::uint64_t most_cycles);

}  // namespace wavescan::support
