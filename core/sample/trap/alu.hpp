// The integer arithmetic of gfx12, which its scalar and vector instructions share.
#pragma once

#include <array>
#include <cstdint>

namespace wavescan::trap {

enum class Alu : std::uint8_t {
  move,
  invert,
  count_ones,
  select,  ///< The first if the carry is set, else the second.
  add,
  add_with_carry,
  add_signed,
  subtract,
  subtract_with_borrow,
  subtract_signed,
  multiply,
  multiply_24,
  multiply_high,
  minimum,
  maximum,
  minimum_signed,
  maximum_signed,
  shift_left,
  shift_right,
  shift_right_signed,
  bit_and,
  bit_or,
  bit_xor,
  bit_nand,
  bit_nor,
  bit_xnor,
  and_not,
  or_not,
  clear_bit,  ///< These four: the second numbers a bit of the first.
  set_bit,
  bit_is_clear,
  bit_is_set,
  make_mask,
  extract_packed,  ///< The second has the field's place in its low half and its width in the high.
  equal,
  not_equal,
  greater,
  greater_or_equal,
  less,
  less_or_equal,
  greater_signed,
  greater_or_equal_signed,
  less_signed,
  less_or_equal_signed,
  // With three sources.
  extract,
  insert,
  shift_or,
  shift_add,
  add_shift,
  and_or,
  or_three,
  add_three,
  multiply_add_24,
};

struct AluResult {
  std::uint64_t value = 0;
  /// What SCC would become: a carry, a comparison's answer, or else whether the value is not 0.
  bool condition = false;
};

/// `width` is 32 or 64. The sources fit it, as does the value. Carries and `multiply_high` are for 32 bits.
[[nodiscard]] AluResult compute(Alu operation, unsigned width, const std::array<std::uint64_t, 3>& sources, bool carry);

}  // namespace wavescan::trap
