#include "core/sample/trap/trapped_wave.hpp"

namespace wavescan::trap {
namespace {

/// The bits that these registers have.
constexpr std::uint32_t id1_bits = 0xE01D3F1F, id2_bits = 0x0F1F733F;
constexpr Bits trap_id = bits(63, 60), scheduling_mode = bits(59, 58);
constexpr std::uint64_t abort_trap_id = 2;

}  // namespace

TrappedWave TrappedWave::random(TrapCause cause, Dice& dice) {
  TrappedWave wave{.cause = cause, .doorbell = dice.word(), .time = dice.long_word()};
  Registers& registers = wave.registers;
  registers.lanes = dice.one_in(2) ? 32 : 64;
  for (std::uint32_t& value : registers.scalar) value = dice.word();
  for (auto& lanes : registers.vector) {
    for (std::uint32_t& value : lanes) value = dice.word();
  }
  if (dice.one_in(2)) registers.set_pair(reg::exec, dice.one_in(4) ? 0 : ~std::uint64_t{0} >> (64 - registers.lanes));

  const auto code_address = [&] { return pc_address.get(dice.long_word()) & ~std::uint64_t{3}; };
  const std::uint64_t trap_pc = code_address() | trap_id.put(cause == TrapCause::abort ? abort_trap_id : 0);
  registers.set_pair(reg::ttmp0, trap_pc | scheduling_mode.put(dice.one_in(2) ? 2 : 0));
  // The first-level handler has used SCC, and has woken a halted wave.
  const bool was_halted = cause != TrapCause::abort && dice.one_in(8);
  registers.scalar[reg::ttmp(12)] =
      wrapping_cast<std::uint32_t>(state_scc.put(dice.below(2)) | state_halt.put(was_halted ? 1 : 0));
  registers.state_priv = wrapping_cast<std::uint32_t>(state_scc.put(dice.below(2)));

  for (const unsigned id :
       {hardware::mode, hardware::status, hardware::user_flags, hardware::trap_control, hardware::scheduling_mode}) {
    wave.hardware[id] = 0;
  }
  for (const unsigned id : {hardware::data, hardware::data1, hardware::data2}) wave.hardware[id] = dice.word();
  const std::uint64_t snapshot_pc = code_address();
  wave.hardware[hardware::pc_low] = wrapping_cast<std::uint32_t>(snapshot_pc);
  wave.hardware[hardware::pc_high] = wrapping_cast<std::uint32_t>(snapshot_pc >> 32U);
  wave.hardware[hardware::id1] = dice.word() & id1_bits;
  wave.hardware[hardware::id2] = dice.word() & id2_bits;
  wave.hardware[hardware::flags] =
      wrapping_cast<std::uint32_t>(hardware::host_trap_flag.put(cause == TrapCause::host_trap ? 1 : 0) |
                                   hardware::stochastic_flag.put(cause == TrapCause::stochastic ? 1 : 0));
  return wave;
}

ExpectedRecord expected_record(const TrappedWave& wave) {
  namespace at = sample_record;
  ExpectedRecord record;
  const auto put = [&](std::size_t offset, std::uint64_t value, std::uint64_t mask = 0xFFFFFFFF) {
    for (std::size_t index = offset / 4; mask != 0; ++index, value >>= 32U, mask >>= 32U) {
      record.words[index] = wrapping_cast<std::uint32_t>(value & mask);
      record.masks[index] = wrapping_cast<std::uint32_t>(mask);
    }
  };
  const auto read = [&](unsigned id) { return std::uint64_t{wave.hardware[id].value_or(0)}; };
  const bool is_stochastic = wave.cause == TrapCause::stochastic;

  put(at::pc, is_stochastic ? read(hardware::pc_high) << 32U | read(hardware::pc_low) : wave.registers.pair(reg::ttmp0),
      pc_address.mask());
  put(at::exec_mask, wave.registers.pair(reg::exec), ~std::uint64_t{0});
  const std::uint32_t yz = workgroup_yz_valid.as<bool>(wave.ttmp(8)) ? wave.ttmp(7) : 0;
  put(at::workgroup_x, wave.ttmp(9));
  put(at::workgroup_y, bits(15, 0).get(yz));
  put(at::workgroup_z, bits(31, 16).get(yz));
  put(at::place, bits(29, 25).get(wave.ttmp(8)), at::wave_in_group.mask() | at::chiplet.mask());

  const std::uint64_t ids = read(hardware::id2) << 32U | read(hardware::id1);
  std::uint64_t packed = 0;
  std::uint64_t used = 0;
  for (const at::IdField& field : at::id_fields) {
    packed |= field.gfx12.put(ids >> field.gfx12_source);
    used |= field.gfx12.mask();
  }
  put(at::hardware_id, packed, used);
  if (is_stochastic) {
    put(at::data, read(hardware::data));
    put(at::data1, read(hardware::data1));
    put(at::data2, read(hardware::data2));
  }
  put(at::timestamp, wave.time, ~std::uint64_t{0});
  put(at::packet, at::packet_index.get(wave.ttmp(8)));
  put(at::doorbell, at::doorbell_index.get(wave.doorbell));
  return record;
}

}  // namespace wavescan::trap
