#include "host/export/html/encoding.hpp"

#include "host/text/text.hpp"

namespace wavescan::host::html {

std::string fitted(std::string_view text, std::size_t columns) { return shortened(printable(text), columns); }

std::string for_script(std::string_view json) {
  std::string safe;
  for (std::size_t at = 0; (at = json.find('<')) != std::string_view::npos; json.remove_prefix(at + 1)) {
    safe.append(json.substr(0, at)).append("\\u003c");
  }
  return safe.append(json);
}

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
  for (const std::uint64_t value : values) protozero::add_varint_to_buffer(&bytes, value);
  return bytes;
}

std::optional<std::size_t> JsonList::add(JsonWriter& item) {
  const std::string json = for_script(item.take());
  room = saturating_subtract(room, json.size() + 1);
  if (is_full()) return std::nullopt;
  json_.raw(json);
  return size++;
}

}  // namespace wavescan::host::html
