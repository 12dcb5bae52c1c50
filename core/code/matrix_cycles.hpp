// How long a matrix instruction holds the matrix pipe. Its token does not say. docs/decoding.md has the sources.
#pragma once

#include "core/code/traits.hpp"

namespace wavescan {

// Both return 0 for an instruction that they do not know, and where the GPUs that `isa` could be differ.

/// `word` is the instruction's first 64 bits, after any scale prefix.
[[nodiscard]] std::uint8_t matrix_cycles_of_encoding(std::uint64_t opcode, std::uint64_t word, Isa isa);
/// `text` starts with a mnemonic such as `v_mfma_f32_32x32x8_f16`.
[[nodiscard]] std::uint8_t matrix_cycles_of_text(std::string_view text, Isa isa);

}  // namespace wavescan
