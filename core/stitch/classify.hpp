// What an instruction's text says about the token that it leaves.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/quirks.hpp"
#include "core/base/target.hpp"
#include "core/wave/records.hpp"

namespace wavescan {

enum class LineClass : std::uint8_t {
  silent,   ///< It leaves no token.
  unknown,  ///< Taken to leave none.
  branch,
  scaled_mfma,     ///< gfx9: one token for a scale load and a matrix instruction.
  absent_barrier,  ///< gfx12: a barrier wait that has been seen to leave no token.
  smem,
  salu,
  vmem,
  flat,
  lds,
  valu,
  immediate,
  bvh,
};

struct LineTraits {
  LineClass kind = LineClass::unknown;
  bool is_counter_wait = false;   ///< `s_waitcnt*`.
  bool is_never_dropped = false;  ///< A wait or a load, which surely leaves a token.
  bool is_barrier_wait = false;
  bool is_wide_move = false;      ///< It takes two cycles, and its token says one.
  std::int32_t branch_words = 0;  ///< From the next word to a branch's target.

  [[nodiscard]] constexpr bool leaves_no_token() const { return kind <= LineClass::unknown; }
};

/// None for an empty text, and for a branch that does not end in its offset.
[[nodiscard]] std::optional<LineTraits> classify(std::string_view text, Generation generation, const Quirks& quirks);

/// A set of categories.
using Categories = std::uint16_t;
[[nodiscard]] constexpr Categories only(Category category) {
  return static_cast<Categories>(1U << (static_cast<unsigned>(category) % 16));
}

/// The category that has the name of the class, if there is one.
[[nodiscard]] Categories namesake(LineClass kind);
/// How hardware reports an instruction of this class that it has executed.
[[nodiscard]] Categories agreeing(LineClass kind);
/// From gfx10 on: whether hardware may report it as an immediate, as it does when EXEC is zero.
[[nodiscard]] bool is_maskable(LineClass kind, const Quirks& quirks);

}  // namespace wavescan
