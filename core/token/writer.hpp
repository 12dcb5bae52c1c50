// The reader's mirror: writes well-formed tokens of every kind.
#pragma once

#include <initializer_list>
#include <optional>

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

  /// Takes a writer's `bytes()`, which the writer then forgets.
  using Drain = FunctionRef<Result<>(const TokenWriter&)>;
  /// Begins another stream in the same memory. Whenever about `piece_size` bytes have gathered, they go to `drain`.
  void restart(Generation generation, Drain drain);
  static constexpr std::size_t piece_size = 4096;
  /// The most that a writer with a drain draws from an arena, if it writes tokens of whole bytes.
  [[nodiscard]] static constexpr std::size_t arena_size() {
    return Buffer<std::byte>::arena_to_append(piece_size + longest_token_nibbles / 2);
  }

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
  [[nodiscard]] Result<> emit(const TokenFormat& format, std::uint64_t word);

  Buffer<std::byte> bytes_;
  const TokenTable* table_;
  NibbleOffset position_;
  Cycles time_;
  bool extension_open_ = false;
  std::optional<Drain> drain_;
};

}  // namespace wavescan
