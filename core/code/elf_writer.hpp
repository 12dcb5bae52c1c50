// The ELF reader's mirror: the least code object that LLVM's tools accept.
#pragma once

#include "core/code/elf.hpp"

namespace wavescan {

/// Puts `code` at `address`, with a symbol for each function and the kernels' descriptors after it.
[[nodiscard]] Result<Buffer<std::byte>> write_elf(Memory& memory, std::uint8_t machine, std::uint64_t address,
                                                  Bytes code, gsl::span<const Function> functions);

}  // namespace wavescan
