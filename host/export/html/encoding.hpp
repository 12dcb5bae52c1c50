// How values are written into the page.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "host/export/varint.hpp"

namespace wavescan::host::html {

/// A JSON string of the text, printable and in at most `columns` characters, that cannot end a script element.
[[nodiscard]] std::string json_text(std::string_view text, std::size_t columns);
[[nodiscard]] std::string json_number(std::optional<std::uint64_t> value);
/// A JSON string.
[[nodiscard]] std::string json_base64(std::string_view bytes);

[[nodiscard]] std::string varints(std::initializer_list<std::uint64_t> values);
/// 0, -1, 1, -2 and so on become 0, 1, 2, 3.
void append_signed_varint(std::string& out, std::int64_t value);

/// A JSON array within a number of bytes.
class JsonList {
 public:
  explicit JsonList(std::size_t budget = std::string::npos) : budget_(budget) {}

  /// Its position, or none if it does not fit, and then no later one is taken either.
  std::optional<std::size_t> add(std::string_view json);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool is_full() const { return is_full_; }
  [[nodiscard]] std::string json() const { return '[' + items_ + ']'; }

 private:
  std::size_t budget_;
  std::string items_;
  std::size_t size_ = 0;
  bool is_full_ = false;
};

}  // namespace wavescan::host::html
