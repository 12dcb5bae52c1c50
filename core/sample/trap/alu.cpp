#include "core/sample/trap/alu.hpp"

#include "core/base/arithmetic.hpp"

namespace wavescan::trap {

AluResult compute(Alu operation, unsigned width, const std::array<std::uint64_t, 3>& sources, bool carry) {
  using Word = std::uint64_t;
  const Word first = sources[0];
  const Word second = sources[1];
  const Word third = sources[2];
  const Word all = ~Word{0} >> (64 - width);
  const auto place = [&](Word count) { return wrapping_cast<unsigned>(count % width); };
  const auto ones = [&](Word count) { return count >= width ? all : (Word{1} << count) - 1; };
  const auto left = [&](Word value, Word count) { return wrapping_shift_left(value, place(count)); };
  const auto signed_of = [&](Word value) -> std::int64_t {
    return width == 32 ? wrapping_cast<std::int32_t>(value) : wrapping_cast<std::int64_t>(value);
  };
  const auto plain = [&](Word value) { return AluResult{value & all, (value & all) != 0}; };
  const auto carrying = [&](Word value) { return AluResult{value & all, value > all}; };
  const auto overflowing = [&](std::int64_t value) {
    return AluResult{wrapping_cast<Word>(value) & all, value != signed_of(wrapping_cast<Word>(value))};
  };
  const auto choosing = [&](bool takes_first) { return AluResult{takes_first ? first : second, takes_first}; };
  const auto answer = [](bool holds) { return AluResult{0, holds}; };
  const Word carried = carry ? 1 : 0;

  using enum Alu;
  switch (operation) {
    case move: return plain(first);
    case invert: return plain(~first);
    case count_ones: {
      Word count = 0;
      for (Word rest = first; rest != 0; rest &= rest - 1) ++count;
      return plain(count);
    }
    case select: return choosing(carry);
    case add: return carrying(wrapping_add(first, second));
    case add_with_carry: return carrying(wrapping_add(wrapping_add(first, second), carried));
    case add_signed: return overflowing(wrapping_add(signed_of(first), signed_of(second)));
    case subtract: return carrying(wrapping_subtract(first, second));
    case subtract_with_borrow: return carrying(wrapping_subtract(wrapping_subtract(first, second), carried));
    case subtract_signed: return overflowing(wrapping_subtract(signed_of(first), signed_of(second)));
    case multiply: return plain(wrapping_multiply(first, second));
    case multiply_24: return plain((first & ones(24)) * (second & ones(24)));
    case multiply_high: return plain(wrapping_multiply(first, second) >> 32U);
    case minimum: return choosing(first < second);
    case maximum: return choosing(first >= second);
    case minimum_signed: return choosing(signed_of(first) < signed_of(second));
    case maximum_signed: return choosing(signed_of(first) >= signed_of(second));
    case shift_left: return plain(left(first, second));
    case shift_right: return plain(first >> place(second));
    case shift_right_signed: return plain(wrapping_cast<Word>(signed_of(first) >> place(second)));
    case bit_and: return plain(first & second);
    case bit_or: return plain(first | second);
    case bit_xor: return plain(first ^ second);
    case bit_nand: return plain(~(first & second));
    case bit_nor: return plain(~(first | second));
    case bit_xnor: return plain(~(first ^ second));
    case and_not: return plain(first & ~second);
    case or_not: return plain(first | ~second);
    case clear_bit: return plain(first & ~left(1, second));
    case set_bit: return plain(first | left(1, second));
    case bit_is_clear: return answer((first & left(1, second)) == 0);
    case bit_is_set: return answer((first & left(1, second)) != 0);
    case make_mask: return plain(left(ones(place(first)), second));
    case extract_packed: return plain(first >> place(second) & ones(second >> 16U & 0x7FU));
    case equal: return answer(first == second);
    case not_equal: return answer(first != second);
    case greater: return answer(first > second);
    case greater_or_equal: return answer(first >= second);
    case less: return answer(first < second);
    case less_or_equal: return answer(first <= second);
    case greater_signed: return answer(signed_of(first) > signed_of(second));
    case greater_or_equal_signed: return answer(signed_of(first) >= signed_of(second));
    case less_signed: return answer(signed_of(first) < signed_of(second));
    case less_or_equal_signed: return answer(signed_of(first) <= signed_of(second));
    case extract: return plain(first >> place(second) & ones(place(third)));
    case insert: return plain((first & second) | (~first & third));
    case shift_or: return plain(left(first, second) | third);
    case shift_add: return carrying(wrapping_add(left(first, second), third));
    case add_shift: return plain(left(wrapping_add(first, second), third));
    case and_or: return plain((first & second) | third);
    case or_three: return plain(first | second | third);
    case add_three: return plain(wrapping_add(wrapping_add(first, second), third));
    case multiply_add_24: return plain(wrapping_add((first & ones(24)) * (second & ones(24)), third));
  }
  return {};
}

}  // namespace wavescan::trap
