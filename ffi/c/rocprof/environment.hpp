// The settings for which AMD's ABI has no room.
#pragma once

#include <optional>

#include "ffi/c/rocprof/chunks/chunked_stream.hpp"

namespace wavescan::rocprof {

/// By WAVESCAN_COMPAT and WAVESCAN_SIMD. None if either makes no sense; no status can say so, so stderr is told.
[[nodiscard]] std::optional<host::ChunkOptions> options_from_environment();

}  // namespace wavescan::rocprof
