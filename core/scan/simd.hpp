#pragma once

#include "core/scan/backend.hpp"
#include "core/scan/job.hpp"

namespace wavescan {

/// Takes the job most of the way to `stop`, and leaves the rest to the scalar walk. `scratch` is 64-byte aligned.
using SimdScan = void (*)(ScanJob& job, std::size_t stop, Scratch scratch);

/// Null unless the backend is a SIMD one that is both built in and within this CPU's reach.
[[nodiscard]] SimdScan simd_scan(ScanBackend backend);

}  // namespace wavescan
