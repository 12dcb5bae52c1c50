// The SIMD backends, and which of them this CPU can run.
#pragma once

#include <array>
#include <string_view>

#include "core/base/result.hpp"

namespace wavescan {

/// From the slowest to the fastest. All give the same results.
enum class ScanBackend : std::uint8_t { scalar, neon, sse4, avx2, avx512 };

inline constexpr std::array all_backends{ScanBackend::scalar, ScanBackend::neon, ScanBackend::sse4, ScanBackend::avx2,
                                         ScanBackend::avx512};

[[nodiscard]] std::string_view name(ScanBackend backend);
[[nodiscard]] bool can_run(ScanBackend backend);
[[nodiscard]] ScanBackend best_backend();

/// Fails if there is no backend of this name, or this CPU cannot run it.
[[nodiscard]] Result<ScanBackend> parse_backend(std::string_view text);

}  // namespace wavescan
