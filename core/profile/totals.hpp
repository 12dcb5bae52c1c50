// What is summed over the executions of an instruction. docs/explain.md has the definitions.
#pragma once

#include <array>
#include <cstdint>

#include "core/base/arithmetic.hpp"

namespace wavescan {

/// All but `hits` are cycles, summed over waves modulo 2^64. The first four are rocprofv3's.
struct Totals {
  std::uint64_t hits = 0;
  std::uint64_t latency = 0;  ///< The stall is part of it.
  std::uint64_t stall = 0;
  std::uint64_t idle = 0;  ///< Since the wave's instruction before.
  /// Idle and latency, less what overlaps the wave's instructions before. A wave's instructions share out its life.
  std::uint64_t cycles = 0;
  /// Those of `cycles` in which no other wave of the SIMD was at work.
  std::uint64_t exposed = 0;

  constexpr Totals& operator+=(const Totals& other) {
    constexpr std::array measures{&Totals::hits, &Totals::latency, &Totals::stall,
                                  &Totals::idle, &Totals::cycles,  &Totals::exposed};
    static_assert(sizeof(Totals) == measures.size() * sizeof(std::uint64_t), "list the new measure here");
    for (const auto measure : measures) this->*measure = wrapping_add(this->*measure, other.*measure);
    return *this;
  }
  constexpr bool operator==(const Totals&) const = default;
};

}  // namespace wavescan
