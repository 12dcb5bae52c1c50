// Trace generations, and the GPUs that write them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/base/result.hpp"

namespace wavescan {

/// A token format.
enum class Generation : std::uint8_t { gfx9, gfx10, gfx11, gfx12, gfx1250 };

inline constexpr std::array all_generations{Generation::gfx9, Generation::gfx10, Generation::gfx11, Generation::gfx12,
                                            Generation::gfx1250};

[[nodiscard]] std::string_view name(Generation generation);

/// The units in which a dispatch's registers count what each wave or workgroup is given.
struct Granules {
  std::uint32_t vgprs_wave32 = 8;
  std::uint32_t vgprs_wave64 = 4;
  std::uint32_t lds_bytes = 512;
  constexpr bool operator==(const Granules&) const = default;
};

struct RegisterCounts {
  std::uint32_t vgprs = 0;
  std::uint32_t sgprs = 0;
};

/// What the hardware sets aside for a wave, by COMPUTE_PGM_RSRC1.
[[nodiscard]] RegisterCounts allocated_registers(std::uint32_t rsrc1, Generation generation, const Granules& granules,
                                                 bool is_wave32);

/// A GPU as LLVM names it: gfx90a is major 9, minor 0, stepping 10.
struct GpuTarget {
  std::uint8_t major = 0;
  std::uint8_t minor = 0;
  std::uint8_t stepping = 0;

  [[nodiscard]] Generation generation() const;
  /// From gfx90a on, gfx9 has one file for the ordinary registers and, after them, the accumulators.
  [[nodiscard]] bool has_unified_vgprs() const { return major == 9 && (minor >= 4 || (minor == 0 && stepping == 10)); }
  [[nodiscard]] Granules granules() const;
  /// The kernel driver's gfx_target_version: 90010 for gfx90a.
  [[nodiscard]] std::uint32_t version() const { return major * 10000U + minor * 100U + stepping; }
  constexpr bool operator==(const GpuTarget&) const = default;
};

/// Reads a name from gfx900 to gfx12xx. The triple and the features of "amdgcn-amd-amdhsa--gfx942:xnack-" are ignored.
[[nodiscard]] Result<GpuTarget> parse_target(std::string_view text);

}  // namespace wavescan
