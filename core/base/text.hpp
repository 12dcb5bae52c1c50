// Slices and numbers of untrusted text. std::string_view::substr can throw, so the core does not use it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace wavescan {

/// The first `count` characters, or all of them.
[[nodiscard]] constexpr std::string_view first_of(std::string_view text, std::size_t count) {
  text.remove_suffix(text.size() - std::min(count, text.size()));
  return text;
}

/// What follows the first `count` characters, if anything.
[[nodiscard]] constexpr std::string_view after(std::string_view text, std::size_t count) {
  text.remove_prefix(std::min(count, text.size()));
  return text;
}

/// Without spaces and tabs at either end.
[[nodiscard]] constexpr std::string_view trimmed(std::string_view text) {
  text = after(text, text.find_first_not_of(" \t"));
  return text.empty() ? text : first_of(text, text.find_last_not_of(" \t") + 1);
}

/// None unless all of `digits` is a number in `base`, 10 or 16, that fits 64 bits.
[[nodiscard]] constexpr std::optional<std::uint64_t> parse_unsigned(std::string_view digits, unsigned base) {
  if (digits.empty()) return std::nullopt;
  std::uint64_t value = 0;
  for (const char letter : digits) {
    unsigned digit = base;
    if (letter >= '0' && letter <= '9') digit = static_cast<unsigned>(letter - '0');
    if (letter >= 'a' && letter <= 'f') digit = static_cast<unsigned>(letter - 'a' + 10);
    if (letter >= 'A' && letter <= 'F') digit = static_cast<unsigned>(letter - 'A' + 10);
    if (digit >= base || __builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, digit, &value)) {
      return std::nullopt;
    }
  }
  return value;
}

}  // namespace wavescan
