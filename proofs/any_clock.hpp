// What clock.cpp proves of gfx9's look-ahead, and tokens.cpp relies on.
#pragma once

#include "proofs/harness.hpp"  // First, since it replaces load_padded.

#include "core/token/clock.hpp"

namespace wavescan::proofs {

/// Both proofs show that the search for a TIME_RESET's answer stays below this, so that its position cannot wrap.
inline constexpr NibbleOffset far_end{std::uint64_t{3} << 62U};

inline Clock any_clock() {
  Clock clock(any_number());
  clock.correction_ = any_number();
  clock.steps_back_ = any_number();
  clock.unknown_gaps_ = any_number();
  if (any_bool()) clock.base_ = any_number();
  if (any_bool()) {
    clock.open_ = {.offset = {any_number()},
                   .time = {any_number()},
                   .searched = {any_up_to(far_end.value - 1)},
                   .answer = static_cast<Clock::OpenReset::Answer>(any_up_to(3)),
                   .timestamp = any_number()};
  }
  return clock;
}

inline bool is_sound(const Clock& clock) { return !clock.open_ || clock.open_->searched < far_end; }

inline bool may_look_ahead(const Clock& clock, const Window& window, NibbleOffset next) {
  return clock.is_waiting() && is_sound(clock) && first_nibble(window.start) <= next && next < far_end;
}

/// The reset is settled, or else more data is to come.
inline bool has_looked_ahead(const Clock& clock, const Window& window, bool is_settled) {
  return is_sound(clock) && is_settled != clock.is_waiting() && (is_settled || !window.last);
}

}  // namespace wavescan::proofs
