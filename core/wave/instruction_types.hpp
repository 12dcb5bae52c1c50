// gfx10 and later: what the `op` of an INST token means.
#pragma once

#include "core/base/quirks.hpp"
#include "core/token/header.hpp"
#include "core/wave/records.hpp"

namespace wavescan {

struct InstructionType {
  enum class Effect : std::uint8_t {
    issue,
    other_simd,
    unlisted,
    barrier,
    writes_pc,  ///< A NEW_PC follows.
    trap,
    trap_return,
    scale,   ///< gfx1250: the first part of the next instruction.
    replay,  ///< gfx1250: the last memory instruction faulted, and will be issued again.
  };
  Effect effect = Effect::unlisted;
  Category category = Category::none;
  std::uint32_t cycles = 0;
};

/// By `op`. The last stands for VALU_INST, which has none.
using InstructionTypes = std::array<InstructionType, 513>;
inline constexpr std::size_t short_valu_type = 512;

/// The header says what double-precision and transcendental instructions cost.
void fill_instruction_types(InstructionTypes& types, const Header& header, const Quirks& quirks);

}  // namespace wavescan
