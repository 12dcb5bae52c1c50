// The settings for which AMD's ABI has no room.
#pragma once

#include <optional>

#include "ffi/c/rocprof/chunks/chunked_stream.hpp"

namespace wavescan::rocprof {

/// Reads WAVESCAN_COMPAT and WAVESCAN_SIMD. If either has a bad value, it returns none and prints why, since no status
/// of the ABI could say so.
[[nodiscard]] std::optional<host::ChunkOptions> options_from_environment();

}  // namespace wavescan::rocprof
