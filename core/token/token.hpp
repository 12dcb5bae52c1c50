// One token, and how it is taken from bytes.
#pragma once

#include <cstdint>

#include "core/base/arithmetic.hpp"
#include "core/base/units.hpp"
#include "core/token/table.hpp"

namespace wavescan {

struct Token {
  const TokenTable* table = nullptr;
  /// The token's bits (of a 72-bit one, the last 64). Above a shorter token lies whatever followed it.
  std::uint64_t word = 0;
  NibbleOffset offset;
  Cycles time;
  Kind kind = Kind::unknown;
  std::uint8_t nibbles = 0;

  /// 0 if this kind of token has no such field in this generation.
  [[nodiscard]] constexpr std::uint64_t get(Field field) const { return table->bits(kind, field).get(word); }
  [[nodiscard]] constexpr bool flag(Field field) const { return get(field) != 0; }
  template <class T>
  [[nodiscard]] constexpr T as(Field field) const {
    return static_cast<T>(get(field));
  }

  [[nodiscard]] constexpr Generation generation() const { return table->generation(); }
  [[nodiscard]] constexpr const GenerationTraits& traits() const { return table->traits(); }
  [[nodiscard]] constexpr NibbleOffset end() const { return {offset.value + nibbles}; }
  /// `word` without what followed the token.
  [[nodiscard]] constexpr std::uint64_t own_bits() const {
    return nibbles >= 16 ? word : bits(4U * nibbles - 1, 0).get(word);
  }

  [[nodiscard]] constexpr bool is(Gfx9Misc type) const {
    return kind == Kind::misc && traits().has_word_tokens && as<Gfx9Misc>(Field::type) == type;
  }

  /// Whether hardware says here that it dropped tokens. It never says how many.
  [[nodiscard]] constexpr bool reports_loss() const {
    if (traits().has_word_tokens) return is(Gfx9Misc::packet_lost);
    return flag(Field::packet_lost) && !flag(Field::realtime);
  }
};

/// How the two lengths of WAVE_START_EXT are told apart from gfx12 on. No hardware trace has settled this.
enum class ExtensionReading : std::uint8_t {
  /// 40 bits. Until the next token other than a NOP, any byte with its lowest bit set is an extension. AMD's reading.
  trailing_bytes,
  /// 48 bits if its `alloc` bit is set, else 40.
  alloc_bit,
};

/// The 64 bits from nibble `at` of `data` on, with zeros for whatever lies past its end.
[[nodiscard]] inline std::uint64_t load_at_nibble(Bytes data, std::size_t at) {
  const std::uint64_t low = load_padded(data, at / 2);
  if (at % 2 == 0) return low;
  return low >> 4U | wrapping_shift_left(load_padded(data, at / 2 + 8), 60);
}

/// What a token is, how long, and how much later than the one before.
struct Frame {
  Kind kind = Kind::unknown;
  std::uint8_t nibbles = 0;
  bool extension_open = false;  ///< The state that the next token is framed in.
  std::uint64_t delta = 0;
};

/// Frames the token whose first 64 bits are given.
[[nodiscard]] constexpr Frame frame_token(const TokenTable& table, ExtensionReading reading, std::uint64_t first_bits,
                                          bool extension_open) {
  if (extension_open && (first_bits & 1U) != 0) [[unlikely]] {
    return {Kind::extension, 2, true, 0};
  }
  const TokenShape& shape = table.shape(first_bits);
  Frame frame{shape.kind, shape.nibbles, extension_open && shape.kind == Kind::nop, table.delta(first_bits)};
  if (shape.kind == Kind::wave_start_ext && table.has_extensions()) [[unlikely]] {
    if (reading == ExtensionReading::trailing_bytes) {
      frame.extension_open = true;
    } else if (table.bits(Kind::wave_start_ext, Field::alloc).get(first_bits) != 0) {
      frame.nibbles = 12;
    }
  }
  return frame;
}

}  // namespace wavescan
