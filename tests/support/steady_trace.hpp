// Synthetic traces that are like a GPU's for long stretches, so that the vector path takes them, and then are not.
#pragma once

#include "tests/support/trace_builder.hpp"

namespace wavescan::support {

struct Steadiness {
  std::size_t steps = 2000;
  /// One step in so many has a token that is unusual or wrong, or a gap near a power of two. 0 means none.
  std::uint64_t oddity = 0;
};

/// Waves come and go in a random number of slots, and issue, stall, wait and meet barriers.
ByteVector steady_trace(Generation generation, const Steadiness& shape, Random& random);

}  // namespace wavescan::support
