#include "host/text/json_writer.hpp"

#include <utility>

#include "host/text/text.hpp"

namespace wavescan::host {

JsonWriter& JsonWriter::key(std::string_view name) {
  text(name).append(':');
  follows_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::text(std::string_view value) {
  std::string quoted;
  append_json_string(quoted, value);
  begin_value();
  for (const char letter : quoted) append(letter);
  return *this;
}

std::string JsonWriter::take() { return buffer_.substr(0, std::exchange(used_, 0)); }

}  // namespace wavescan::host
