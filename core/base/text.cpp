#include "core/base/text.hpp"

#include <array>

#include "core/base/arithmetic.hpp"

namespace wavescan {

TextWriter& TextWriter::put(std::string_view text) {
  if (status_) status_ = out_->append(text);
  return *this;
}

TextWriter& TextWriter::signed_decimal(std::int64_t value) {
  const auto word = wrapping_cast<std::uint64_t>(value);
  return value < 0 ? put("-").decimal(wrapping_subtract(std::uint64_t{0}, word)) : decimal(word);
}

TextWriter& TextWriter::number(std::uint64_t value, unsigned base, unsigned digits) {
  constexpr std::string_view alphabet = "0123456789abcdef";
  std::array<char, 20> letters{};
  std::size_t count = 0;
  for (; count == 0 || value != 0 || count < std::min(digits, 16U); value /= base) {
    letters[letters.size() - ++count] = alphabet[value % base];
  }
  if (status_) status_ = out_->append(gsl::span<const char>(letters).last(count));
  return *this;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<std::uint64_t> take_number(std::string_view& text, unsigned base) {
  const std::size_t count = text.find_first_not_of(base == 16 ? "0123456789abcdefABCDEF" : "0123456789");
  const std::optional<std::uint64_t> value = parse_unsigned(first_of(text, count), base);
  if (value) text = after(text, count);
  return value;
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view front = first_of(text, text.find(separator));
  text = after(text, front.size() + 1);
  return front;
}

}  // namespace wavescan
