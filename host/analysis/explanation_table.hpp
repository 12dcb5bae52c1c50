// The keys of an explanation, and of the lists in it.
#pragma once

#include "host/analysis/explanation.hpp"

namespace wavescan::host {

inline constexpr std::size_t default_list_length = 5;

/// Its lists of loops, waits, barriers and instructions have at most `list_length` rows, or all if that is 0.
[[nodiscard]] Table<Explanation> explanation_table(std::size_t list_length);

// These two point into the explanation.
[[nodiscard]] Table<WaitReport> wait_table(const Explanation& explanation);
[[nodiscard]] Table<BarrierReport> barrier_table(const Explanation& explanation);

}  // namespace wavescan::host
