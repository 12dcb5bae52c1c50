// How much of one wave's time the other waves of its SIMD filled with work.
#pragma once

#include <cstdint>

#include "core/base/buffer.hpp"

namespace wavescan {

/// A wave whose exposed cycles cannot be counted until all the waves that ran beside it have ended.
struct HeldWave {
  /// An instruction's share of the wave's life, which starts where the one before ends.
  struct Share {
    std::uint64_t end = 0;
    std::uint64_t row = 0;
  };
  /// 64 cycles, from 64 x `index` on. Words with no bit set are left out, so that a long wait costs nothing.
  struct Word {
    std::uint64_t index = 0;
    std::uint64_t bits = 0;
  };

  explicit HeldWave(Memory& memory) : shares(memory), work(memory) {}

  [[nodiscard]] std::uint64_t end() const { return shares.empty() ? begin : shares.back().end; }
  [[nodiscard]] std::size_t size() const { return shares.size() + work.size(); }

  /// Marks the cycles from `from` up to `to`, which come after all that have been marked.
  [[nodiscard]] Result<> add_work(std::uint64_t from, std::uint64_t to) {
    while (from < to) {
      const std::uint64_t count = std::min(to - from, 64 - from % 64);
      const std::uint64_t bits = ~std::uint64_t{0} >> (64 - count) << (from % 64);
      if (work.empty() || work.back().index != from / 64) TRY(work.push({from / 64}));
      work.back().bits |= bits;
      from += count;
    }
    return {};
  }

  std::uint64_t begin = 0;
  Buffer<Share> shares;  ///< Empty if the wave only hides others.
  Buffer<Word> work;
};

/// Follows one SIMD. Time and memory go with the instructions, however many cycles they span.
class Overlap {
 public:
  explicit Overlap(Memory& memory) : held_(memory), busy_(memory), scratch_(memory) {}

  /// Waves come in about the order of their ends. Each adds the exposed cycles of its shares to `exposed`, by row,
  /// during this call or a later one. No wave still to come begins before `horizon`.
  [[nodiscard]] Result<> add(HeldWave wave, std::uint64_t horizon, gsl::span<std::uint64_t> exposed);
  /// Counts the waves that are still held.
  void finish(gsl::span<std::uint64_t> exposed);

  /// False once waves were counted early, to bound the memory or the time. Some hidden cycles then count as exposed.
  [[nodiscard]] bool is_exact() const { return is_exact_; }

 private:
  struct Busy {
    std::uint64_t index = 0;
    std::uint64_t once = 0;   ///< At least one wave worked.
    std::uint64_t twice = 0;  ///< At least two did.
  };

  [[nodiscard]] std::size_t first_busy_from(std::uint64_t index) const;
  [[nodiscard]] Result<> merge(gsl::span<const HeldWave::Word> work);
  void count(const HeldWave& wave, gsl::span<std::uint64_t> exposed);
  void count_oldest(gsl::span<std::uint64_t> exposed);
  void forget_before(std::uint64_t horizon);

  Buffer<HeldWave> held_;
  std::size_t first_held_ = 0;
  std::size_t held_size_ = 0;
  std::size_t largest_wave_ = 0;
  Buffer<Busy> busy_;
  Buffer<Busy> scratch_;
  std::size_t next_tidying_ = 0;
  std::uint64_t steps_earned_ = 0;
  std::uint64_t steps_spent_ = 0;
  bool is_exact_ = true;
};

}  // namespace wavescan
