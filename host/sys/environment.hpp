#pragma once

#include "core/scan/backend.hpp"

namespace wavescan::host {

/// The backend that WAVESCAN_SIMD names or, if it is not set, the best one. A name that this CPU cannot run is an
/// error.
[[nodiscard]] ScanBackend backend_of_environment();

}  // namespace wavescan::host
