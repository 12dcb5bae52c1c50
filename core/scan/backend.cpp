#include "core/scan/backend.hpp"

#include <algorithm>

#include "core/scan/simd.hpp"

namespace wavescan {

std::string_view name(ScanBackend backend) {
  static constexpr std::array<std::string_view, all_backends.size()> names{"scalar", "neon", "sse4", "avx2", "avx512"};
  return names[static_cast<std::size_t>(backend)];
}

bool can_run(ScanBackend backend) { return backend == ScanBackend::scalar || simd_scan(backend) != nullptr; }

ScanBackend best_backend() { return *std::find_if(all_backends.rbegin(), all_backends.rend(), can_run); }

Result<ScanBackend> parse_backend(std::string_view text) {
  for (const ScanBackend backend : all_backends) {
    if (text == name(backend) && can_run(backend)) return backend;
  }
  return fail(Cause::unknown_backend);
}

}  // namespace wavescan
