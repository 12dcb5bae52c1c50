#include "core/state/registers.hpp"

namespace wavescan {
namespace {

constexpr Bits scratch_enabled = bit(0);  // RSRC2, like the next two.
constexpr Bits user_sgprs = bits(5, 1);
constexpr Bits lds_blocks = bits(23, 15);

}  // namespace

std::uint64_t Registers::entry_address(Queue queue) const {
  return bits(47, 40).put(read(queue, Register::program_high)) | bits(39, 8).put(read(queue, Register::program_low));
}

Dispatch Registers::describe(Generation generation, const Granules& granules, Queue queue,
                             std::uint32_t initiator) const {
  using enum Register;
  const GenerationTraits& traits = traits_of(generation);
  const bool is_wave32 = traits.has_wave32 && initiator_bits::wave32.get(initiator) != 0;
  const Bits full_size{0, traits.workgroup_size_bits};
  const auto field = [&](Register name, Bits place) { return place.as<std::uint32_t>(read(queue, name)); };
  const auto flag = [&](Bits place, std::uint32_t value) { return place.get(initiator) != 0 ? value : 0; };
  const RegisterCounts allocated = allocated_registers(read(queue, rsrc1), generation, granules, is_wave32);
  return {
      .queue = queue,
      .workgroup = {field(threads_x, full_size), field(threads_y, full_size), field(threads_z, full_size)},
      .vgprs = allocated.vgprs,
      .sgprs = allocated.sgprs,
      .lds_bytes = field(rsrc2, lds_blocks) * granules.lds_bytes,
      .user_sgprs = field(rsrc2, user_sgprs),
      .wave_size = is_wave32 ? 32U : 64U,
      .flags = flag(initiator_bits::scalar_cache_invalidate, dispatch_flags::scalar_cache_invalidate) |
               flag(initiator_bits::vector_cache_invalidate, dispatch_flags::vector_cache_invalidate) |
               flag(initiator_bits::restore, dispatch_flags::context_restore) |
               field(rsrc2, scratch_enabled) * dispatch_flags::scratch_enabled,
      .packet_address = std::uint64_t{read(queue, packet_high)} << 32U | read(queue, packet_low),
      .initiator = initiator,
      .rsrc = {read(queue, rsrc1), read(queue, rsrc2), read(queue, rsrc3)},
  };
}

}  // namespace wavescan
