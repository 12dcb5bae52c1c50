// How much of one wave's time the other waves of its SIMD filled with work.
#pragma once

#include "core/profile/held_wave.hpp"
#include "core/scan/backend.hpp"

namespace wavescan {

/// Follows one SIMD. Time and memory go with the instructions, however many cycles they span.
class Overlap {
 public:
  explicit Overlap(Memory& memory)
      : held_(memory), spare_(memory), busy_(memory), scratch_(memory), pool_(memory), free_(memory) {}

  /// An empty one. It has the buffers of a wave that has been counted, since fresh memory is slow.
  [[nodiscard]] HeldWave blank_wave();
  /// Waves come in about the order of their ends. Each adds the exposed cycles of its shares to `exposed`, by row,
  /// during this call or a later one. No wave still to come begins before `horizon`.
  [[nodiscard]] Result<> add(HeldWave wave, std::uint64_t horizon, gsl::span<std::uint64_t> exposed);
  /// Counts the waves that are still held.
  void finish(gsl::span<std::uint64_t> exposed);

  /// False once waves were counted early, to bound the memory or the time. Some hidden cycles then count as exposed.
  [[nodiscard]] bool is_exact() const { return is_exact_; }

 private:
  struct BusyBits {
    CycleBits once{};   ///< At least one wave worked.
    CycleBits twice{};  ///< At least two did.
  };
  struct BusyPage {
    std::uint64_t index = 0;
    std::size_t bits = 0;  ///< In `pool_`.
  };

  [[nodiscard]] std::size_t first_busy_from(std::uint64_t index) const;
  [[nodiscard]] Result<std::size_t> blank_bits();
  [[nodiscard]] Result<> merge(gsl::span<const WorkPage> work);
  /// It uses up the wave's `ends`.
  void count(HeldWave& wave, gsl::span<std::uint64_t> exposed);
  void count_with_popcnt(HeldWave& wave, gsl::span<std::uint64_t> exposed);
  void count_oldest(gsl::span<std::uint64_t> exposed);
  void keep_as_spare(HeldWave wave);
  [[nodiscard]] Result<> forget_before(std::uint64_t horizon);
  void forget_work();

  Buffer<HeldWave> held_;
  Buffer<HeldWave> spare_;
  std::size_t first_held_ = 0;
  std::size_t held_bytes_ = 0;
  std::size_t largest_wave_ = 0;
  Buffer<BusyPage> busy_;  ///< In order.
  Buffer<BusyPage> scratch_;
  Buffer<BusyBits> pool_;
  Buffer<std::size_t> free_;
  std::size_t next_tidying_ = 0;
  std::uint64_t steps_earned_ = 0;
  std::uint64_t steps_spent_ = 0;
  bool is_exact_ = true;
  bool has_avx2_ = can_run(ScanBackend::avx2);
};

}  // namespace wavescan
