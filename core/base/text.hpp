// Slices and numbers of untrusted text, and writing text without a formatting library.
// std::string_view::substr can throw, so the core does not use it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/buffer.hpp"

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

/// Without any of the letters of `padding` at either end.
[[nodiscard]] constexpr std::string_view trimmed(std::string_view text, std::string_view padding = " \t") {
  text = after(text, text.find_first_not_of(padding));
  return text.empty() ? text : first_of(text, text.find_last_not_of(padding) + 1);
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

/// Appends to a buffer. After the first failure it writes nothing more, so that a line needs one check, at its end.
class TextWriter {
 public:
  explicit TextWriter(Buffer<char>& out) : out_(&out) {}

  TextWriter& put(std::string_view text);
  TextWriter& decimal(std::uint64_t value) { return number(value, 10, 1); }
  TextWriter& signed_decimal(std::int64_t value);
  /// Lower case, with no prefix; padded with zeros to `digits`, of which there are at most 16.
  TextWriter& hex(std::uint64_t value, unsigned digits = 1) { return number(value, 16, digits); }

  [[nodiscard]] Result<> status() const { return status_; }

 private:
  TextWriter& number(std::uint64_t value, unsigned base, unsigned digits);

  Buffer<char>* out_;
  Result<> status_;
};

/// Valid until the buffer changes.
[[nodiscard]] inline std::string_view as_text(const Buffer<char>& buffer) {
  return {buffer.span().data(), buffer.size()};
}

[[nodiscard]] inline std::string_view as_text(gsl::span<const std::byte> bytes) {
  // SAFETY: any bytes may be read as char, and the length is the span's.
  return {static_cast<const char*>(static_cast<const void*>(bytes.data())), bytes.size()};
}

/// Removes `prefix` from the front of `text`, if it is there.
[[nodiscard]] bool take_prefix(std::string_view& text, std::string_view prefix);

/// Removes the digits at the front of `text`. If there are none, or they overflow 64 bits, it removes nothing.
/// `base` is 10 or 16.
[[nodiscard]] std::optional<std::uint64_t> take_number(std::string_view& text, unsigned base = 10);

/// Removes and returns what precedes the first `separator`, which is removed too; without one, all of `text`.
[[nodiscard]] std::string_view take_until(std::string_view& text, char separator);

}  // namespace wavescan
