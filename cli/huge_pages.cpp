#include "cli/huge_pages.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <memory>

namespace wavescan::cli {

void start_heap_with_huge_pages() {
#ifdef __GLIBC__
  // glibc would come to these two thresholds by itself, once it had freed so large a block.
  constexpr int largest_heap_block = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, largest_heap_block);
  mallopt(M_TRIM_THRESHOLD, 2 * largest_heap_block);
  // This block is freed without being touched. Later allocations reuse its addresses, and so get its huge pages.
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  std::size_t size = largest_heap_block - huge_page;
  // NOLINTNEXTLINE(*-avoid-c-arrays): a vector would touch every page.
  const auto block = std::make_unique_for_overwrite<std::byte[]>(size);
  void* start = block.get();
  if (std::align(huge_page, huge_page, start, size) != nullptr) madvise(start, size - size % huge_page, MADV_HUGEPAGE);
#endif
}

}  // namespace wavescan::cli
