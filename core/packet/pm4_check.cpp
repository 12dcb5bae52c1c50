// What can be wrong with one PM4 packet.
#include "core/packet/pm4.hpp"
#include "core/packet/pm4_format.hpp"

namespace wavescan {
namespace {

/// The least and the greatest of (value & mask) are 0 and the mask.
std::optional<Problem> judge_comparison(std::uint64_t function, std::uint64_t mask, std::uint64_t reference) {
  const auto verdict = [](bool always, bool never) -> std::optional<Problem> {
    if (always) return Problem::wait_always_true;
    if (never) return Problem::wait_never_true;
    return std::nullopt;
  };
  const bool never_equal = (reference & ~mask) != 0;
  const bool always_equal = mask == 0 && reference == 0;
  switch (function) {
    case 0: return std::nullopt;  // It says "always", and means it.
    case 1: return verdict(mask < reference, reference == 0);
    case 2: return verdict(mask <= reference, false);
    case 3: return verdict(always_equal, never_equal);
    case 4: return verdict(never_equal, always_equal);
    case 5: return verdict(reference == 0, mask < reference);
    case 6: return verdict(false, mask <= reference);
    default: return Problem::invalid_condition;
  }
}

Result<> check_wait(const Pm4Packet& packet, RegisterMap registers, FindingSink sink) {
  const std::uint64_t mask = packet.get(pm4::wait_mask);
  const std::optional problem = judge_comparison(packet.get(pm4::wait_function), mask, packet.get(pm4::wait_reference));
  if (problem) TRY(sink({*problem, packet.place}));

  std::optional<std::uint64_t> address = packet.find(pm4::wait_second_register);
  if (!address) address = packet.find(pm4::wait_register);
  if (!address) return {};
  // aqlprofile drops the low two bits of the status register's offset, as if it were a byte address.
  if (registers.has_mask_settings() && *address == (gfx9_status_offset & ~3U))
    return sink({Problem::wait_on_wrong_register, packet.place});
  const RegisterField pending = registers.locate(Role::finish_pending);
  const std::uint64_t tested = mask & pending.bits.mask();
  const bool is_offset = registers.has_mask_settings() && *address == gfx9_status_offset;
  if ((is_offset || *address == pending.address) && tested != 0 && tested != pending.bits.mask())
    return sink({Problem::partial_finish_mask, packet.place});
  return {};
}

Result<> check_indirect_buffer(const Pm4Packet& packet, FindingSink sink) {
  const PacketPlace control = packet.place.plus(pm4::indirect_dwords.place.byte);
  if (packet.get(pm4::indirect_address) % 4 != 0)
    TRY(sink({Problem::unaligned_indirect_buffer, packet.place.plus(pm4::indirect_address.place.byte)}));
  if (packet.get(pm4::indirect_valid) == 0) TRY(sink({Problem::indirect_buffer_not_valid, control}));
  if (packet.get(pm4::indirect_dwords) == 0) TRY(sink({Problem::empty_indirect_buffer, control}));
  return {};
}

}  // namespace

Result<> check_pm4(const Pm4Packet& packet, RegisterMap registers, FindingSink sink) {
  if (packet.type() != Pm4Type::command) return {};
  if (!packet.has_known_opcode()) return sink({Problem::unknown_opcode, packet.place});
  if (!packet.is(packet.opcode())) return sink({Problem::body_too_short, packet.place});
  if (packet.opcode() == Opcode::wait_reg_mem) return check_wait(packet, registers, sink);
  if (packet.opcode() == Opcode::indirect_buffer) return check_indirect_buffer(packet, sink);
  return {};
}

}  // namespace wavescan
