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

class TokenWriter {
 public:
  TokenWriter(Memory& memory, Generation generation) : bytes_(memory), table_(&token_table(generation)) {}

  [[nodiscard]] const TokenTable& table() const { return *table_; }
  /// What has been written. A lone last nibble is followed by a NOP.
  [[nodiscard]] Bytes bytes() const { return bytes_.span(); }
  [[nodiscard]] NibbleOffset position() const { return position_; }
  /// The sum of the deltas written.
  [[nodiscard]] Cycles elapsed() const { return time_; }

  [[nodiscard]] Result<> header(const Header& header) { return raw(header.word, 2 * header_size); }

  /// Writes one token. Fields that are not given are 0; Field::delta is in the token's own units.
  /// Where the token would be taken for the extension of a WAVE_START_EXT, one that has no effect goes in between.
  [[nodiscard]] Result<> put(Kind kind, gsl::span<const FieldValue> fields);
  [[nodiscard]] Result<> put(Kind kind, std::initializer_list<FieldValue> fields = {}) {
    return put(kind, gsl::span(fields.begin(), fields.size()));
  }

  /// gfx9: a TIME_RESET, and the TIMESTAMP that answers it. The first such pair gives the clock its origin.
  [[nodiscard]] Result<> reset_clock(std::uint64_t value);

  /// Writes the low `nibbles` of `bits` unchecked. Those past the 16th are zeros.
  [[nodiscard]] Result<> raw(std::uint64_t bits, std::size_t nibbles);

 private:
  Buffer<std::byte> bytes_;
  const TokenTable* table_;
  NibbleOffset position_;
  Cycles time_;
  bool extension_open_ = false;
};

}  // namespace wavescan
