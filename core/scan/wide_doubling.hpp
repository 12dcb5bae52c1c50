// Doubling over whole vectors of 64 bytes, for CPUs with AVX-512 VBMI. It needs no warm-up and no scratch memory.
#pragma once

#include "core/scan/backend.hpp"
#include "core/scan/job.hpp"

namespace wavescan {

/// Takes the job towards `stop` for as long as no other backend is faster. Those are better at times, at long bursts of
/// matches and at irregular tokens (see WideTables), and lanes is better at long windows.
using WideScan = void (*)(ScanJob& job, std::size_t stop);

/// Null unless the backend is AVX-512, and this CPU has VBMI too.
[[nodiscard]] WideScan wide_scan(ScanBackend backend);

}  // namespace wavescan
