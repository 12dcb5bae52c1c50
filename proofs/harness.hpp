// What a proof can say. scripts/prove.py runs a proof's machine code on every value of its unknowns at once. The proof
// holds if no run fails a check, touches memory that is not its own, or goes on without end.
#pragma once

#include "core/base/bytes.hpp"

// The prover carries these out itself.
extern "C" {
/// Stands for every value.
std::uint64_t any_number();
/// Leaves out the runs in which `condition` is false.
void assume(bool condition);
/// The address of `size` bytes that hold any values. A proof has one input.
const std::byte* any_bytes(std::size_t size);
}

// The proof `padded_load` shows that this function is safe with any arguments. The other proofs let it give any number.
#define load_padded(data, at) (static_cast<void>(data), static_cast<void>(at), any_number())

#include "core/token/token.hpp"
#include "core/token/window.hpp"

namespace wavescan::proofs {

inline std::uint64_t any_up_to(std::uint64_t most) {
  const std::uint64_t value = any_number();
  assume(value <= most);
  return value;
}

inline bool any_bool() { return (any_number() & 1U) != 0; }

/// Below 2^61. With the top bits clear, the solver sees at once that a sum of two such numbers does not wrap.
inline std::size_t any_size() { return any_number() >> 3U; }

inline Bytes any_input() {
  const std::size_t size = any_size();
  return {any_bytes(size), size};
}

inline Window any_window() { return {any_input(), {any_size()}, any_bool()}; }

/// From the first nibble of the window to its end.
inline NibbleOffset any_place_in(const Window& window) {
  return {first_nibble(window.start).value + any_up_to(2 * window.bytes.size())};
}

/// Takes the place of load_at_nibble in a loop that reads one token in each round, and proves the loop by induction.
/// The first round starts from any state. So it is enough to show that a second round would start further on, and still
/// within the window: that is another such state, and the window is finite.
class Induction {
 public:
  static std::uint64_t load(Bytes data, std::size_t at) {
    if (has_begun_) {
      Ensures(at > first_ && at <= 2 * data.size());
      assume(false);
    }
    has_begun_ = true;
    first_ = at;
    return load_at_nibble(data, at);
  }

 private:
  static inline bool has_begun_ = false;
  static inline std::size_t first_ = 0;
};

}  // namespace wavescan::proofs
