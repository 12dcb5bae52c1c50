// One time axis for the shader engines of a capture, whose clocks start apart and drift.
#pragma once

#include "host/capture/selected.hpp"
#include "host/export/perfetto/packets.hpp"

namespace wavescan::host::perfetto {

/// A rising function, straight between its points and of one slope beyond them. Without points it is y = x.
struct Curve {
  struct Point {
    double x = 0;
    double y = 0;
  };
  std::vector<Point> points;
  double outer_slope = 1;

  [[nodiscard]] double at(double x) const;
  [[nodiscard]] Curve inverse() const;
};

struct EngineClock {
  Curve curve;  ///< From cycles to nanoseconds.
  double origin = 0;
  Nanoseconds start = 0;  ///< What `origin` is shown as.

  [[nodiscard]] Nanoseconds at(Cycles time) const;
};

struct CaptureClocks {
  std::vector<EngineClock> engines;
  bool is_real_time = false;  ///< If not, a nanosecond stands for a cycle.
  bool has_rate = false;      ///< A trace states the rate of the real-time clock.
  bool is_aligned = false;    ///< Every engine that has selected waves has been lined up by realtime pairs of its own.
};

/// `traces` are those of one capture, which is to be shown from `start` on. It reads them.
[[nodiscard]] CaptureClocks align_clocks(Folder& folder, const std::vector<SelectedTrace>& traces, bool as_cycles,
                                         Nanoseconds start);

}  // namespace wavescan::host::perfetto
