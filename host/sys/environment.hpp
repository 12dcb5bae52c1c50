#pragma once

#include "core/scan/kernel.hpp"

namespace wavescan::host {

/// The kernel that WAVESCAN_SIMD names or, if it is not set, the best one. A name that this CPU cannot run is an error.
[[nodiscard]] ScanKernel chosen_kernel();

}  // namespace wavescan::host
