// A generation's formats, rearranged for look-up by first byte and by field.
#pragma once

#include <array>
#include <cstdint>

#include "core/base/generations.hpp"
#include "core/token/formats.hpp"

namespace wavescan {

/// What the first 8 bits of a token say about it.
struct TokenShape {
  Kind kind = Kind::unknown;
  std::uint8_t nibbles = 0;
  std::uint8_t delta_shift = 0;
  std::uint8_t delta_bias = 0;
  std::uint32_t delta_mask = 0;

  /// Cycles since the token before, from this one's first 64 bits. An RDNA TIMESTAMP needs TokenTable::delta.
  [[nodiscard]] constexpr std::uint64_t delta(std::uint64_t first_bits) const {
    return ((first_bits >> delta_shift) & delta_mask) + delta_bias;
  }
};

enum class TimestampMeaning : std::uint8_t { gap, gap_with_loss, realtime, nothing };

/// No token is longer. At a high nibble it touches 10 bytes.
inline constexpr std::size_t longest_token_nibbles = 18;

class TokenTable {
 public:
  consteval TokenTable(Generation generation, gsl::span<const TokenFormat> formats)
      : traits_(traits_of(generation)), formats_(formats) {
    shapes_.fill(TokenShape{.nibbles = unit_nibbles()});
    for (const TokenFormat& format : formats) add(format);
  }

  [[nodiscard]] constexpr Generation generation() const { return traits_.generation; }
  [[nodiscard]] constexpr const GenerationTraits& traits() const { return traits_; }
  [[nodiscard]] constexpr gsl::span<const TokenFormat> formats() const { return formats_; }

  /// Tokens start at multiples of this. An unassigned prefix is skipped by as much.
  [[nodiscard]] constexpr std::uint8_t unit_nibbles() const { return traits().token_unit_nibbles; }

  /// Whether WAVE_START_EXT has a 40-bit and a 48-bit form.
  [[nodiscard]] constexpr bool has_extensions() const { return traits().has_start_extensions; }

  [[nodiscard]] constexpr const TokenShape& shape(std::uint64_t first_bits) const {
    return shapes_[first_bits & 0xFFU];
  }

  /// Null if this generation has no such token.
  [[nodiscard]] constexpr const TokenFormat* format(Kind kind) const {
    for (const TokenFormat& format : formats_) {
      if (format.kind == kind) return &format;
    }
    return nullptr;
  }

  /// Where a field lies in Token::word. Its width is 0 if the token has no such field.
  [[nodiscard]] constexpr Bits bits(Kind kind, Field field) const {
    return fields_[static_cast<std::size_t>(kind)][static_cast<std::size_t>(field)];
  }

  /// The bits of all of a kind's fields but the delta. The generation has such a token.
  [[nodiscard]] consteval std::uint64_t field_mask(Kind kind) const {
    std::uint64_t mask = 0;
    for (const FieldFormat& field : format(kind)->fields.span()) mask |= field.bits.mask();
    return mask;
  }

  /// From gfx10 on, a TIMESTAMP holds a long delta or a reading of the realtime clock, never a shader time.
  [[nodiscard]] constexpr TimestampMeaning timestamp_meaning(std::uint64_t word) const {
    using enum TimestampMeaning;
    if (traits().has_typed_timestamps) {
      const auto type = static_cast<Gfx10Timestamp>(bits(Kind::timestamp, Field::type).get(word));
      return type == Gfx10Timestamp::gap ? gap : type == Gfx10Timestamp::realtime ? realtime : nothing;
    }
    const bool lost = bits(Kind::timestamp, Field::packet_lost).get(word) != 0;
    if (bits(Kind::timestamp, Field::realtime).get(word) != 0) return lost ? nothing : realtime;
    return lost ? gap_with_loss : gap;
  }

  /// Cycles since the token before, from this one's first 64 bits.
  [[nodiscard]] constexpr std::uint64_t delta(std::uint64_t first_bits) const {
    const TokenShape& token = shape(first_bits);
    if (token.kind != Kind::timestamp || traits().has_clock_resets) [[likely]] {
      return token.delta(first_bits);
    }
    const bool is_gap = timestamp_meaning(first_bits) <= TimestampMeaning::gap_with_loss;
    return is_gap ? bits(Kind::timestamp, Field::value).get(first_bits) : 0;
  }

 private:
  consteval void add(const TokenFormat& format) {
    // A 72-bit token has nothing but its prefix in the first byte, so its word starts at the second.
    const unsigned skipped = format.length > 64 ? 8 : 0;
    auto& fields = fields_[static_cast<std::size_t>(format.kind)];
    const FieldList all_fields = format.fields.with({{Field::delta, format.delta}});
    for (const auto& [field, place] : all_fields.span()) {
      Expects(place.low + place.width <= format.length);
      if (place.width != 0)
        fields[static_cast<std::size_t>(field)] = {static_cast<std::uint8_t>(place.low - skipped), place.width};
    }

    const auto scale_bits = static_cast<unsigned>(std::countr_zero(traits().cycles_per_tick));
    for (unsigned first_byte = 0; first_byte < shapes_.size(); ++first_byte) {
      if (!format.prefix.matches(first_byte)) continue;
      TokenShape& token = shapes_[first_byte];
      Expects(token.kind == Kind::unknown);  // No two prefixes overlap.
      token = {.kind = format.kind,
               .nibbles = static_cast<std::uint8_t>(format.length / 4),
               .delta_shift = static_cast<std::uint8_t>(format.delta.low - scale_bits),
               .delta_bias = format.delta_bias,
               .delta_mask = static_cast<std::uint32_t>(format.delta.max() << scale_bits)};
      if (const Bits code = bits(format.kind, Field::code); code.width != 0) {
        token.delta_bias = gfx1250_valu_code(code.get(first_byte)).delta;
      }
    }
  }

  std::array<TokenShape, 256> shapes_{};
  std::array<std::array<Bits, field_names.size()>, kind_names.size()> fields_{};
  GenerationTraits traits_;
  gsl::span<const TokenFormat> formats_;
};

[[nodiscard]] consteval gsl::span<const TokenFormat> formats_of(Generation generation) {
  switch (generation) {
    case Generation::gfx9: return formats::gfx9;
    case Generation::gfx10: return formats::gfx10;
    case Generation::gfx11: return formats::gfx11;
    case Generation::gfx12: return formats::gfx12;
    case Generation::gfx1250: return formats::gfx1250;
  }
  return {};
}

/// For code that is compiled per generation, where look-ups of fields fold to constants.
template <Generation G>
inline constexpr TokenTable table_of{G, formats_of(G)};

template <Generation G, Kind K, Field F>
[[nodiscard]] constexpr std::uint64_t field_of(std::uint64_t word) {
  constexpr Bits place = table_of<G>.bits(K, F);
  return place.get(word);
}

[[nodiscard]] const TokenTable& token_table(Generation generation);

}  // namespace wavescan
