#include "core/scan/kernel.hpp"

#include "core/scan/simd.hpp"

namespace wavescan {

std::string_view name(ScanKernel kernel) {
  static constexpr std::array<std::string_view, all_kernels.size()> names{"scalar", "neon", "sse4", "avx2", "avx512"};
  return names[static_cast<std::size_t>(kernel)];
}

bool can_run(ScanKernel kernel) { return kernel == ScanKernel::scalar || simd_scan(kernel) != nullptr; }

ScanKernel best_kernel() {
  ScanKernel best = ScanKernel::scalar;
  for (const ScanKernel kernel : all_kernels) {
    if (can_run(kernel)) best = kernel;
  }
  return best;
}

Result<ScanKernel> parse_kernel(std::string_view text) {
  for (const ScanKernel kernel : all_kernels) {
    if (text == name(kernel) && can_run(kernel)) return kernel;
  }
  return fail(Cause::unknown_kernel);
}

}  // namespace wavescan
