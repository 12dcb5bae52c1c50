// The least, median and most of a stream of numbers, in memory that does not grow with its length.
#pragma once

#include "core/base/ordered_map.hpp"

namespace wavescan {

/// All zero if there were no numbers. The median is the lower one.
struct SpreadSummary {
  std::uint64_t count = 0;
  std::uint64_t sum = 0;
  std::uint64_t least = 0;
  std::uint64_t median = 0;
  std::uint64_t most = 0;
  constexpr bool operator==(const SpreadSummary&) const = default;
};

/// Counts each value. A median of 4,096 or more keeps its top 12 bits, and so is at most 0.05% too low.
class Spread {
 public:
  explicit Spread(Memory& memory) : small_(memory), large_(memory) {}

  [[nodiscard]] Result<> add(std::uint64_t value) {
    if (value >= small_.size()) [[unlikely]] {
      return add_rare(value);
    }
    ++small_[value];
    return {};
  }
  [[nodiscard]] Result<> merge(const Spread& other);

  [[nodiscard]] SpreadSummary summary() const;

 private:
  [[nodiscard]] Result<> add_rare(std::uint64_t value);
  [[nodiscard]] Result<> count_large(std::uint64_t rounded, std::uint64_t times);
  void note_large(const SpreadSummary& more);

  Buffer<std::uint64_t> small_;  ///< Counts, by value. Nearly every instruction takes a few cycles.
  OrderedMap<std::uint64_t, std::uint64_t> large_;
  SpreadSummary of_large_;  ///< Without its median.
};

}  // namespace wavescan
