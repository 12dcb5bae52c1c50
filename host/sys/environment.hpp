#pragma once

#include <optional>

#include "core/scan/backend.hpp"

namespace wavescan::host {

/// The backend that WAVESCAN_SIMD names or, if it is not set, the best one. A name that this CPU cannot run is an
/// error.
[[nodiscard]] ScanBackend backend_of_environment();

/// For tests, which compare pieces with whole waves on short traces: the number in WAVESCAN_TEST_PIECE_BYTES.
[[nodiscard]] std::optional<std::size_t> piece_bytes_of_environment();

}  // namespace wavescan::host
