// The 64 bytes that tell the hardware how to launch a kernel.
#pragma once

#include "core/base/bytes.hpp"
#include "core/base/target.hpp"

namespace wavescan {

/// What the hardware sets aside for a kernel: its counts, rounded up to the GPU's granules.
struct KernelResources {
  std::uint32_t vgprs = 0;
  std::uint32_t accumulator_vgprs = 0;  ///< The part of `vgprs` that matrix instructions accumulate in.
  std::uint32_t sgprs = 0;
  std::uint32_t wave_size = 0;
  std::uint32_t lds_bytes = 0;      ///< Static LDS, not rounded. A launch can add more.
  std::uint32_t scratch_bytes = 0;  ///< Per work-item.
  constexpr bool operator==(const KernelResources&) const = default;
};

struct KernelDescriptor {
  static constexpr std::size_t size = 64;

  std::uint32_t lds_bytes = 0;
  std::uint32_t scratch_bytes = 0;
  std::uint32_t argument_bytes = 0;
  std::uint64_t entry_offset = 0;  ///< From the descriptor to the kernel's first instruction, modulo 2^64.
  std::uint32_t rsrc3 = 0;
  std::uint32_t rsrc1 = 0;
  std::uint32_t rsrc2 = 0;
  std::uint16_t properties = 0;

  /// `bytes` has at least `size` bytes.
  [[nodiscard]] static KernelDescriptor read(Bytes bytes);
  [[nodiscard]] std::array<std::byte, size> write() const;

  [[nodiscard]] KernelResources resources(GpuTarget target) const;

  constexpr bool operator==(const KernelDescriptor&) const = default;
};

}  // namespace wavescan
