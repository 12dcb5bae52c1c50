// Which kernels are the same one.
#pragma once

#include <array>

#include "core/state/records.hpp"
#include "host/code/kernel.hpp"

namespace wavescan::host {

/// A kernel has a separate code object for each process and GPU, so kernels are compared by symbol. An autotuner gives
/// all variants the same symbol, so their size and resources are compared too. A kernel without a symbol is known by
/// its process and entry.
struct KernelKey {
  using Build = std::array<std::uint64_t, 7>;

  /// `kernel` may be null.
  KernelKey(const Kernel* kernel, std::size_t in_process, Pc at) {
    if (kernel == nullptr || kernel->symbol.empty()) {
      process = in_process;
      entry = at;
      return;
    }
    symbol = kernel->symbol;
    const KernelResources asked = kernel->resources.value_or(KernelResources{});
    build = {kernel->size,    asked.vgprs,     asked.accumulator_vgprs, asked.sgprs,
             asked.wave_size, asked.lds_bytes, asked.scratch_bytes};
  }

  std::string_view symbol;
  Build build{};
  std::size_t process = 0;
  Pc entry;
  auto operator<=>(const KernelKey&) const = default;
};

}  // namespace wavescan::host
