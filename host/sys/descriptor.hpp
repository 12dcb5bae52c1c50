#pragma once

#include <string_view>
#include <utility>

#include "core/base/bytes.hpp"

namespace wavescan::host {

/// An open file, closed when this goes. `name` is only for messages.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  /// A file without a name in $TMPDIR or /tmp, which nothing can leave behind.
  [[nodiscard]] static Descriptor temporary();

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

  /// Fills `into`, unless the file ends first. Returns the bytes read.
  std::size_t read(MutableBytes into, std::string_view name) const;
  /// The same from `offset` on. It leaves the position alone, so any number of threads may do it at once.
  std::size_t read_at(std::uint64_t offset, MutableBytes into, std::string_view name) const;
  void write(Bytes data, std::string_view name) const;

 private:
  int number_ = -1;
};

}  // namespace wavescan::host
