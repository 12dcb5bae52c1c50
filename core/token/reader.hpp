// The plain way through a stream: every token, one at a time, with its exact time.
#pragma once

#include <optional>

#include "core/base/limits.hpp"
#include "core/token/clock.hpp"
#include "core/token/header.hpp"
#include "core/token/window.hpp"

namespace wavescan {

/// All that is needed to find the next token's boundaries and its time, but for gfx9's Clock.
struct Cursor {
  NibbleOffset position;
  std::uint64_t elapsed = 0;  ///< The sum of all deltas, modulo 2^64.
  bool extension_open = false;
  constexpr bool operator==(const Cursor&) const = default;
};

/// A place in a stream. Copy it to remember the place.
struct TokenReader {
  const TokenTable* table = nullptr;
  ExtensionReading reading = ExtensionReading::trailing_bytes;
  Cursor cursor;
  Clock clock;

  TokenReader() = default;
  TokenReader(const Header& header, ExtensionReading how, const Limits& limits)
      : table(&header.table()), reading(how), cursor{header.first_token()}, clock(limits.clock_lookahead) {}

  /// The time of the last token read.
  [[nodiscard]] Cycles time() const { return clock.stamp(cursor.elapsed); }

  /// The next token, or none if the window ends before it does, or before its time is known.
  [[nodiscard]] std::optional<Token> next(const Window& window) {
    const std::size_t at = window.index_of(cursor.position);
    const std::uint64_t first_bits = load_at_nibble(window.bytes, at);
    const Frame frame = frame_token(*table, reading, first_bits, cursor.extension_open);
    if (at + frame.nibbles > 2 * window.bytes.size()) return std::nullopt;

    const std::uint64_t word = frame.nibbles > 16 ? load_at_nibble(window.bytes, at + 2) : first_bits;
    Token token{.table = table, .word = word, .offset = cursor.position, .kind = frame.kind, .nibbles = frame.nibbles};
    const std::uint64_t elapsed = wrapping_add(cursor.elapsed, frame.delta);
    if (Clock::is_moved_by(token)) [[unlikely]] {
      clock.observe(token, elapsed);
      if (!clock.settle(window, token.end())) return std::nullopt;
    }
    cursor = {token.end(), elapsed, frame.extension_open};
    token.time = time();
    return token;
  }
};

/// The header, once a window at the start of a stream is long enough to tell.
[[nodiscard]] inline Result<std::optional<Header>> header_of(const Window& first) {
  if (first.bytes.size() < header_size && !first.last) return std::nullopt;
  return TRY(detect_header(first.bytes));
}

}  // namespace wavescan
