// Vectors of 16 bytes, which every CPU has, for short loops that do not repay a choice of backend.
#pragma once

#include <gsl/span>

#include <cstdint>
#include <cstring>

#include "core/base/check.hpp"

namespace wavescan {

using Uint64x2 [[gnu::vector_size(16)]] = std::uint64_t;
using Uint32x4 [[gnu::vector_size(16)]] = std::uint32_t;

/// The first of the elements from `at` on that fill a vector.
template <class T, std::size_t Extent>
[[nodiscard, gnu::always_inline]] inline T* vector_address(gsl::span<T, Extent> all, std::size_t at) {
  static_assert(16 % sizeof(T) == 0);
  // No span is so long. The compiler then knows that no index wraps, and so that a loop's own bound is enough.
  Expects(all.size() <= PTRDIFF_MAX && at <= PTRDIFF_MAX && at + 16 / sizeof(T) <= all.size());
  // SAFETY: the line above.
  return WAVESCAN_UNCHECKED(all.data() + at);  // NOLINT(cppcoreguidelines-pro-bounds-pointer-arithmetic)
}

template <class Vector, class T>
[[nodiscard, gnu::always_inline]] inline Vector vector_at(gsl::span<T> all, std::size_t at) {
  Vector vector;
  // SAFETY: the address has a whole vector.
  WAVESCAN_UNCHECKED(std::memcpy(&vector, vector_address(all, at), 16));
  return vector;
}

template <class T, std::size_t Extent>
[[gnu::always_inline]] inline void put_vector(auto vector, gsl::span<T, Extent> all, std::size_t at) {
  // SAFETY: the address has room for a whole vector.
  WAVESCAN_UNCHECKED(std::memcpy(static_cast<void*>(vector_address(all, at)), &vector, 16));
}

}  // namespace wavescan
