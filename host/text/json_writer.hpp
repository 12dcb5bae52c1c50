// JSON text, written as it is made.
#pragma once

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <concepts>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/arithmetic.hpp"
#include "core/base/units.hpp"

namespace wavescan::host {

/// Writes one value, and keeps its text in memory. After `take` has returned the end of a value, another can follow.
class JsonWriter {
 public:
  JsonWriter() = default;
  JsonWriter(const JsonWriter&) = delete;
  JsonWriter& operator=(const JsonWriter&) = delete;
  virtual ~JsonWriter() = default;

  JsonWriter& open(char bracket) { return wrote(bracket == '[' ? writer_.StartArray() : writer_.StartObject()); }
  JsonWriter& close(char bracket) { return wrote(bracket == ']' ? writer_.EndArray() : writer_.EndObject()); }
  JsonWriter& key(std::string_view name) { return text(name); }
  JsonWriter& key(std::uint64_t name) { return text(std::to_string(name)); }
  /// What is not safe for a terminal is escaped, and bytes that are not UTF-8 become U+FFFD.
  JsonWriter& text(std::string_view value);
  JsonWriter& null() { return wrote(writer_.Null()); }
  JsonWriter& boolean(bool value) { return wrote(writer_.Bool(value)); }
  /// `json` is one whole value.
  JsonWriter& raw(std::string_view json) {
    return wrote(writer_.RawValue(json.data(), json.size(), rapidjson::kStringType));
  }

  JsonWriter& number(std::signed_integral auto value) { return wrote(writer_.Int64(value)); }
  JsonWriter& number(std::unsigned_integral auto value) { return wrote(writer_.Uint64(value)); }
  /// Null if it is not finite.
  JsonWriter& number(double value);
  /// Signed, as the times of AMD's tools are.
  JsonWriter& number(Cycles time) { return number(wrapping_cast<std::int64_t>(time.value)); }
  template <class T>
  JsonWriter& number(const std::optional<T>& value) {
    return value ? number(*value) : null();
  }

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
  /// Is called while more than 64 KiB wait to be taken.
  virtual void on_full() {}

 private:
  /// RapidJSON refuses only numbers that are not finite, and gets none.
  JsonWriter& wrote(bool /*is_accepted*/) {
    if (buffer_.GetSize() > std::size_t{1} << 16U) on_full();
    return *this;
  }

  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_{buffer_};
};

}  // namespace wavescan::host
