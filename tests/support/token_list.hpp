#pragma once

#include <vector>

#include "core/token/stream.hpp"
#include "tests/support/must.hpp"

namespace wavescan {

inline bool operator==(const Token& a, const Token& b) {
  return a.kind == b.kind && a.offset == b.offset && a.time == b.time && a.nibbles == b.nibbles &&
         a.own_bits() == b.own_bits();
}

}  // namespace wavescan

namespace wavescan::support {

/// Feeds a TokenStream, and keeps all that it says.
struct TokenList {
  explicit TokenList(ExtensionReading reading = ExtensionReading::trailing_bytes, const Limits& limits = {})
      : stream(memory, reading, limits) {}

  Result<> feed(Bytes chunk, bool last) {
    return stream.feed(chunk, last, [&](const Token& token) -> Result<> {
      tokens.push_back(token);
      return {};
    });
  }

  TestMemory memory;
  TokenStream stream;
  std::vector<Token> tokens;
};

inline std::vector<Token> tokens_of(Bytes trace, ExtensionReading reading = ExtensionReading::trailing_bytes) {
  TokenList list(reading);
  must(list.feed(trace, true));
  return std::move(list.tokens);
}

}  // namespace wavescan::support
