// A wave as the first-level handler hands it over on gfx12.0, and the record that it should leave.
#pragma once

#include "core/base/arithmetic.hpp"
#include "core/sample/record_format.hpp"
#include "core/sample/trap/machine.hpp"

namespace wavescan::trap {

/// A linear congruential generator that gives only its high halves: the same numbers from a seed everywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  std::uint32_t word() {
    state_ = wrapping_add(wrapping_multiply(state_, 6364136223846793005U), 1442695040888963407U);
    return wrapping_cast<std::uint32_t>(state_ >> 32U);
  }
  std::uint64_t long_word() {
    const std::uint64_t high = word();
    return high << 32U | word();
  }
  std::uint32_t below(std::uint32_t bound) {
    return wrapping_cast<std::uint32_t>(std::uint64_t{word()} * bound >> 32U);
  }
  bool one_in(std::uint32_t cases) { return below(cases) == 0; }

 private:
  std::uint64_t state_;
};

enum class TrapCause : std::uint8_t { host_trap, stochastic, abort };

/// The ids of s_getreg_b32.
namespace hardware {
inline constexpr unsigned mode = 1, status = 2, data = 10, pc_low = 11, pc_high = 12, data1 = 15, data2 = 16,
                          flags = 17, user_flags = 18, trap_control = 19, id1 = 23, id2 = 24, scheduling_mode = 26,
                          count = 64;
inline constexpr Bits host_trap_flag = bit(7), stochastic_flag = bit(10);
}  // namespace hardware

inline constexpr Bits pc_address = bits(47, 0);
inline constexpr Bits workgroup_yz_valid = bit(30);  ///< Of ttmp8.

struct TrappedWave {
  /// With random values wherever the hardware could give any. ttmp14 and ttmp15 are left to whoever runs it.
  [[nodiscard]] static TrappedWave random(TrapCause cause, Dice& dice);

  TrapCause cause{};
  Registers registers;
  std::array<std::optional<std::uint32_t>, hardware::count> hardware{};
  std::uint32_t doorbell = 0;
  std::uint64_t time = 0;

  [[nodiscard]] std::uint32_t ttmp(unsigned index) const { return registers.scalar[reg::ttmp(index)]; }
};

using RecordWords = std::array<std::uint32_t, sample_record::bytes / 4>;

struct ExpectedRecord {
  RecordWords words{};
  RecordWords masks{};  ///< The bits that a reader looks at.
};

[[nodiscard]] ExpectedRecord expected_record(const TrappedWave& wave);

}  // namespace wavescan::trap
