// The only file of the core that has a variable, or calls the C library for more than copying and comparing.
#include "core/base/check.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace wavescan {
namespace {

std::atomic<CheckHandler> check_handler;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

void set_check_handler(CheckHandler handler) { check_handler = handler; }

void check_failed(const char* file, int line) noexcept {
  const CheckHandler handler = check_handler;
  if (handler != nullptr) handler(file, line);
#ifdef WAVESCAN_FREESTANDING
  __builtin_trap();
#else
  if (handler == nullptr) {
    // SAFETY: `file` is a string literal.
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-vararg)
    WAVESCAN_UNCHECKED(std::fprintf(stderr, "wavescan: a check failed at %s:%d; please report this\n", file, line));
  }
  std::abort();
#endif
}

}  // namespace wavescan
