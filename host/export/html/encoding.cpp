#include "host/export/html/encoding.hpp"

#include "host/text/text.hpp"

namespace wavescan::host::html {

std::string json_text(std::string_view text, std::size_t columns) {
  std::string quoted;
  append_json_string(quoted, shortened(printable(text), columns));
  std::string safe;
  for (const char letter : quoted) {
    if (letter == '<') {
      safe += "\\u003c";
    } else {
      safe += letter;
    }
  }
  return safe;
}

std::string json_number(std::optional<std::uint64_t> value) { return value ? std::to_string(*value) : "null"; }

std::string json_base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string out = "\"";
  for (std::size_t start = 0; start < bytes.size(); start += 3) {
    const std::string_view group = bytes.substr(start, 3);
    std::uint32_t bits = 0;
    for (std::size_t index = 0; index < 3; ++index) {
      bits = bits << 8U | (index < group.size() ? static_cast<unsigned char>(group[index]) : 0U);
    }
    for (std::size_t index = 0; index < 4; ++index) {
      out += index <= group.size() ? digits[bits >> (18 - 6 * index) & 63U] : '=';
    }
  }
  return out + '"';
}

std::string varints(std::initializer_list<std::uint64_t> values) {
  std::string bytes;
  for (const std::uint64_t value : values) append_varint(bytes, value);
  return bytes;
}

void append_signed_varint(std::string& out, std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  append_varint(out, value < 0 ? ~bits * 2 + 1 : bits * 2);
}

std::optional<std::size_t> JsonList::add(std::string_view json) {
  is_full_ = is_full_ || items_.size() + json.size() >= budget_;
  if (is_full_) return std::nullopt;
  items_.append(size_ == 0 ? "" : ",").append(json);
  return size_++;
}

}  // namespace wavescan::host::html
