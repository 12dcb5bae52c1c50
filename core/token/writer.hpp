// The reader's mirror: writes well-formed tokens of every kind.
#pragma once

#include <initializer_list>

#include "core/token/header.hpp"
#include "core/token/window.hpp"

namespace wavescan {

struct FieldValue {
  Field field{};
  std::uint64_t value = 0;
};

/// A header of the given generation, which traces all of CU 0 on gfx9 and SIMD 0 of WGP 0 on the others.
[[nodiscard]] Header plain_header(Generation generation);

class TokenWriter {
 public:
  TokenWriter(Memory& memory, Generation generation) : bytes_(memory), table_(&token_table(generation)) {}

  [[nodiscard]] const TokenTable& table() const { return *table_; }
  /// What has been written. A lone last nibble is followed by a NOP.
  [[nodiscard]] Bytes bytes() const { return bytes_.span(); }
  [[nodiscard]] NibbleOffset position() const { return position_; }
  /// The time of the last token, unless a gfx9 TIME_RESET has been written with `put`.
  [[nodiscard]] Cycles time() const { return time_; }

  [[nodiscard]] Result<> header(const Header& header) { return raw(header.word, 2 * header_size); }

  /// Writes one token. Fields that are not given are 0; Field::delta is in the token's own units.
  /// Where the token would be taken for the extension of a WAVE_START_EXT, one that has no effect goes in between.
  [[nodiscard]] Result<> put(Kind kind, gsl::span<const FieldValue> fields);
  [[nodiscard]] Result<> put(Kind kind, std::initializer_list<FieldValue> fields = {}) {
    return put(kind, gsl::span(fields.begin(), fields.size()));
  }

  /// The last byte of a 48-bit WAVE_START_EXT from gfx12 on. Its lowest bit is set.
  [[nodiscard]] Result<> extension(std::uint8_t byte) { return raw(byte | 1U, 2); }

  /// gfx9: the TIME_RESET and TIMESTAMP that give the free-running clock its origin. They come first, at time 0.
  [[nodiscard]] Result<> start_clock(std::uint64_t value);

  /// Lets time pass with tokens that do nothing else. On gfx9 `cycles` is a multiple of 4.
  [[nodiscard]] Result<> wait(std::uint64_t cycles);

  /// Reaches a byte boundary and adds `count` zero bytes, which are padding on every generation (in pairs on gfx9).
  [[nodiscard]] Result<> pad(std::size_t count);

  /// Writes the low `nibbles` of `bits` unchecked, at most 16.
  [[nodiscard]] Result<> raw(std::uint64_t bits, std::size_t nibbles);

 private:
  [[nodiscard]] Result<> reset_clock(std::uint64_t value);

  Buffer<std::byte> bytes_;
  const TokenTable* table_;
  NibbleOffset position_;
  Cycles time_;
  std::optional<std::uint64_t> clock_base_;
  bool extension_open_ = false;
};

}  // namespace wavescan
