// gfx10 and later: the tokens that matter, in the order in which they act.
#pragma once

#include "core/token/reader.hpp"
#include "core/wave/listener.hpp"

namespace wavescan {

/// Framing a run of tokens first, and acting on them afterwards, lets the framing go without a branch per token. Most
/// tokens only pass time, and never reach the queue.
///
/// On gfx10 and gfx11 a WAVE_READY is reported a cycle late. It gets the time before, and goes ahead of the tokens of
/// its cycle, so those are held until the cycle is over.
class TokenQueue {
 public:
  struct Entry {
    std::uint64_t word = 0;
    Cycles time;
    NibbleOffset offset;  ///< For a short token, that of a NOP in front of it may stand in.
    Kind kind = Kind::unknown;
  };

  TokenQueue(const TokenTable& table, const Wanted& wanted);

  /// Drops the entries that were returned last, and returns the next; none once the window is used up.
  [[nodiscard]] gsl::span<const Entry> next(TokenReader& reader, const Window& window);

 private:
  static constexpr std::size_t capacity = 256;
  /// The most tokens that a WAVE_READY overtakes, which is far more than hardware writes for a SIMD in a cycle.
  static constexpr std::size_t most_overtaken = 64;

  /// What a first byte says of a short token, together with a NOP in front of it.
  struct alignas(8) Shortcut {
    std::uint8_t bits = 0;  ///< 0 if there is no shortcut.
    std::uint8_t nop_bits = 0;
    std::uint8_t delta_shift = 0;
    std::uint8_t delta_mask = 0;
    std::uint8_t delta_bias = 0;
    std::uint8_t kept = 0;
    Kind kind = Kind::unknown;
  };

  [[nodiscard]] bool keeps(Kind kind) const;
  [[nodiscard]] Shortcut shortcut_for(const TokenShape& shape, unsigned nop_bits) const;
  void read_short_tokens(TokenReader& reader, const Window& window);
  [[nodiscard]] std::size_t start_of_cycle(Cycles time) const;
  void add(const Token& token);

  std::array<Shortcut, 256> shortcuts_{};
  std::array<Entry, capacity> entries_{};
  std::size_t size_ = 0;
  std::size_t returned_ = 0;
  Wanted wanted_;
  bool ready_is_late_;
};

}  // namespace wavescan
