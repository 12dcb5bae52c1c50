// The inputs of the scan benchmark: runs of tokens drawn from traces, strung together at random.
#pragma once

#include "core/base/target.hpp"
#include "tests/support/must.hpp"

namespace wavescan::bench {

enum class Mix : std::uint8_t {
  dense,       ///< Mostly instructions, with a burst of register writes every 64 KiB on average.
  occupancy,   ///< Wave starts and ends without instructions, with the same bursts.
  dispatch,    ///< Anything from short traces, which are mostly set-up.
  extensions,  ///< `occupancy` with every WAVE_START made a WAVE_START_EXT.
  zeros,
  out_of_step,       ///< A lane that starts in the wrong place never finds the right one.
  registers,         ///< Nothing but 64-bit register writes.
  shortest_matches,  ///< Nothing but the shortest token that a scan reports.
  random_bytes,
};

/// Whether the runs come from hardware traces. Without WAVESCAN_REAL_DATA they come from synthetic ones.
bool uses_real_traces();

/// A trace of `size` bytes with its header. gfx1250 has no hardware trace, and gets gfx12's runs in its own encoding.
support::ByteVector build_input(Generation generation, Mix mix, std::size_t size);

}  // namespace wavescan::bench
