#include "proofs/any_clock.hpp"

#include "core/token/table.cpp"

#define load_at_nibble proofs::Induction::load
#include "core/token/clock.cpp"
#undef load_at_nibble

using namespace wavescan;
using namespace wavescan::proofs;

/// gfx9's search for the answer to a TIME_RESET comes to an end.
extern "C" void clock_look_ahead() {
  const Window window = any_window();
  Clock clock = any_clock();
  const NibbleOffset next{any_number()};
  assume(may_look_ahead(clock, window, next));
  const bool is_settled = clock.look_ahead(window, next);
  Ensures(has_looked_ahead(clock, window, is_settled));
}
