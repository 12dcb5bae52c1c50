// Doubling over whole vectors of 64 bytes, for CPUs with AVX-512 VBMI. It needs no warm-up and no scratch memory.
#pragma once

#include "core/scan/backend.hpp"
#include "core/scan/job.hpp"

namespace wavescan {

/// Takes the job towards `stop`, and returns as soon as another backend would be faster: in a scan with times, in a
/// long burst of matches, at an irregular token (see WideTables) and, from gfx10 on, in 64 KiB of input or more.
using WideScan = void (*)(ScanJob& job, std::size_t stop);

/// Null unless the backend is AVX-512, and this CPU has VBMI too.
[[nodiscard]] WideScan wide_scan(ScanBackend backend);

}  // namespace wavescan
