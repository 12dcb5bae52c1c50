#include "host/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace wavescan::host {
namespace {

std::size_t usable_cpus() {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) return std::thread::hardware_concurrency();
  return static_cast<std::size_t>(CPU_COUNT(&cpus));
}

}  // namespace

void for_each_in_parallel(std::size_t count, std::size_t threads, FunctionRef<void(std::size_t)> work) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr first_failure;
  const auto serve = [&]() noexcept {
    try {
      for (std::size_t index = next++; index < count && !failed; index = next++) work(index);
    } catch (...) {
      if (!failed.exchange(true)) first_failure = std::current_exception();
    }
  };

  const std::size_t wanted = std::min(count, threads != 0 ? threads : usable_cpus());
  std::vector<std::thread> helpers;
  helpers.reserve(wanted);
  try {
    while (helpers.size() + 1 < wanted) helpers.emplace_back(serve);
  } catch (const std::exception&) {
    // Those that could be started do the work.
  }
  serve();
  for (std::thread& helper : helpers) helper.join();
  if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace wavescan::host
