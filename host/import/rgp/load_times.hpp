// A driver lists every load since the application began, with CPU times, and gives a freed address to the next code
// object. The clocks tell which of them was there during the trace.
#pragma once

#include "core/container/rgp.hpp"
#include "host/sys/byte_source.hpp"

namespace wavescan::host {

struct RgpClocks {
  std::vector<RgpClockPair> pairs;
  std::uint64_t cpu_hz = 0;  ///< If it is 0, two pairs must give it.
  std::uint64_t gpu_hz = 0;
};

/// The loads among the `events` that may have been in place while the trace ran. That is all of them, unless the
/// trace's realtime tokens lie near a clock pair.
[[nodiscard]] std::vector<RgpLoad> loads_during(const Source& trace, std::vector<RgpLoad> events,
                                                const RgpClocks& clocks);

}  // namespace wavescan::host
