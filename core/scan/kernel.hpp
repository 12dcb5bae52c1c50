// The SIMD kernels, and which of them this CPU can run.
#pragma once

#include <array>
#include <string_view>

#include "core/base/result.hpp"

namespace wavescan {

/// From the slowest to the fastest. All give the same results.
enum class ScanKernel : std::uint8_t { scalar, neon, sse4, avx2, avx512 };

inline constexpr std::array all_kernels{ScanKernel::scalar, ScanKernel::neon, ScanKernel::sse4, ScanKernel::avx2,
                                        ScanKernel::avx512};

[[nodiscard]] std::string_view name(ScanKernel kernel);
[[nodiscard]] bool can_run(ScanKernel kernel);
[[nodiscard]] ScanKernel best_kernel();

/// Fails if there is no kernel of this name, or this CPU cannot run it.
[[nodiscard]] Result<ScanKernel> parse_kernel(std::string_view text);

}  // namespace wavescan
