// The C library's allocator, for callers that have none of their own. Nothing in the core includes this file.
#pragma once

#include <cstdlib>

#include "core/base/memory.hpp"

namespace wavescan {

// NOLINTBEGIN(cppcoreguidelines-no-malloc)
inline constexpr Allocator heap{
    .allocate = [](void* /*context*/, std::size_t size) { return std::malloc(size); },
    .release = [](void* /*context*/, void* block, std::size_t /*size*/) { std::free(block); },
};
// NOLINTEND(cppcoreguidelines-no-malloc)

}  // namespace wavescan
