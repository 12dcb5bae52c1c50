// Positions and times, as types that cannot be mixed up.
#pragma once

#include <compare>
#include <cstdint>

namespace wavescan {

/// Bytes from the start of the stream or file.
struct ByteOffset {
  std::uint64_t value = 0;
  constexpr auto operator<=>(const ByteOffset&) const = default;
};

/// Half-bytes from the start of the stream. The low nibble of a byte comes first.
struct NibbleOffset {
  std::uint64_t value = 0;
  constexpr auto operator<=>(const NibbleOffset&) const = default;

  /// The byte that holds this nibble.
  [[nodiscard]] constexpr ByteOffset byte() const { return {value / 2}; }
  [[nodiscard]] constexpr bool is_high() const { return value % 2 != 0; }
};

/// Shader clocks since the start of the stream, modulo 2^64.
struct Cycles {
  std::uint64_t value = 0;
  constexpr auto operator<=>(const Cycles&) const = default;
};

/// No stream is longer, so that a position in nibbles, plus any token's length, fits 64 bits.
inline constexpr ByteOffset max_stream_size{std::uint64_t{1} << 62U};

/// The first nibble of a byte. Offsets past the longest stream all map to its end.
[[nodiscard]] constexpr NibbleOffset first_nibble(ByteOffset at) {
  return {2 * (at < max_stream_size ? at : max_stream_size).value};
}

}  // namespace wavescan
