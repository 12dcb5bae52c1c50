#pragma once

#include "tests/support/must.hpp"

namespace wavescan::support {

struct DoomedRun {
  Result<> result;
  std::size_t allocations = 0;  ///< That were asked for.
};

/// Runs `work(memory) -> Result<>` with one allocation failing, counted from 0. It must leak nothing.
template <class Work>
DoomedRun fail_allocation(std::size_t doomed, const Work& work) {
  struct Countdown {
    std::size_t doomed = 0;
    std::size_t seen = 0;
  } countdown{doomed};
  const auto allocate = [](void* context, std::size_t size) -> void* {
    auto& state = *static_cast<Countdown*>(context);
    return state.seen++ == state.doomed ? nullptr : heap.allocate(nullptr, size);
  };
  TestMemory memory(default_memory_budget, {allocate, heap.release, &countdown});
  const Result<> result = work(memory);
  return {result, countdown.seen};
}

/// The same with its first allocation failing, then its second, and so on until it succeeds. Each run must report the
/// failure. Returns how many allocations there are.
template <class Work>
std::size_t fail_each_allocation(const Work& work) {
  for (std::size_t doomed = 0;; ++doomed) {
    const auto [result, allocations] = fail_allocation(doomed, work);
    if (allocations <= doomed) {
      must(result);
      return doomed;
    }
    ensure(!result && result.error().cause == Cause::allocation_failed);
  }
}

}  // namespace wavescan::support
