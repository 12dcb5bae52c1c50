// What a failed check does. The build puts this file in front of every source, so that the checks inside GSL and the
// standard library end here too, and need nothing from the C++ runtime.
#pragma once

#include <version>

namespace wavescan {

using CheckHandler = void (*)(const char* file, int line);

/// For the whole process. Null restores the default, which prints the place on standard error.
void set_check_handler(CheckHandler handler);

/// Calls the handler, and then stops the process. Only a bug of ours leads here.
[[noreturn, gnu::cold]] void check_failed(const char* file, int line) noexcept;

}  // namespace wavescan

#define WAVESCAN_CHECK(condition) \
  (__builtin_expect(static_cast<bool>(condition), true) ? void() : ::wavescan::check_failed(__FILE__, __LINE__))

// NOLINTBEGIN(bugprone-reserved-identifier): these are the standard libraries' names.
#ifdef __GLIBCXX__
#undef __glibcxx_assert
#define __glibcxx_assert(condition) WAVESCAN_CHECK(condition)
#elif __has_include(<__assertion_handler>)
#include <__assertion_handler>
#undef _LIBCPP_ASSERTION_HANDLER
#define _LIBCPP_ASSERTION_HANDLER(message) ::wavescan::check_failed(__FILE__, __LINE__)
#endif
// NOLINTEND(bugprone-reserved-identifier)

#include <gsl/assert>

#undef Expects
#undef Ensures
#define Expects(condition) WAVESCAN_CHECK(condition)
#define Ensures(condition) WAVESCAN_CHECK(condition)

/// Exempts one expression from Clang's ban on unchecked memory access. A comment above it says why it is sound.
#ifdef __clang__
#define WAVESCAN_UNCHECKED(...) \
  _Pragma("clang unsafe_buffer_usage begin") __VA_ARGS__ _Pragma("clang unsafe_buffer_usage end")
#else
#define WAVESCAN_UNCHECKED(...) __VA_ARGS__
#endif
