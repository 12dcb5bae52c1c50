#include "core/profile/pending.hpp"

#include "core/base/generations.hpp"

namespace wavescan {
namespace {

/// The operations of a counter return in order while they are all of one sort. None if they return in any order.
std::optional<Operation> sort_of(const InstructionTraits& traits, Generation generation) {
  const CounterScheme scheme = traits_of(generation).counters;
  if (traits.token == TokenClass::flat) {
    if (scheme != CounterScheme::one_per_kind) return std::nullopt;
    return Operation::load;
  }
  switch (traits.operation) {
    case Operation::scalar_memory:
    case Operation::scalar_cache: return std::nullopt;
    case Operation::sample:
    case Operation::bvh: return scheme == CounterScheme::shared ? Operation::load : Operation::sample;
    // Where these share a counter, they share its order.
    case Operation::store:
    case Operation::lds: return Operation::load;
    default: return traits.operation;
  }
}

}  // namespace

void PendingOperations::forget() {
  for (Queue& queue : queues_) queue.pending = 0;
}

void PendingOperations::issue(std::uint64_t tag, Cycles time, const InstructionTraits& traits, Generation generation) {
  const std::optional<Operation> sort = sort_of(traits, generation);
  for (unsigned left = traits.raises.members; left != 0; left &= left - 1) {
    Queue& queue = queues_[static_cast<std::size_t>(std::countr_zero(left))];
    queue.is_ordered = sort && (queue.pending == 0 || (queue.is_ordered && queue.sort == *sort));
    queue.sort = sort.value_or(Operation::other);
    queue.newest[queue.issued++ % queue.newest.size()] = {tag, time};
    ++queue.pending;
  }
}

CounterSet PendingOperations::counters_retired_by(const InstructionTraits& wait) const {
  CounterSet retiring;
  for (unsigned left = wait.waits_for.members; left != 0; left &= left - 1) {
    const auto index = static_cast<std::uint8_t>(std::countr_zero(left));
    const Queue& queue = queues_[index];
    const std::uint8_t limit = wait.limits[index];
    if (limit < queue.pending && limit < queue.newest.size() && (limit == 0 || queue.is_ordered)) {
      retiring.add(Counter{index});
    }
  }
  return retiring;
}

}  // namespace wavescan
