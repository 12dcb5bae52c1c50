// Which tokens a scan stops at.
#pragma once

#include <array>
#include <cstdint>

#include "core/state/registers.hpp"

namespace wavescan {

/// Every scan stops at register writes, events, headers, losses and unassigned prefixes. `state_and_waves` adds the
/// tokens of waves. `all_but_instructions` serves a decoder of gfx10 and later that builds no instructions: it adds the
/// starts and ends of waves, shader data, realtime readings and status flags.
enum class Interest : std::uint8_t { state, state_and_waves, all_but_instructions };

/// Indexed by a token's first byte.
struct ScanRules {
  const TokenTable* table = nullptr;
  /// The token is a match if it has any of these bits set, and is no idle write.
  std::array<std::uint32_t, 256> match_bits{};
  std::array<std::uint8_t, 256> nibbles{};
  std::array<std::uint8_t, 256> whole_bytes{};  ///< The length again, for generations without half bytes.
  /// The token may be a match, or its TokenShape alone does not give its length and delta.
  std::array<bool, 256> notable{};

  /// By the low and by the high nibble of a compute register's address. It is tracked if the two share a bit.
  std::array<std::array<std::uint8_t, 16>, 2> tracked_nibbles{};

  consteval ScanRules(const TokenTable& tokens, Interest interest) : table(&tokens) {
    for (unsigned key = 0; key < 256; ++key) {
      const TokenShape& shape = tokens.shape(key);
      match_bits[key] = bits_that_match(shape.kind, key, interest);
      nibbles[key] = shape.nibbles;
      whole_bytes[key] = shape.nibbles / 2;
      notable[key] = match_bits[key] != 0 || shape.kind == Kind::wave_start_ext || shape.kind == Kind::timestamp;
    }
    if (tokens.traits().has_word_tokens || interest == Interest::all_but_instructions) return;
    Expects(tokens.bits(Kind::reg, Field::address).low == address_bit);
    writes_ = Registers::WritePattern(tokens);
    for (unsigned address = 0; address < 256; ++address) {
      is_untracked_[address] = !Registers::tracks(tokens.generation(), static_cast<std::uint8_t>(address));
      if (is_untracked_[address]) continue;
      Expects(address / 16 < 8);
      tracked_nibbles[1][address / 16] = static_cast<std::uint8_t>(1U << address / 16);
      tracked_nibbles[0][address % 16] |= tracked_nibbles[1][address / 16];
    }
  }

  /// Five of six writes to compute registers tell nothing of a dispatch. A scan of gfx10 and later leaves those out.
  [[nodiscard]] constexpr bool is_idle_write(std::uint64_t first_bits) const {
    return writes_.fits(first_bits) && is_untracked_[first_bits >> address_bit & 0xFFU];
  }

  [[nodiscard]] constexpr Registers::WritePattern writes() const { return writes_; }

  [[nodiscard]] constexpr bool is_match(std::uint64_t first_bits) const {
    return (first_bits & match_bits[first_bits & 0xFFU]) != 0 && !is_idle_write(first_bits);
  }

 private:
  static constexpr unsigned address_bit = 16;
  Registers::WritePattern writes_;
  std::array<bool, 256> is_untracked_{};  ///< By address.

  [[nodiscard]] consteval std::uint32_t bits_that_match(Kind kind, unsigned key, Interest interest) const {
    constexpr std::uint32_t always = 0xFF;  // None of these tokens has a first byte of 0.
    const bool has_words = table->traits().has_word_tokens;
    const auto field = [&](Field name) { return static_cast<std::uint32_t>(table->bits(kind, name).mask()); };
    if (interest == Interest::all_but_instructions) {
      if (kind == Kind::shader_data || kind == Kind::shader_data_short) return always;
      if (kind == Kind::misc) return static_cast<std::uint32_t>(table->field_mask(kind));
      if (kind == Kind::timestamp) return field(Field::packet_lost) | field(Field::realtime) | field(Field::type);
    }
    switch (kind) {
      case Kind::reg:
      case Kind::reg_cs:
      case Kind::reg_cs_priv:
      case Kind::reg_init:
      case Kind::header:
      case Kind::unknown: return always;
      case Kind::event: return has_words ? 0 : always;
      // gfx9's clock is moved by timestamps and by one type of MISC; another type reports loss.
      case Kind::misc: return field(has_words ? Field::type : Field::packet_lost);
      case Kind::timestamp:
        return has_words ? always : (key & field(Field::realtime)) != 0 ? 0 : field(Field::packet_lost);
      case Kind::wave_start:
      case Kind::wave_start_ext:
      case Kind::wave_end: return interest != Interest::state ? always : 0;
      case Kind::new_pc: return interest == Interest::state_and_waves && !has_words ? always : 0;
      default: return 0;
    }
  }
};

}  // namespace wavescan
