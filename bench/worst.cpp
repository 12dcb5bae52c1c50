// Times the worst inputs at one size and at ten times that. Fails if any takes more than twenty times as long.
#include <malloc.h>

#include <cstdio>
#include <limits>

#include "bench/timing.hpp"
#include "tests/safety/worst_inputs.hpp"

using namespace wavescan;
using namespace wavescan::bench;
using namespace wavescan::support;

namespace {

struct Cost {
  double seconds = 1e9;
  double bytes = 0;
};

/// The best of three runs.
Cost cost_of(const WorstInput& input, std::size_t size) {
  const ByteVector trace = input.trace(size);
  Cost cost;
  for (int run = 0; run < 3; ++run) {
    TestMemory memory;
    const double start = thread_seconds();
    input.run(trace, memory);
    cost = {std::min(cost.seconds, thread_seconds() - start), static_cast<double>(memory.peak())};
  }
  return cost;
}

}  // namespace

int main() {
  // By default glibc keeps a small run's memory for the next and returns a large run's, so that only the large one
  // would pay for fresh pages.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());

  constexpr std::array job_names{"scan", "decode", "stitch"};
  bool is_linear = true;
  std::printf("%-7s %-50s %8s %9s %9s %6s %7s\n", "job", "synthetic input", "bytes", "ms", "ms at 10x", "time",
              "memory");
  for (const WorstInput& input : worst_inputs()) {
    const std::size_t size = input.job == WorstInput::Job::scan ? 1'000'000 : 200'000;
    const Cost small = cost_of(input, size);
    const Cost large = cost_of(input, 10 * size);
    std::printf("%-7s %-50s %8zu %9.2f %9.2f %5.1fx %6.1fx\n", job_names[std::to_underlying(input.job)],
                std::string(input.name).c_str(), size, 1e3 * small.seconds, 1e3 * large.seconds,
                large.seconds / small.seconds, large.bytes / std::max(small.bytes, 1.0));
    is_linear = is_linear && large.seconds <= 20 * small.seconds;
  }
  return is_linear ? 0 : 1;
}
