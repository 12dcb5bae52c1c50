#include "core/base/memory.hpp"

namespace wavescan {

Result<void*> Memory::allocate(std::size_t size) {
  if (size > available()) return fail(Cause::budget_exceeded);
  void* const block = allocator_.allocate(allocator_.context, size);
  if (block == nullptr) return fail(Cause::allocation_failed);
  used_ += size;
  if (used_ > peak_) peak_ = used_;
  return block;
}

void Memory::release(void* block, std::size_t size) {
  allocator_.release(allocator_.context, block, size);
  used_ -= size;
}

}  // namespace wavescan
