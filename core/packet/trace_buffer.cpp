#include "core/packet/trace_buffer.hpp"

#include "core/base/arithmetic.hpp"
#include "core/packet/register_map.hpp"

namespace wavescan {

Result<Region> trace_buffer_share(const Agent& agent, std::uint64_t total, std::uint64_t engine_mask,
                                  std::uint32_t device_engine) {
  constexpr std::uint64_t page = 4096;
  // Pages are set aside for as many engines as a mask can name, however many the GPU has.
  constexpr std::uint32_t mask_width = 64;
  if (!agent.target()) return fail(Cause::unknown_target);
  const std::uint32_t engines = std::min(agent.shape().shader_engines, mask_width);
  if (engine_mask == 0 || (engine_mask >> (engines - 1)) > 1 || device_engine >= engines)
    return fail(Cause::bad_engine_mask);

  std::uint64_t chosen = 0;
  for (std::uint32_t engine = 0; engine < engines; ++engine) chosen += engine_mask >> engine & 1U;
  const std::uint64_t share = saturating_subtract(total, page * (mask_width - chosen)) / chosen / page * page;
  const unsigned address_bits = agent.target()->generation() == Generation::gfx11 ? 29 : 34;
  if (share < 32 * page || share >> address_bits != 0) return fail(Cause::bad_trace_share);

  Region region;
  for (std::uint32_t engine = 0; engine <= device_engine; ++engine)
    region = {region.end(), (engine_mask >> engine & 1U) != 0 ? share : page};
  return region;
}

Result<TraceOutcome> read_control_record(Bytes record, Generation generation, std::uint64_t base, std::uint64_t size) {
  constexpr std::uint64_t line = 32;
  constexpr ByteOffset pointer_at{8};
  const RegisterMap registers{generation};
  if (!registers.explains_traces()) return fail(Cause::unknown_registers);
  if (record.size() < control_record_size) return fail(Cause::truncated_command_buffer, {record.size()});

  const Bits pointer = registers.locate(Role::write_pointer).bits;
  std::uint64_t lines = pointer.get(load<std::uint32_t>(record, pointer_at.value));
  // gfx11 counts from address 0, not from the start of the buffer.
  if (generation == Generation::gfx11) lines = wrapping_subtract(lines, base / line) & pointer.max();
  if (lines * line > size) return fail(Cause::write_pointer_past_buffer, pointer_at);

  const auto flag = [&](Role role) { return registers.locate(role).bits.get(load<std::uint32_t>(record, 0)) != 0; };
  const bool is_gfx9 = generation == Generation::gfx9;
  return TraceOutcome{
      .bytes_written = lines * line,
      .counter = load<std::uint32_t>(record, 4),
      // After gfx9 the flag is in STATUS2, which the record lacks.
      .full = (lines + 1) * line >= size || (is_gfx9 && flag(Role::full)),
      .write_error = flag(Role::error),
      .busy = flag(Role::busy),
      .start_clock = is_gfx9 ? load<std::uint64_t>(record, 16) : 0,
      .end_clock = is_gfx9 ? load<std::uint64_t>(record, 24) : 0,
  };
}

}  // namespace wavescan
