// gfx10 and later: the tokens that matter, in the order in which they act.
#pragma once

#include "core/token/reader.hpp"
#include "core/wave/block.hpp"
#include "core/wave/listener.hpp"
#include "core/wave/short_tokens.hpp"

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
    NibbleOffset offset;  ///< Not set for the short tokens of the traced SIMD.
    Kind kind = Kind::unknown;

    /// Field by field: copying a whole entry would stall on the narrower stores that have just made it.
    void set(Kind new_kind, std::uint64_t new_word, Cycles new_time) {
      kind = new_kind;
      word = new_word;
      time = new_time;
    }
  };

  TokenQueue(const TokenTable& table, const Wanted& wanted);

  /// Drops the entries that were returned last, and returns the next; none once the window is used up.
  [[nodiscard]] gsl::span<const Entry> next(TokenReader& reader, const Window& window);

  /// How often a WAVE_READY has overtaken as many tokens as it may.
  [[nodiscard]] std::uint64_t crowded_cycles() const { return crowded_cycles_; }

 private:
  /// The most tokens that a WAVE_READY overtakes, which is far more than hardware writes for a SIMD in a cycle.
  static constexpr std::size_t most_overtaken = 64;
  static constexpr std::size_t enough = 128;
  static constexpr std::size_t capacity = 512;
  static_assert(most_overtaken < enough && enough + Block::most_starts < capacity);

  /// What its first byte says of a short token.
  struct alignas(4) Meaning {
    std::uint8_t delta = 0;
    std::uint8_t kept = 0;
    Kind kind = Kind::unknown;
  };

  [[nodiscard]] bool keeps(Kind kind) const { return kept_[static_cast<std::size_t>(kind)]; }
  [[nodiscard]] bool read_block(TokenReader& reader, const Window& window);
  [[nodiscard]] std::size_t start_of_cycle(std::size_t size, Cycles time) const;
  [[nodiscard]] std::size_t add(std::size_t size, Kind kind, std::uint64_t word, Cycles time, NibbleOffset offset);

  const ShortTokens* short_tokens_;
  std::array<Meaning, 256> meanings_{};
  std::array<Entry, capacity> entries_{};
  std::array<bool, kind_names.size()> kept_{};
  std::size_t size_ = 0;
  std::size_t returned_ = 0;
  std::uint64_t crowded_cycles_ = 0;
  bool ready_is_late_;
};

}  // namespace wavescan
