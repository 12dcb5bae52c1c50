#pragma once

namespace wavescan::cli {

/// Asks for huge pages for the start of the heap. On a small capture, page faults are otherwise half of the run.
void start_heap_with_huge_pages();

}  // namespace wavescan::cli
