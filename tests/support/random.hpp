#pragma once

#include <cstdint>

#include "core/base/arithmetic.hpp"

namespace wavescan::support {

/// SplitMix64: the same numbers from the same seed with every compiler and library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    state_ = wrapping_add(state_, 0x9E3779B97F4A7C15);
    std::uint64_t mixed = wrapping_multiply(state_ ^ (state_ >> 30U), 0xBF58476D1CE4E5B9);
    mixed = wrapping_multiply(mixed ^ (mixed >> 27U), 0x94D049BB133111EB);
    return mixed ^ (mixed >> 31U);
  }

  std::uint64_t below(std::uint64_t bound) { return next() % bound; }
  /// Both ends included.
  std::uint64_t between(std::uint64_t low, std::uint64_t high) { return low + below(high - low + 1); }
  bool one_in(std::uint64_t cases) { return below(cases) == 0; }

  template <class Container>
  const auto& pick(const Container& items) {
    return items[below(items.size())];
  }

 private:
  std::uint64_t state_;
};

}  // namespace wavescan::support
