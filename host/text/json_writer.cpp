#include "host/text/json_writer.hpp"

#include <fmt/format.h>
#include <rapidjson/memorystream.h>

#include <algorithm>
#include <cmath>

#include "host/text/text.hpp"

namespace wavescan::host {

// RapidJSON's own strings would pass on bytes that are not UTF-8, and the marks that reorder text in a terminal.
JsonWriter& JsonWriter::text(std::string_view value) {
  if (std::ranges::all_of(value, [](char at) { return at >= '#' && at <= '~' ? at != '\\' : at == ' '; })) {
    writer_.RawValue("\"", 1, rapidjson::kStringType);
    *std::ranges::copy(value, buffer_.Push(value.size() + 1)).out = '"';
    return wrote(true);
  }
  std::string quoted = "\"";
  while (!value.empty()) {
    rapidjson::MemoryStream stream(value.data(), value.size());
    unsigned code = 0;
    const bool is_valid = rapidjson::UTF8<>::Decode(stream, &code);
    const std::string_view character = value.substr(0, is_valid ? stream.Tell() : 1);
    value.remove_prefix(character.size());
    if (is_valid && ((code >= ' ' && code <= '~') || printable(character) == character)) {
      quoted.append(code == '"' || code == '\\' ? "\\" : "").append(character);
    } else {
      quoted += fmt::format("\\u{:04x}", is_valid ? code : 0xFFFDU);
    }
  }
  return raw(quoted += '"');
}

JsonWriter& JsonWriter::number(double value) { return std::isfinite(value) ? wrote(writer_.Double(value)) : null(); }

std::string JsonWriter::take() {
  std::string taken(buffer_.GetString(), buffer_.GetSize());
  buffer_.Clear();
  if (writer_.IsComplete()) writer_.Reset(buffer_);
  return taken;
}

}  // namespace wavescan::host
