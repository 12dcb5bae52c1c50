// The clocks of the benchmarks, in seconds.
#pragma once

#include <ctime>

namespace wavescan::bench {

inline double seconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

inline double thread_seconds() { return seconds_on(CLOCK_THREAD_CPUTIME_ID); }
inline double wall_seconds() { return seconds_on(CLOCK_MONOTONIC); }

}  // namespace wavescan::bench
