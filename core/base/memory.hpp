// Where the core's memory comes from: the caller's allocator, up to the caller's budget.
#pragma once

#include <cstddef>

#include "core/base/result.hpp"

namespace wavescan {

/// `allocate` returns null or memory aligned as malloc's is. `release` is told the size that was asked for.
struct Allocator {
  void* (*allocate)(void* context, std::size_t size) = nullptr;
  void (*release)(void* context, void* block, std::size_t size) = nullptr;
  void* context = nullptr;
};

/// What a block takes of an arena: an allocator that aligns each block as malloc does, and never uses one again.
[[nodiscard]] constexpr std::size_t arena_block(std::size_t size) {
  constexpr std::size_t alignment = alignof(std::max_align_t);
  return (size + alignment - 1) / alignment * alignment;
}

/// Counts what is drawn from an allocator. It outlives every Buffer that uses it, and serves one thread at a time.
class Memory {
 public:
  Memory(Allocator allocator, std::size_t budget) : allocator_(allocator), budget_(budget) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  [[nodiscard]] Result<void*> allocate(std::size_t size);
  void release(void* block, std::size_t size);

  [[nodiscard]] std::size_t used() const { return used_; }
  [[nodiscard]] std::size_t peak() const { return peak_; }
  [[nodiscard]] std::size_t available() const { return budget_ - used_; }

 private:
  Allocator allocator_;
  std::size_t budget_;
  std::size_t used_ = 0;
  std::size_t peak_ = 0;
};

}  // namespace wavescan
