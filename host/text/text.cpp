#include "host/text/text.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/base/text.hpp"

namespace wavescan::host {
namespace {

struct Character {
  std::string_view bytes;
  std::optional<std::uint32_t> code;  ///< None for a byte that is not part of valid UTF-8.
};

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {text.substr(0, 1), lead};
  const Character invalid{text.substr(0, 1), std::nullopt};
  const std::size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < size) return invalid;
  std::uint32_t code = lead & (0x7FU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (!is_continuation(byte)) return invalid;
    code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  const bool overlong = code < (size == 4 ? 0x10000U : size == 3 ? 0x800U : 0x80U);
  if (overlong || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return invalid;
  return {text.substr(0, size), code};
}

/// C0 and C1 controls, line separators, and the marks that change the direction of text.
bool is_control(std::uint32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x200E || code == 0x200F ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

void append_hex(std::string& out, std::uint32_t value, unsigned digits) {
  for (; digits > 0; --digits) out += "0123456789abcdef"[value >> (4 * (digits - 1)) & 0xFU];
}

/// The bytes that the first `count` characters take.
std::size_t size_of_first(std::string_view text, std::size_t count) {
  std::size_t size = 0;
  for (; count > 0; --count) size += first_character(text.substr(size)).bytes.size();
  return size;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const Character character = first_character(text);
    text.remove_prefix(character.bytes.size());
    if (character.code && !is_control(*character.code)) {
      out += character.bytes;
      continue;
    }
    for (const char byte : character.bytes) append_hex(out += "\\x", static_cast<unsigned char>(byte), 2);
  }
  return out;
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    const Character character = first_character(text);
    text.remove_prefix(character.bytes.size());
    if (!character.code || is_control(*character.code)) {
      append_hex(out += "\\u", character.code.value_or(0xFFFD), 4);
      continue;
    }
    if (character.bytes[0] == '"' || character.bytes[0] == '\\') out += '\\';
    out += character.bytes;
  }
  out += '"';
}

std::size_t columns_of(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

std::string shortened(std::string_view text, std::size_t columns) {
  constexpr std::string_view gap = "...";
  const std::size_t length = columns_of(text);
  if (length <= columns) return std::string(text);
  if (columns <= gap.size()) return std::string(gap.substr(0, columns));
  const std::size_t tail = (columns - gap.size()) / 3;
  return std::string(text.substr(0, size_of_first(text, columns - gap.size() - tail)))
      .append(gap)
      .append(text.substr(size_of_first(text, length - tail)));
}

std::string located(std::string_view name, ByteOffset offset, std::string_view message) {
  return printable(name).append(": byte ").append(std::to_string(offset.value)).append(": ").append(message);
}

std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural) {
  std::string text = std::to_string(count) + ' ';
  if (count == 1) return text.append(singular);
  return plural.empty() ? text.append(singular).append("s") : text.append(plural);
}

std::string hexadecimal(std::uint64_t value) {
  std::array<char, 16> digits{};
  return std::string("0x").append(digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr);
}

std::optional<std::uint64_t> parse_number(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  if (is_hex) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, is_hex ? 16 : 10);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string_view base_name(std::string_view path) {
  return path.contains('/') ? after(path, path.rfind('/') + 1) : path;
}

std::string folder_part(std::string_view path) {
  return std::string(first_of(path, path.size() - base_name(path).size()));
}

bool starts_in_any_case(std::string_view text, std::string_view start) {
  return text.size() >= start.size() && strncasecmp(text.data(), start.data(), start.size()) == 0;
}

bool looks_like_json(std::string_view text) {
  using namespace std::string_view_literals;
  text = after(text, text.find_first_not_of(" \t\r\n\0\xEF\xBB\xBF\xFE\xFF"sv));
  return text.starts_with('{') || text.starts_with('[');
}

std::string_view without_byte_order_mark(std::string_view text) {
  static_cast<void>(take_prefix(text, "\xEF\xBB\xBF"));
  return text;
}

}  // namespace wavescan::host
