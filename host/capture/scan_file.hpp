// A scan of one file or pipe.
#pragma once

#include <functional>

#include "core/scan/scanner.hpp"
#include "core/scan/tally.hpp"
#include "host/capture/fault_log.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {

struct ScanSummary : ScanTally {
  Header header;  ///< The last one.
  std::uint64_t size = 0;
  bool has_data = false;
  Cycles duration;  ///< With ScanTimes::exact.
  std::uint64_t leftover_bits = 0;
  std::optional<std::uint32_t> realtime_khz;
  std::optional<std::uint32_t> counter_interval;
  FaultLog faults;
};

/// Either may be empty, and either may throw.
struct ScanCallbacks {
  std::function<void(const Dispatch&)> on_dispatch;
  std::function<void(const Event&)> on_event;
};

/// `input` has not been read from. A large file is scanned on `thread_count(threads)` threads; the callbacks still come
/// in order, and on this one.
ScanSummary scan_file(Input& input, const ScanOptions& options, const ScanCallbacks& callbacks = {},
                      std::size_t threads = 1);

}  // namespace wavescan::host
