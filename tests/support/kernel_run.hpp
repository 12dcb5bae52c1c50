// A made-up kernel and a synthetic trace of waves that run it, with the PC of every instruction known beforehand.
#pragma once

#include <string>
#include <vector>

#include "tests/support/trace_builder.hpp"

namespace wavescan::support {

struct KernelShape {
  std::size_t waves = 6;  ///< They run at once, in slots 0 and up of the traced SIMD. At most 10.
  std::size_t loop_length = 30;
  std::size_t most_turns = 5;
};

struct KernelRun {
  ByteVector trace;
  std::string listing;
  std::vector<std::vector<Pc>> pcs;  ///< By slot.
};

/// One dispatch of a loop of random instructions, which each wave runs a random number of times.
KernelRun run_kernel(Generation generation, std::uint64_t seed, const KernelShape& shape = {});

}  // namespace wavescan::support
