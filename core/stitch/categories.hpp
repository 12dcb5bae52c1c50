// Which records of a trace an instruction can leave.
#pragma once

#include "core/base/quirks.hpp"
#include "core/code/traits.hpp"
#include "core/wave/records.hpp"

namespace wavescan {

/// A set of categories.
using Categories = std::uint16_t;

[[nodiscard]] constexpr Categories only(Category category) {
  return static_cast<Categories>(1U << (static_cast<unsigned>(category) % 16));
}
[[nodiscard]] constexpr bool is_in(Categories set, Category category) {
  return (unsigned{set} >> std::to_underlying(category) % 32U & 1U) != 0;
}

/// The category that has the name of the class, if there is one.
[[nodiscard]] constexpr Categories namesake(TokenClass token) {
  switch (token) {
    case TokenClass::smem: return only(Category::smem);
    case TokenClass::salu: return only(Category::salu);
    case TokenClass::vmem: return only(Category::vmem);
    case TokenClass::flat: return only(Category::flat);
    case TokenClass::lds: return only(Category::lds);
    case TokenClass::valu: return only(Category::valu);
    case TokenClass::immediate: return only(Category::immediate);
    case TokenClass::bvh: return only(Category::bvh);
    case TokenClass::none:
    case TokenClass::branch:
    case TokenClass::scaled_matrix: break;
  }
  return 0;
}

/// How hardware reports an instruction that it has executed.
[[nodiscard]] constexpr Categories agreeing(const InstructionTraits& traits, const Quirks& quirks) {
  const Categories own = namesake(traits.token);
  if (!quirks.wrong_code_tolerated) {
    if (traits.operation == Operation::padding) return 0;
    if (traits.operation == Operation::pause || traits.operation == Operation::wait) return own;
  }
  const auto also = [&](Category category) { return static_cast<Categories>(own | only(category)); };
  switch (traits.token) {
    case TokenClass::branch: return only(Category::jump) | only(Category::next);
    case TokenClass::scaled_matrix: return only(Category::valu);
    case TokenClass::vmem: return also(Category::flat);  // gfx9 reports `global_*` and `scratch_*` so.
    case TokenClass::flat: return also(Category::vmem);
    case TokenClass::immediate: return also(Category::message);
    default: return own;
  }
}

/// Whether hardware that reports skipped instructions as immediates may skip this one: a vector instruction when EXEC
/// is zero, or a scalar prefetch or cache operation.
[[nodiscard]] constexpr bool is_maskable(const InstructionTraits& traits, const Quirks& quirks) {
  using enum TokenClass;
  const TokenClass token = traits.token;
  if (token == smem) return traits.operation != Operation::scalar_memory && !quirks.scalar_memory_never_immediate;
  return token == valu || token == vmem || token == flat || token == lds;
}

[[nodiscard]] constexpr bool is_message(const InstructionTraits& traits) {
  return traits.operation == Operation::message || traits.operation == Operation::shader_data;
}

[[nodiscard]] constexpr bool is_barrier_wait(const InstructionTraits& traits) {
  return traits.operation == Operation::barrier_wait || traits.operation == Operation::other_barrier_wait;
}

/// Some hardware leaves out messages and barrier waits, and no trace shows what becomes of rare immediates such as
/// `s_sethalt`. So a wave may lack a record for these, and still fit its code.
[[nodiscard]] constexpr bool may_leave_no_record(const InstructionTraits& traits) {
  return traits.token == TokenClass::immediate &&
         (traits.operation == Operation::other || is_message(traits) || is_barrier_wait(traits));
}

}  // namespace wavescan
