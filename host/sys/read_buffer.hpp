// Memory for the operating system to copy a file's bytes into.
#pragma once

#include <vector>

#include "core/base/bytes.hpp"

namespace wavescan::host {

/// It starts on a cache line. A large block from `malloc` starts 16 bytes into a page, and there AMD's Zen 3 takes five
/// times as long for the copy.
class ReadBuffer {
 public:
  explicit ReadBuffer(std::size_t size = 0) : storage_(size + line) {}

  [[nodiscard]] MutableBytes bytes() {
    const std::size_t skipped = line - std::bit_cast<std::uintptr_t>(storage_.data()) % line;
    return MutableBytes(storage_).subspan(skipped, storage_.size() - line);
  }

 private:
  static constexpr std::size_t line = 64;

  std::vector<std::byte> storage_;
};

}  // namespace wavescan::host
