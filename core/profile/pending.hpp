// The memory instructions of one wave that no wait has retired yet. docs/explain.md has the rules.
#pragma once

#include <bit>

#include "core/code/traits.hpp"
#include "core/wave/records.hpp"

namespace wavescan {

/// What a wait takes from one counter.
struct Retirement {
  Counter counter{};
  std::uint64_t tag = 0;  ///< Of the newest instruction that it retires, which is the one to blame.
  Cycles issue;           ///< Of that one.
  std::uint64_t retired = 0;
  std::uint8_t left = 0;
  bool is_guess = false;   ///< Those retired can return in any order, so another may have been last.
  bool is_shared = false;  ///< The wait retires from another counter too.
};

/// Whether a memory instruction raised its counters. An empty EXEC can skip it.
[[nodiscard]] constexpr bool raises_counters(const InstructionTraits& traits, Category category) {
  return !traits.raises.empty() && (category != Category::immediate || traits.token == TokenClass::immediate);
}

/// Takes the wave's instructions in order.
class PendingOperations {
 public:
  /// Before a wave, and wherever its instructions are not known.
  void forget();
  /// For an instruction that `raises_counters`. `tag` is the caller's name for it.
  void issue(std::uint64_t tag, Cycles time, const InstructionTraits& traits, Generation generation);

  /// Calls `visit(const Retirement&) -> Result<>` for each counter that the wait retires from, in their order.
  template <class Visit>
  [[nodiscard]] Result<> wait(const InstructionTraits& traits, const Visit& visit) {
    const unsigned retiring = counters_retired_by(traits).members;
    for (unsigned left = retiring; left != 0; left &= left - 1) {
      const auto index = static_cast<std::uint8_t>(std::countr_zero(left));
      Queue& queue = queues_[index];
      const std::uint8_t limit = traits.limits[index];
      const Issued& newest = queue.newest[(queue.issued - 1 - limit) % queue.newest.size()];
      TRY(visit(Retirement{Counter{index}, newest.tag, newest.time, queue.pending - limit, limit,
                           !queue.is_ordered && queue.pending > 1, !std::has_single_bit(retiring)}));
      queue.pending = limit;
    }
    return {};
  }

 private:
  struct Issued {
    std::uint64_t tag = 0;
    Cycles time;
  };
  /// No wait leaves more than 63 pending, so only the newest 64 can be blamed.
  struct Queue {
    std::array<Issued, 64> newest{};
    std::uint64_t issued = 0;
    std::uint64_t pending = 0;
    Operation sort{};
    bool is_ordered = true;
  };

  [[nodiscard]] CounterSet counters_retired_by(const InstructionTraits& wait) const;

  std::array<Queue, counter_count> queues_{};
};

}  // namespace wavescan
