// gfx12 machine code, decoded.
#pragma once

#include <optional>

#include "core/base/bytes.hpp"
#include "core/sample/trap/opcodes.hpp"

namespace wavescan::trap {

/// Registers are numbered as operands are encoded: SGPRs from 0, and then these.
namespace reg {
inline constexpr unsigned vcc = 106, ttmp0 = 108, null = 124, m0 = 125, exec = 126, scalars = 128, scc = 253, v0 = 256;
/// More than a handler can count on: a wave may own as few as 12.
inline constexpr unsigned vectors = 16;
[[nodiscard]] constexpr unsigned ttmp(unsigned index) { return ttmp0 + index; }
}  // namespace reg

/// A run of registers that exists, or a constant.
struct Operand {
  std::optional<unsigned> first;
  unsigned size = 0;
  std::uint64_t constant = 0;

  [[nodiscard]] bool is_vector() const { return first && *first >= reg::v0; }
};

struct Instruction {
  Action action{};
  Alu alu{};
  unsigned bytes = 4;
  Operand destination;
  /// For memory: the scalar base, the offset or vector address, and the data.
  std::array<Operand, 3> sources{};
  /// A branch's distance in words, a memory offset, or the bits that name a count, a message or a hardware register.
  std::int32_t immediate = 0;
  bool system_scope = false;
};

/// The instruction at the start of `code`. None if it is cut off, or has an opcode, operand or modifier that the
/// interpreter does not know.
[[nodiscard]] std::optional<Instruction> decode(Bytes code);

}  // namespace wavescan::trap
