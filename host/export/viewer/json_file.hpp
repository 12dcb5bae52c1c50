// One file of a viewer folder, written as it is made.
#pragma once

#include <charconv>
#include <concepts>
#include <string>
#include <string_view>

#include "core/base/arithmetic.hpp"
#include "core/base/units.hpp"
#include "host/descriptor.hpp"

namespace wavescan::host::viewer {

/// A folder that is being filled under a temporary name.
struct Destination {
  std::string path;
  std::string final_path;   ///< For messages.
  std::uint64_t bytes = 0;  ///< Written so far.

  /// Makes the file `name`, which has no slash and is not there yet.
  [[nodiscard]] Descriptor create(const std::string& name) const;
  void write(const Descriptor& file, std::string_view text);
  /// Throws what a file system reports only when a file is closed.
  void close(Descriptor file) const;
};

/// Puts the commas in by itself. The file is whole only after `finish`.
class JsonFile {
 public:
  JsonFile(Destination& folder, const std::string& name);

  JsonFile& open(char bracket);
  JsonFile& close(char bracket);
  JsonFile& key(std::string_view name);
  JsonFile& key(std::uint64_t name) { return key(std::to_string(name)); }
  JsonFile& text(std::string_view value);

  template <std::integral T>
  JsonFile& number(T value) {
    begin_value();
    put_number(value);
    return *this;
  }
  /// The viewer's times are signed.
  JsonFile& number(Cycles time) { return number(wrapping_cast<std::int64_t>(time.value)); }

  /// An array of numbers.
  template <class... Numbers>
  JsonFile& row(Numbers... values) {
    open('[');
    (number(values), ...);
    return close(']');
  }

  void finish();

 private:
  static constexpr std::size_t capacity = std::size_t{1} << 16U;
  static constexpr std::size_t longest_number = 20;

  void flush();
  void put(std::string_view text);
  void put(char letter) {
    if (used_ == capacity) flush();
    buffer_[used_++] = letter;
  }
  template <class T>
  void put_number(T value) {
    if (capacity - used_ < longest_number) flush();
    char* const start = buffer_.data();
    used_ = static_cast<std::size_t>(std::to_chars(start + used_, start + capacity, value).ptr - start);
  }
  void begin_value() {
    if (follows_value_) put(',');
    follows_value_ = true;
  }

  Destination& folder_;
  Descriptor file_;
  std::string buffer_;
  std::size_t used_ = 0;
  bool follows_value_ = false;
};

inline JsonFile& JsonFile::open(char bracket) {
  begin_value();
  put(bracket);
  follows_value_ = false;
  return *this;
}

inline JsonFile& JsonFile::close(char bracket) {
  put(bracket);
  follows_value_ = true;
  return *this;
}

/// What rocprofv3 calls this layout of the files.
inline constexpr std::string_view format_version = "3.0.0";

}  // namespace wavescan::host::viewer
