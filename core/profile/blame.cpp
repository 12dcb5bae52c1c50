#include "core/profile/blame.hpp"

#include <bit>

#include "core/base/generations.hpp"

namespace wavescan {
namespace {

/// A wait with nothing to wait for can take this long.
constexpr std::int64_t longest_free_wait = 4;

Counter lowest_counter(unsigned members) { return static_cast<Counter>(std::countr_zero(members)); }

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

void BlameTable::forget_pending() {
  for (CounterQueue& queue : queues_.span()) queue.pending = 0;
}

Result<> BlameTable::issue(SiteIndex site, const InstructionTraits& traits, const Instruction& instruction,
                           Generation generation) {
  // A memory instruction that an empty EXEC skips.
  if (instruction.category() == Category::immediate && traits.token != TokenClass::immediate) return {};
  if (queues_.empty()) TRY(queues_.resize(counter_count));
  const std::optional<Operation> sort = sort_of(traits, generation);
  for (unsigned left = traits.raises.members; left != 0; left &= left - 1) {
    CounterQueue& queue = queues_[std::to_underlying(lowest_counter(left))];
    queue.is_ordered = sort && (queue.pending == 0 || (queue.is_ordered && queue.sort == *sort));
    queue.sort = sort.value_or(Operation::other);
    queue.newest[queue.issued++ % queue.newest.size()] = {site, instruction.time + instruction.stall()};
    ++queue.pending;
  }
  return {};
}

Result<> BlameTable::wait(SiteIndex site, const InstructionTraits& traits, const Instruction& instruction) {
  if (queues_.empty()) return {};
  CounterSet retiring;
  for (unsigned left = traits.waits_for.members; left != 0; left &= left - 1) {
    const std::size_t index = std::to_underlying(lowest_counter(left));
    const CounterQueue& queue = queues_[index];
    const std::uint8_t limit = traits.limits[index];
    if (limit < queue.pending && limit < queue.newest.size() && (limit == 0 || queue.is_ordered)) {
      retiring.add(lowest_counter(left));
    }
  }
  for (unsigned left = retiring.members; left != 0; left &= left - 1) {
    const Counter counter = lowest_counter(left);
    CounterQueue& queue = queues_[std::to_underlying(counter)];
    const std::uint8_t limit = traits.limits[std::to_underlying(counter)];
    const Pending& newest = queue.newest[(queue.issued - 1 - limit) % queue.newest.size()];
    Blame& blame = *TRY(blame_for({site, newest.site, counter}));
    blame.cycles = wrapping_add(blame.cycles, cycles_or_zero(instruction.duration));
    if (!queue.is_ordered && queue.pending > 1) ++blame.guessed;
    if (!std::has_single_bit(retiring.members)) ++blame.shared;
    TRY(blame.retired.add(queue.pending - limit));
    TRY(blame.lead.add(cycles_or_zero(instruction.time - newest.issue)));
    if (instruction.duration > longest_free_wait) {
      TRY(blame.age.add(cycles_or_zero(instruction.finish() - newest.issue)));
    }
    queue.pending = limit;
  }
  return {};
}

Result<Blame*> BlameTable::blame_for(const Blame::Key& key) {
  if (const std::size_t* const known = by_key_.find(key)) return &blames_[*known];
  TRY(blames_.push(Blame(key, blames_.memory())));
  TRY(by_key_.insert(key, blames_.size() - 1));
  return &blames_.back();
}

Result<> BlameTable::merge(const BlameTable& other, gsl::span<const SiteIndex> sites) {
  for (const Blame& theirs : other.blames()) {
    Blame& ours = *TRY(blame_for({sites[theirs.key.wait], sites[theirs.key.blamed], theirs.key.counter}));
    ours.cycles = wrapping_add(ours.cycles, theirs.cycles);
    ours.guessed += theirs.guessed;
    ours.shared += theirs.shared;
    TRY(ours.retired.merge(theirs.retired));
    TRY(ours.lead.merge(theirs.lead));
    TRY(ours.age.merge(theirs.age));
  }
  return {};
}

}  // namespace wavescan
