#include "host/text/text.hpp"

#include <fmt/compile.h>
#include <strings.h>
#include <utf8proc.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace wavescan::host {
namespace {

struct Character {
  std::string_view bytes;
  std::size_t columns = 1;
  bool is_printable = true;
  std::int32_t code = -1;  ///< Negative for a byte that is not part of valid UTF-8.
};

bool is_plain(char letter) { return letter >= ' ' && letter <= '~'; }

/// Removes and returns the first character.
Character take_character(std::string_view& text) {
  Character found{first_of(text, 1)};
  if (!is_plain(text[0])) {
    const auto* const bytes = static_cast<const std::uint8_t*>(static_cast<const void*>(text.data()));
    const utf8proc_ssize_t size = utf8proc_iterate(bytes, std::ssize(text), &found.code);
    const utf8proc_property_t& kind = *utf8proc_get_property(found.code);
    const bool reorders = kind.category == UTF8PROC_CATEGORY_CF && kind.bidi_class != UTF8PROC_BIDI_CLASS_BN;
    found.is_printable = size > 0 && !reorders && kind.category != UTF8PROC_CATEGORY_CC &&
                         kind.category != UTF8PROC_CATEGORY_ZL && kind.category != UTF8PROC_CATEGORY_ZP;
    if (size > 0) found.bytes = first_of(text, static_cast<std::size_t>(size));
    if (size > 0) found.columns = kind.charwidth;
  }
  text.remove_prefix(found.bytes.size());
  return found;
}

/// Any number of combining marks fit in one column, so the bytes have a bound too.
bool fits(std::size_t bytes, std::size_t width, std::size_t columns) {
  return width <= columns && bytes / 16 <= columns;
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string out;
  while (!text.empty()) {
    const Character character = take_character(text);
    if (character.is_printable) {
      out += character.bytes;
      continue;
    }
    for (const char byte : character.bytes) out += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
  }
  return out;
}

std::size_t columns_of(std::string_view text) {
  if (std::ranges::all_of(text, is_plain)) return text.size();
  std::size_t columns = 0;
  while (!text.empty()) columns += take_character(text).columns;
  return columns;
}

std::string shortened(std::string_view text, std::size_t columns) {
  constexpr std::string_view gap = "...";
  std::size_t left = columns_of(text);
  if (fits(text.size(), left, columns)) return std::string(text);
  if (columns <= gap.size()) return std::string(gap.substr(0, columns));
  const std::size_t tail = (columns - gap.size()) / 3;
  std::string_view head;
  std::string_view rest = text;
  for (std::size_t used = 0; !rest.empty();) {
    const std::string_view from_here = rest;
    const std::size_t width = take_character(rest).columns;
    // The tail does not begin with a combining mark.
    if (width != 0 && fits(from_here.size(), left, tail)) return fmt::format("{}{}{}", head, gap, from_here);
    used += width;
    left -= width;
    const std::size_t size = text.size() - rest.size();
    if (fits(size, used, columns - gap.size() - tail)) head = first_of(text, size);
  }
  return fmt::format("{}{}", head, gap);
}

std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural) {
  if (count != 1 && !plural.empty()) return fmt::format("{} {}", count, plural);
  return fmt::format("{} {}{}", count, singular, count == 1 ? "" : "s");
}

std::string hexadecimal(std::uint64_t value) { return fmt::format(FMT_COMPILE("0x{:x}"), value); }

std::optional<std::uint64_t> parse_number(std::string_view text) {
  const bool is_hex = take_prefix(text, "0x") || take_prefix(text, "0X");
  return parse_unsigned(text, is_hex ? 16 : 10);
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
