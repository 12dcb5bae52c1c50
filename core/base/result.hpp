// Result<T>, and the one way to propagate its error.
#pragma once

#include <expected>
#include <type_traits>
#include <utility>

#include "core/base/error.hpp"

namespace wavescan {

template <class T = void>
using Result = std::expected<T, Error>;

[[nodiscard]] constexpr std::unexpected<Error> fail(Cause cause, ByteOffset offset = {}) {
  return std::unexpected(Error{cause, offset});
}

/// Gives a place in the input to an error that has none, such as a failed allocation.
template <class T>
[[nodiscard, gnu::always_inline]] constexpr Result<T> at_offset(Result<T> result, ByteOffset offset) {
  if constexpr (std::is_void_v<T>) {
    // Copying `result` would load what was just stored only in part, which stalls the CPU.
    if (result) [[likely]] {
      return {};
    }
  }
  if (!result && result.error().offset == ByteOffset{}) result.error().offset = offset;
  return result;
}

namespace detail {
template <class T>
constexpr T take(Result<T>&& result) {
  return *std::move(result);
}
constexpr void take(Result<void>&& /*result*/) {}
}  // namespace detail

}  // namespace wavescan

/// The value of a Result; if it holds an error, returns that from the enclosing function.
#define TRY(...) WAVESCAN_TRY_AS(WAVESCAN_PASTE(tried_, __COUNTER__), __VA_ARGS__)
#define WAVESCAN_TRY_AS(name, ...)             \
  __extension__({                              \
    auto name = (__VA_ARGS__);                 \
    if (!name) [[unlikely]]                    \
      return std::unexpected(name.error());    \
    ::wavescan::detail::take(std::move(name)); \
  })
#define WAVESCAN_PASTE(a, b) WAVESCAN_PASTE_EXPANDED(a, b)
#define WAVESCAN_PASTE_EXPANDED(a, b) a##b
