#pragma once

#include <sys/time.h>

namespace wavescan::support {

/// Ends the process by a signal if it computes for longer than this while the cap lives. Waiting does not count, so a
/// busy machine cannot trip it. The default leaves the sanitizers ample room.
class CpuCap {
 public:
  explicit CpuCap(long seconds = 20) { set(seconds); }
  CpuCap(const CpuCap&) = delete;
  CpuCap& operator=(const CpuCap&) = delete;
  ~CpuCap() { set(0); }

 private:
  static void set(long seconds) {
    const itimerval timer{.it_value = {.tv_sec = seconds}};
    setitimer(ITIMER_PROF, &timer, nullptr);
  }
};

}  // namespace wavescan::support
