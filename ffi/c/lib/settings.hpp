// wavescan_options, checked and in the core's terms.
#pragma once

#include "core/base/memory.hpp"
#include "core/scan/backend.hpp"
#include "core/state/options.hpp"
#include "ffi/c/lib/edge.hpp"

namespace wavescan::ffi {

struct Settings {
  Allocator allocator;
  std::size_t memory_budget = default_memory_budget;
  TraceOptions trace;
  ScanBackend backend = best_backend();
};

/// Null gives the defaults.
[[nodiscard]] Result<Settings> read_settings(const wavescan_options* options);

}  // namespace wavescan::ffi
