// The fields of AQL and PM4 packets. Reading, writing and showing a packet all follow from tables of these.
#pragma once

#include <string_view>

#include "core/base/bytes.hpp"
#include "core/base/function_ref.hpp"
#include "core/base/text.hpp"

namespace wavescan {

/// How people read a value.
enum class Notation : std::uint8_t { decimal, signed_decimal, hex, register_address };

struct ValueName {
  std::uint8_t value = 0;
  std::string_view name;
};

/// Where a field lies in its packet: `width` bits, at most 64, from bit `low` of the word that starts at `byte`.
struct FieldPlace {
  std::uint8_t byte = 0;
  std::uint8_t low = 0;
  std::uint8_t width = 0;

  [[nodiscard]] constexpr std::uint64_t max() const { return width == 0 ? 0 : ~std::uint64_t{0} >> (64U - width); }
  [[nodiscard]] constexpr std::size_t end() const { return byte + (low + width + 7U) / 8U; }
  /// What lies past the packet's end reads as 0.
  [[nodiscard]] std::uint64_t get(Bytes packet) const { return load_padded(packet, byte) >> low & max(); }
  /// Fails, and writes nothing, if the value does not fit the field or the field does not fit the packet.
  [[nodiscard]] Result<> set(MutableBytes packet, std::uint64_t value) const;
};

struct FieldLayout {
  std::string_view name;
  FieldPlace place;
  Notation notation = Notation::decimal;
  gsl::span<const ValueName> value_names;
  /// If there is a selector, the field exists only where bit <selector's value> of `selected_by` is set.
  FieldPlace selector;
  std::uint16_t selected_by = 1;

  [[nodiscard]] bool exists_in(Bytes packet) const;

  [[nodiscard]] constexpr FieldLayout only_if(FieldPlace other, std::initializer_list<unsigned> values) const {
    FieldLayout copy = *this;
    copy.selector = other;
    copy.selected_by = 0;
    for (const unsigned value : values) copy.selected_by |= static_cast<std::uint16_t>(1U << value);
    return copy;
  }
};

/// A field as read. Its strings are static, and followed by a zero byte.
struct PacketField {
  std::string_view name;
  std::uint64_t value = 0;
  Notation notation = Notation::decimal;
  std::string_view meaning = "";  ///< The name of the value, if it has one.
};

using FieldSink = FunctionRef<Result<>(const PacketField&)>;

/// Hands over those of `layouts` that exist in `packet`.
[[nodiscard]] Result<> read_fields(gsl::span<const FieldLayout> layouts, Bytes packet, FieldSink sink);

/// Writes `name=value`, or `name=meaning` where there is one.
void write_field(const PacketField& field, TextWriter& text);

}  // namespace wavescan
