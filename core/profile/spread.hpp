// The least, median and most of a stream of numbers, in memory that does not grow with its length.
#pragma once

#include <array>

#include "core/base/buffer.hpp"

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
  explicit Spread(Memory& memory) : small_(memory), page_places_(memory), pages_(memory) {}

  [[nodiscard]] Result<> add(std::uint64_t value) {
    if (value >= small_.size()) [[unlikely]] {
      return add_other(value);
    }
    ++small_[value];
    return {};
  }
  [[nodiscard]] Result<> merge(const Spread& other);

  [[nodiscard]] SpreadSummary summary() const;

 private:
  using Page = std::array<std::uint64_t, 16>;

  [[nodiscard]] Result<> add_other(std::uint64_t value);
  [[nodiscard]] Result<Page*> page_for(std::size_t number);
  void note_large(const SpreadSummary& more);

  Buffer<std::uint64_t> small_;  ///< Counts, by value. Nearly every instruction takes a few cycles.
  /// The counts of the other values, by their rank among those that are told apart. A page is made when it is needed.
  Buffer<std::uint16_t> page_places_;  ///< One more than an index into `pages_`, or 0.
  Buffer<Page> pages_;
  SpreadSummary of_large_;  ///< Without its median.
};

}  // namespace wavescan
