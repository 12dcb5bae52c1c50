#include "core/sample/trap/machine.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"

namespace wavescan::trap {
namespace {

/// Where the code seems to be loaded, for s_getpc_b64. It is not 0, so that a half-made address goes astray.
constexpr std::uint64_t load_base = 0x7F3A'0000'0000;

std::uint64_t displaced(std::uint64_t address, std::int64_t distance) {
  return wrapping_add(address, wrapping_cast<std::uint64_t>(distance));
}

}  // namespace

void Machine::Queue::wait_until_at_most(unsigned left) {
  finished = std::max(finished, saturating_subtract(issued, left));
}

std::uint32_t Machine::word(unsigned number, unsigned lane) const {
  if (number == reg::scc) return scc() ? 1 : 0;
  return number >= reg::v0 ? registers_.vector[number - reg::v0][lane] : registers_.scalar[number];
}

std::uint64_t Machine::read(const Operand& operand, unsigned lane) const {
  if (!operand.first) return operand.constant;
  return (operand.size > 1 ? std::uint64_t{word(*operand.first + 1, lane)} << 32U : 0) | word(*operand.first, lane);
}

void Machine::set_word(unsigned number, unsigned lane, std::uint32_t value) {
  std::uint32_t& place = number >= reg::v0 ? registers_.vector[number - reg::v0][lane] : registers_.scalar[number];
  if (place != value) writers_[number] = pc_;
  place = value;
}

void Machine::write(const Operand& operand, std::uint64_t value, unsigned lane) {
  for (unsigned index = 0; operand.first && index < operand.size; ++index, value >>= 32U) {
    set_word(*operand.first + index, lane, wrapping_cast<std::uint32_t>(value));
  }
}

std::uint64_t Machine::lane_mask(unsigned first) const {
  return registers_.lanes == 64 ? registers_.pair(first) : registers_.scalar[first];
}

void Machine::set_state(std::uint64_t mask, std::uint64_t value) {
  if ((mask & state_scc.mask()) != 0) writers_[reg::scc] = pc_;
  registers_.state_priv = wrapping_cast<std::uint32_t>((registers_.state_priv & ~mask) | (value & mask));
}

void Machine::expect_arrived(const Operand& operand, Surroundings& outside) {
  for (unsigned index = 0; operand.first && index < operand.size; ++index) {
    const unsigned number = *operand.first + index;
    if (std::exchange(awaited_[number], 0U) > (number >= reg::v0 ? loads_ : scalar_loads_).finished) {
      outside.report(BreachKind::missing_wait, number);
    }
  }
}

void Machine::mark_awaited(const Operand& operand, Queue& queue) {
  ++queue.issued;
  for (unsigned index = 0; operand.first && index < operand.size; ++index) {
    awaited_[*operand.first + index] = queue.issued;
  }
}

void Machine::step(const HandlerCode& code, Surroundings& outside) {
  if (state_ != State::running) return;
  const std::uint64_t offset = wrapping_subtract(next_pc_, code.address);
  if (offset >= code.bytes.size() || offset % 4 != 0 || steps_ == most_steps) {
    state_ = State::stuck;
    return outside.report(BreachKind::no_return, 0);
  }
  pc_ = next_pc_;
  ++steps_;
  const std::optional<Instruction> instruction = decode(code.bytes.subspan(offset));
  if (!instruction) {
    state_ = State::stuck;
    return outside.report(BreachKind::unknown_instruction,
                          wrapping_cast<std::uint32_t>(load_padded(code.bytes, offset)));
  }
  next_pc_ = wrapping_add(pc_, instruction->bytes);
  for (const Operand& source : instruction->sources) expect_arrived(source, outside);
  expect_arrived(instruction->destination, outside);
  execute(*instruction, outside);
}

void Machine::execute(const Instruction& instruction, Surroundings& outside) {
  const auto& [first, second, third] = instruction.sources;
  const unsigned immediate = wrapping_cast<std::uint16_t>(instruction.immediate);
  const auto branch_if = [&](bool holds) {
    if (holds != (instruction.alu == Alu::invert))
      next_pc_ = displaced(next_pc_, 4 * std::int64_t{instruction.immediate});
  };
  const auto chosen_lane = [&] { return wrapping_cast<unsigned>(read(second) % registers_.lanes); };

  using enum Action;
  switch (instruction.action) {
    case scalar:
    case scalar_scc:
    case scalar_update:
    case scalar_if_scc: return run_scalar(instruction);
    case vector:
    case vector_reversed: return run_vector(instruction);
    case read_lane: return write(instruction.destination, read(first, chosen_lane()));
    case read_first_lane: {
      const auto lowest = wrapping_cast<unsigned>(std::countr_zero(lane_mask(reg::exec)));
      return write(instruction.destination, read(first, lowest % 64));
    }
    case write_lane: return write(instruction.destination, read(first), chosen_lane());
    case nothing: return;
    case stop: state_ = State::stuck; return outside.report(BreachKind::no_return, 0);
    case branch: return branch_if(true);
    case branch_if_scc: return branch_if(scc());
    case branch_if_vcc: return branch_if(lane_mask(reg::vcc) != 0);
    case branch_if_exec: return branch_if(lane_mask(reg::exec) != 0);
    case get_pc: return write(instruction.destination, wrapping_add(next_pc_, load_base));
    case set_pc: {
      const std::uint64_t after = std::exchange(next_pc_, wrapping_subtract(read(first), load_base));
      return write(instruction.destination, wrapping_add(after, load_base));
    }
    case return_from_trap:
      // A result that is still on its way would land in the shader's registers, or in the next trap's.
      expect_arrived({0, register_numbers}, outside);
      returned_to_ = read(first);
      state_ = State::returned;
      return;
    case get_register:
    case set_register:
    case set_register_to_literal: return run_hardware_register(instruction, outside);
    case send: return outside.send(immediate, registers_.scalar[reg::m0]);
    case ask:
      write(instruction.destination, outside.ask(immediate));
      return mark_awaited(instruction.destination, scalar_loads_);
    case wait_for_loads: return loads_.wait_until_at_most(immediate);
    case wait_for_stores: return stores_.wait_until_at_most(immediate);
    case wait_for_scalar:
      // They finish in any order, so only a wait for all says anything of one.
      if (immediate == 0) scalar_loads_.wait_until_at_most(0);
      return;
    case wait_for_all:
      for (Queue* const queue : {&loads_, &stores_, &scalar_loads_}) queue->wait_until_at_most(0);
      return;
    case scalar_load:
    case load:
    case store:
    case atomic_add:
    case atomic_swap: return run_memory(instruction, outside);
  }
}

void Machine::run_scalar(const Instruction& instruction) {
  const auto& [first, second, third] = instruction.sources;
  const bool updates = instruction.action == Action::scalar_update;
  const unsigned width = 32 * std::max(instruction.destination.size, first.size);
  const AluResult result = compute(
      instruction.alu, width, {read(updates ? instruction.destination : first), read(updates ? first : second)}, scc());
  if (instruction.action != Action::scalar_if_scc || scc()) write(instruction.destination, result.value);
  if (instruction.action == Action::scalar_scc) set_state(state_scc.mask(), result.condition ? state_scc.mask() : 0);
}

void Machine::run_vector(const Instruction& instruction) {
  const auto& [first, second, third] = instruction.sources;
  for (std::uint64_t left = lane_mask(reg::exec); left != 0; left &= left - 1) {
    const auto lane = wrapping_cast<unsigned>(std::countr_zero(left));
    std::array values{read(first, lane), read(second, lane), read(third, lane)};
    if (instruction.action == Action::vector_reversed) std::swap(values[0], values[1]);
    write(instruction.destination, compute(instruction.alu, 32, values, false).value, lane);
  }
}

void Machine::run_hardware_register(const Instruction& instruction, Surroundings& outside) {
  const auto selector = wrapping_cast<std::uint16_t>(instruction.immediate);
  const auto id = bits(5, 0).as<unsigned>(selector);
  const Bits part{bits(10, 6).as<std::uint8_t>(selector), wrapping_cast<std::uint8_t>(bits(15, 11).get(selector) + 1)};
  if (instruction.action == Action::get_register) {
    return write(instruction.destination,
                 part.get(id == state_priv_id ? registers_.state_priv : outside.read_register(id)));
  }
  const std::uint64_t value = part.put(read(instruction.sources[0]));
  if (id == state_priv_id) return set_state(part.mask(), value);
  outside.write_register(id, wrapping_cast<std::uint32_t>(part.mask()), wrapping_cast<std::uint32_t>(value));
}

void Machine::run_memory(const Instruction& instruction, Surroundings& outside) {
  const auto& [base, offset, data] = instruction.sources;
  const Operand& destination = instruction.destination;
  const bool is_scalar = instruction.action == Action::scalar_load;
  const std::uint64_t lanes = is_scalar ? 1 : lane_mask(reg::exec);
  if (lanes != 1) outside.report(BreachKind::stray_lanes, 0);

  // Only lane 0 has an address that means anything. What the others would fetch is unknown, but not what they held.
  for (unsigned index = 0; destination.first && index < destination.size; ++index) {
    for (std::uint64_t left = lanes & ~std::uint64_t{1}; left != 0; left &= left - 1) {
      const auto lane = wrapping_cast<unsigned>(std::countr_zero(left));
      set_word(*destination.first + index, lane, 0xBAD0'0000U + lane);
    }
  }
  if ((lanes & 1U) != 0) {
    Access request{.action = instruction.action,
                   .address = displaced(wrapping_add(read(base), read(offset)), instruction.immediate),
                   .words = std::max(destination.size, data.size),
                   .system_scope = instruction.system_scope};
    for (unsigned index = 0; data.first && index < data.size; ++index)
      request.data[index] = word(*data.first + index, 0);
    const std::array<std::uint32_t, 4> before = outside.access(request);
    for (unsigned index = 0; destination.first && index < destination.size; ++index) {
      set_word(*destination.first + index, 0, before[index]);
    }
  }
  mark_awaited(destination, is_scalar ? scalar_loads_ : destination.size != 0 ? loads_ : stores_);
}

}  // namespace wavescan::trap
