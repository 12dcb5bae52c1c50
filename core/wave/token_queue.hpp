// gfx10 and later: the tokens that matter, in the order in which they act. This is the scalar path, and defines it.
#pragma once

#include "core/token/reader.hpp"
#include "core/wave/listener.hpp"

namespace wavescan {

struct QueuedToken {
  std::uint64_t word = 0;
  Cycles time;
  NibbleOffset offset;  ///< Not set for the short tokens of the traced SIMD.
  Kind kind = Kind::unknown;
  std::uint8_t recent_slot = 0;  ///< gfx1250: whom a VALU_INST is about.
};

/// gfx1250: the five slots that last ran a VALU instruction, by whose position a VALU_INST names its wave.
class RecentWaves {
 public:
  /// An entry from before the stream began.
  static constexpr std::uint8_t unknown = 0xFF;

  /// Takes each INST and VALU_INST token in turn, and returns its slot.
  std::uint8_t follow(Kind kind, std::uint64_t word) {
    constexpr Generation generation = Generation::gfx1250;
    if (kind == Kind::valu_inst)
      return take(gfx1250_valu_code(field_of<generation, Kind::valu_inst, Field::code>(word)).position);
    const auto slot = static_cast<std::uint8_t>(field_of<generation, Kind::inst, Field::wave>(word));
    // The VALU types. Only the low 8 bits count.
    if (const std::uint64_t op = field_of<generation, Kind::inst, Field::op>(word) % 256; op < 10 || op > 14)
      return slot;
    std::size_t position = 0;
    while (position + 1 < slots_.size() && slots_[position] != slot) ++position;
    slots_[position] = slot;
    return take(position);
  }

 private:
  /// Returns the slot at `position`, which becomes the most recent.
  std::uint8_t take(std::size_t position) {
    const std::uint8_t slot = slots_[position];
    for (; position > 0; --position) slots_[position] = slots_[position - 1];
    return slots_[0] = slot;
  }

  std::array<std::uint8_t, 5> slots_{unknown, unknown, unknown, unknown, unknown};
};

/// On gfx10 and gfx11 a WAVE_READY is reported a cycle late. It gets the time before, and goes ahead of the tokens of
/// its cycle, so those are held until the cycle is over. It overtakes no more than this many, which is far more than
/// hardware writes for a SIMD in a cycle.
inline constexpr std::size_t most_overtaken = 64;

/// The first of the tokens before `end` that a WAVE_READY of the cycle `time` overtakes.
[[nodiscard]] std::size_t start_of_cycle(std::size_t end, auto time, auto time_of) {
  std::size_t start = end;
  while (start > 0 && end - start < most_overtaken && time_of(start - 1) == time) --start;
  return start;
}

/// The kinds that tell a decoder nothing but the time. So does a MISC without flags.
[[nodiscard]] constexpr bool passes_only_time(Kind kind) {
  using enum Kind;
  return kind == nop || kind == time || kind == medium_time || kind == alu_exec || kind == vmem_exec ||
         kind == wave_alloc || kind == extension;
}

class TokenQueue {
 public:
  explicit TokenQueue(bool ready_is_late) : ready_is_late_(ready_is_late) {}

  /// Drops the entries that were returned last, and returns the next; none once the window is used up.
  [[nodiscard]] gsl::span<const QueuedToken> next(TokenReader& reader, const Window& window);

  /// How often a WAVE_READY has overtaken as many tokens as it may.
  [[nodiscard]] std::uint64_t crowded_cycles() const { return crowded_cycles_; }

 private:
  void add(const Token& token);
  [[nodiscard]] std::size_t start_of_cycle(Cycles time) const;

  std::array<QueuedToken, 2 * most_overtaken> entries_{};
  std::size_t size_ = 0;
  std::size_t returned_ = 0;
  std::uint64_t crowded_cycles_ = 0;
  RecentWaves recent_;
  bool ready_is_late_;
};

}  // namespace wavescan
