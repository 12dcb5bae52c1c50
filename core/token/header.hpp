// The first 8 bytes of a trace.
#pragma once

#include <cstdint>
#include <optional>

#include "core/base/result.hpp"
#include "core/token/token.hpp"

namespace wavescan {

inline constexpr std::size_t header_size = 8;

/// From gfx10 on, the number that stands for a CU in headers and records.
[[nodiscard]] constexpr std::uint8_t cu_number(std::uint64_t shader_array, std::uint64_t wgp) {
  return static_cast<std::uint8_t>(shader_array * 128 + wgp);
}

/// On gfx9 the profiler writes these 8 bytes; they are no token. Nothing in them is checked but `tag` and `chip`.
namespace gfx9_prefix {
inline constexpr Bits tag = bits(12, 0);    ///< 0x11 or 0.
inline constexpr Bits chip = bits(15, 13);  ///< 4 MI200, 5 MI300, 6 MI350; older profilers write 4 on all.
inline constexpr Bits simd_mask = bits(19, 16);
inline constexpr Bits target_cu = bits(24, 20);
inline constexpr Bits double_buffer = bit(32);
}  // namespace gfx9_prefix

struct Header {
  Generation generation = Generation::gfx9;
  std::uint64_t word = 0;

  [[nodiscard]] const TokenTable& table() const { return token_table(generation); }
  [[nodiscard]] const GenerationTraits& traits() const { return traits_of(generation); }
  /// gfx9's header is a word that the profiler puts in front of the tokens.
  [[nodiscard]] bool is_prefix() const { return traits().header_version == 0; }
  /// From gfx10 on the header is itself the first token.
  [[nodiscard]] NibbleOffset first_token() const { return {is_prefix() ? 2 * header_size : 0}; }

  /// A field of the HEADER token; 0 on gfx9.
  [[nodiscard]] std::uint64_t get(Field field) const { return table().bits(Kind::header, field).get(word); }
  /// The HEADER token's version, or gfx9's chip number.
  [[nodiscard]] unsigned version() const;
  /// The CU whose instructions are traced. From gfx10 on it is a `cu_number`, and one SIMD of it is traced.
  [[nodiscard]] unsigned target_cu() const;
  [[nodiscard]] unsigned target_simd_mask() const;
  [[nodiscard]] bool double_buffered() const;
  /// The GPU's granules, which are a guess if the header leaves the chip open.
  [[nodiscard]] Granules granules() const;
  /// Profilers write gfx9's version 4 on every chip from gfx900 to gfx950, and those differ in their granules.
  [[nodiscard]] bool leaves_chip_open() const;

  /// The header that holds after a HEADER token in mid-stream: its settings may change, its version may not.
  [[nodiscard]] Result<Header> followed_by(const Token& token) const;

  constexpr bool operator==(const Header&) const = default;
};

/// Names the well-known format that a file with this start is in: compressed, an archive, ELF, an SQLite database or
/// an .rgp capture. A tar archive shows only in its first 512 bytes, and the others in their first 8.
[[nodiscard]] std::optional<Cause> foreign_format(Bytes start);

/// Reads the header at the start of `data`, or says what the data is instead. Only the first 8 bytes count.
[[nodiscard]] Result<Header> detect_header(Bytes data);

}  // namespace wavescan
