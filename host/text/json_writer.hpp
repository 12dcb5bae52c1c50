// JSON text, written as it is made.
#pragma once

#include <charconv>
#include <concepts>
#include <string>
#include <string_view>

#include "core/base/arithmetic.hpp"
#include "core/base/units.hpp"

namespace wavescan::host {

/// Puts the commas in by itself, and keeps the text in memory.
class JsonWriter {
 public:
  explicit JsonWriter(std::size_t capacity = 256) : buffer_(capacity, '\0') {}
  JsonWriter(const JsonWriter&) = delete;
  JsonWriter& operator=(const JsonWriter&) = delete;
  virtual ~JsonWriter() = default;

  JsonWriter& open(char bracket) {
    begin_value();
    append(bracket);
    follows_value_ = false;
    return *this;
  }
  JsonWriter& close(char bracket) {
    append(bracket);
    follows_value_ = true;
    return *this;
  }
  JsonWriter& key(std::string_view name);
  JsonWriter& key(std::uint64_t name) { return key(std::to_string(name)); }
  JsonWriter& text(std::string_view value);

  template <std::integral T>
  JsonWriter& number(T value) {
    begin_value();
    if (buffer_.size() - used_ < longest_number) make_room();
    char* const start = buffer_.data();
    used_ = static_cast<std::size_t>(std::to_chars(start + used_, start + buffer_.size(), value).ptr - start);
    return *this;
  }
  /// Signed, as the times of AMD's tools are.
  JsonWriter& number(Cycles time) { return number(wrapping_cast<std::int64_t>(time.value)); }

  /// An array of numbers.
  template <class... Numbers>
  JsonWriter& row(Numbers... values) {
    open('[');
    (number(values), ...);
    return close(']');
  }

  /// What has been written since the last call.
  [[nodiscard]] std::string take();

 protected:
  /// Makes room for a number at least.
  virtual void make_room() { buffer_.resize(2 * buffer_.size() + longest_number); }

 private:
  static constexpr std::size_t longest_number = 20;

  void append(char letter) {
    if (used_ == buffer_.size()) make_room();
    buffer_[used_++] = letter;
  }
  void begin_value() {
    if (follows_value_) append(',');
    follows_value_ = true;
  }

  std::string buffer_;
  std::size_t used_ = 0;
  bool follows_value_ = false;
};

}  // namespace wavescan::host
