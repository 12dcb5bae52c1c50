// The time that a set of intervals covers.
#pragma once

#include "core/base/arithmetic.hpp"
#include "core/base/buffer.hpp"

namespace wavescan {

/// Sums over SIMDs: an interval overlaps only those of its own.
class Coverage {
 public:
  struct Interval {
    std::uint64_t simd = 0;  ///< Any number that tells the SIMDs apart.
    std::uint64_t from = 0;
    std::uint64_t to = 0;
    constexpr auto operator<=>(const Interval&) const = default;
  };

  explicit Coverage(Memory& memory) : intervals_(memory) {}

  [[nodiscard]] Result<> add(const Interval& interval) {
    if (intervals_.size() >= next_joining_) join();
    return interval.from < interval.to ? intervals_.push(interval) : Result<>{};
  }

  [[nodiscard]] std::uint64_t cycles() {
    join();
    std::uint64_t sum = 0;
    for (const Interval& interval : intervals_.span()) sum = saturating_add(sum, interval.to - interval.from);
    return sum;
  }

 private:
  void join() {
    std::ranges::sort(intervals_.span());
    std::size_t kept = 0;
    for (const Interval& next : intervals_.span()) {
      if (kept != 0 && intervals_[kept - 1].simd == next.simd && intervals_[kept - 1].to >= next.from) {
        intervals_[kept - 1].to = std::max(intervals_[kept - 1].to, next.to);
      } else {
        intervals_[kept++] = next;
      }
    }
    intervals_.truncate(kept);
    next_joining_ = 2 * kept + 64;
  }

  Buffer<Interval> intervals_;
  std::size_t next_joining_ = 0;
};

}  // namespace wavescan
