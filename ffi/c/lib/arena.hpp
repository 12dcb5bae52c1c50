// The most that a handle draws from an arena, whatever the input. Each class that has buffers states its own part.
#pragma once

#include "ffi/c/lib/settings.hpp"

namespace wavescan::ffi {

/// These leave out the Scanner in the handle.
[[nodiscard]] std::size_t locator_arena_size();
[[nodiscard]] std::size_t cutter_arena_size(std::size_t cuts);

}  // namespace wavescan::ffi
