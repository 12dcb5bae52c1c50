#include "core/code/waits.hpp"

#include "core/base/bytes.hpp"
#include "core/base/generations.hpp"

namespace wavescan {
namespace {

struct WaitField {
  Counter counter{};
  Bits low;
  Bits high;  ///< Only vm has a second part.

  [[nodiscard]] constexpr std::uint64_t all_ones() const { return low.max() | high.max() << low.width; }
  [[nodiscard]] constexpr std::uint64_t get(std::uint64_t word) const {
    return low.get(word) | high.get(word) << low.width;
  }
};

/// None where `s_waitcnt` ignores its operand, and waits for everything.
std::optional<std::array<WaitField, 3>> waitcnt_fields(Generation generation) {
  using enum Counter;
  using Fields = std::array<WaitField, 3>;
  switch (generation) {
    case Generation::gfx9: return Fields{{{vm, bits(3, 0), bits(15, 14)}, {exp, bits(6, 4)}, {lgkm, bits(11, 8)}}};
    case Generation::gfx10: return Fields{{{vm, bits(3, 0), bits(15, 14)}, {exp, bits(6, 4)}, {lgkm, bits(13, 8)}}};
    case Generation::gfx11: return Fields{{{vm, bits(15, 10)}, {exp, bits(2, 0)}, {lgkm, bits(9, 4)}}};
    case Generation::gfx12:
    case Generation::gfx1250: break;
  }
  return std::nullopt;
}

void limit_below(InstructionTraits& wait, Counter counter, std::uint64_t value, std::uint64_t all_ones) {
  if (value < all_ones) wait.set_limit(counter, static_cast<std::uint8_t>(value));
}

bool is_workgroup_barrier(std::int64_t id, Generation generation) {
  constexpr std::int64_t of_workgroup = -1;
  constexpr std::int64_t of_trap_handler = -2;
  // Without named barriers, hand-written kernels also use the id 0 for the workgroup's barrier.
  return traits_of(generation).has_named_barriers ? id == of_workgroup : id != of_trap_handler;
}

}  // namespace

void limit_by_waitcnt(InstructionTraits& wait, std::uint64_t operand, Generation generation) {
  const std::optional fields = waitcnt_fields(generation);
  if (!fields) return limit_all(wait, generation);
  for (const WaitField& field : *fields) limit_below(wait, field.counter, field.get(operand), field.all_ones());
}

void limit_waitcnt_field(InstructionTraits& wait, Counter counter, std::uint64_t value, Generation generation) {
  const std::optional fields = waitcnt_fields(generation);
  if (!fields) return limit_all(wait, generation);
  for (const WaitField& field : *fields) {
    if (field.counter == counter) limit_below(wait, counter, value, field.all_ones());
  }
}

void limit_one(InstructionTraits& wait, Counter counter, std::uint64_t operand) {
  const bool is_narrow = counter == Counter::exp || counter == Counter::bvh;
  const Bits field = is_narrow ? bits(2, 0) : counter == Counter::km ? bits(4, 0) : bits(5, 0);
  limit_below(wait, counter, field.get(operand), field.max());
}

void limit_by_register(InstructionTraits& wait, Counter counter) {
  wait.token = TokenClass::salu;  // Only the scalar unit can read the register.
  wait.set_limit(counter, InstructionTraits::unknown_limit);
}

void limit_with_lds(InstructionTraits& wait, Counter counter, std::uint64_t operand) {
  limit_one(wait, Counter::ds, operand);
  limit_one(wait, counter, operand >> 8U);
}

void limit_all(InstructionTraits& idle, Generation generation) {
  using enum Operation;
  for (const Operation operation : {load, store, sample, bvh, lds, scalar_memory, export_data, async_load, tensor}) {
    const bool is_copy = operation == async_load || operation == tensor;
    if (is_copy && !traits_of(generation).has_async_copies) continue;
    idle.waits_for.members |= InstructionTraits::of({}, operation, generation).raises.members;
  }
}

InstructionTraits barrier_signal(std::int64_t id, bool tells_if_first, Generation generation) {
  InstructionTraits signal{
      .token = TokenClass::immediate,
      .operation = is_workgroup_barrier(id, generation) ? Operation::barrier_signal : Operation::other_barrier_signal};
  if (tells_if_first) signal.raises.add(Counter::km);
  return signal;
}

InstructionTraits barrier_wait(std::int64_t id, Generation generation) {
  return {.token = TokenClass::immediate,
          .operation = is_workgroup_barrier(id, generation) ? Operation::barrier_wait : Operation::other_barrier_wait};
}

InstructionTraits barrier_leave() {
  InstructionTraits leave{.token = TokenClass::immediate};
  leave.raises.add(Counter::km);
  return leave;
}

}  // namespace wavescan
