// An instruction's traits from its bytes, with no disassembler.
#pragma once

#include "core/base/bytes.hpp"
#include "core/code/traits.hpp"

namespace wavescan {

inline constexpr std::size_t longest_instruction = 20;

/// The instruction that `code` starts with. None if its leading bits are unassigned, if `code` ends inside it, or if it
/// is gfx9's fork or join through registers. Nearly any bytes read as something, so this does not show a wrong address.
[[nodiscard]] std::optional<InstructionTraits> read_instruction(Bytes code, Isa isa);

}  // namespace wavescan
