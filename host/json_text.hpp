// A small JSON value, made in memory. It puts the commas in by itself.
#pragma once

#include <concepts>

#include "host/text.hpp"

namespace wavescan::host {

struct JsonText {
  /// Each of these takes a key, which is empty within an array.
  JsonText& open(std::string_view key, char bracket) {
    start(key) += bracket;
    return *this;
  }
  JsonText& put(std::string_view key, std::integral auto value) {
    start(key) += std::to_string(value);
    return *this;
  }
  JsonText& put(std::string_view key, std::string_view value) {
    append_json_string(start(key), value);
    return *this;
  }
  JsonText& close(std::string_view brackets) {
    text += brackets;
    return *this;
  }

  std::string text;

 private:
  std::string& start(std::string_view key) {
    if (!text.empty() && !text.ends_with('{') && !text.ends_with('[')) text += ',';
    if (!key.empty()) text.append("\"").append(key).append("\":");
    return text;
  }
};

}  // namespace wavescan::host
