#include "ffi/c/rocprof/environment.hpp"

#include <cstdio>
#include <cstdlib>

#include "ffi/c/rocprof/abi.hpp"

namespace wavescan::rocprof {
namespace {

std::string_view setting(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::nullopt_t refuse(const char* why) {
  std::fprintf(stderr, "librocprof-trace-decoder (wavescan): %s\n", why);
  return std::nullopt;
}

}  // namespace

std::optional<host::ChunkOptions> options_from_environment() {
  host::ChunkOptions options{.allocator = free_store};
  if (const std::string_view release = setting("WAVESCAN_COMPAT"); !release.empty()) {
    const Result<Quirks> quirks = parse_compat(release);
    if (!quirks) return refuse("WAVESCAN_COMPAT must be 0.1.6, or not set");
    options.trace.quirks = *quirks;
  }
  if (const std::string_view name = setting("WAVESCAN_SIMD"); !name.empty()) {
    const Result<ScanBackend> backend = parse_backend(name);
    if (!backend)
      return refuse("WAVESCAN_SIMD must name a backend that this CPU can run, such as scalar, or not be set");
    options.backend = *backend;
  }
  return options;
}

}  // namespace wavescan::rocprof
