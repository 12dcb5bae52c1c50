// A scan of one file or pipe.
#pragma once

#include <functional>

#include "core/cut/extents.hpp"
#include "core/scan/totals.hpp"
#include "core/wave/verdict.hpp"
#include "host/sys/diagnostic.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {

struct Faults {
  Incidents lost_packets;
  Incidents unknown_tokens;
  std::uint64_t unknown_clock_gaps = 0;
  std::uint64_t ignored_code_objects = 0;
};

/// Adds a diagnostic for each kind that `file` has.
void add_faults(const Faults& faults, const std::string& file, std::vector<Diagnostic>& diagnostics);

/// That `file` has no dispatch, and whether that is because it has no data at all.
[[nodiscard]] Diagnostic no_dispatch_in(const std::string& file, bool has_data);

struct ScanSummary : ScanTotals {
  Header header;  ///< The last one.
  bool has_data = false;
  Faults faults;
};

/// Any may be empty, and any may throw.
struct ScanCallbacks {
  std::function<void(const Dispatch&)> on_dispatch;
  std::function<void(const Event&)> on_event;
  std::function<void()> on_fault;                        ///< A lost packet or an unknown token.
  std::function<void(const DispatchExtent&)> on_extent;  ///< It needs Interest::state_and_waves.
};

/// `input` has not been read from. A large file is scanned on `thread_count(threads)` threads; the callbacks still come
/// in order, and on this one.
ScanSummary scan_file(Input& input, const ScanOptions& options, const ScanCallbacks& callbacks = {},
                      std::size_t threads = 1);

}  // namespace wavescan::host
