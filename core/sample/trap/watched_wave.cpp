#include "core/sample/trap/watched_wave.hpp"

namespace wavescan::trap {
namespace {

using enum BreachKind;

constexpr unsigned interrupt_message = 1, doorbell_message = 0x80, argument_message = 0x82, time_message = 0x83;

std::uint64_t low_pair(const std::array<std::uint32_t, 4>& words) { return std::uint64_t{words[1]} << 32U | words[0]; }

}  // namespace

WatchedWave::WatchedWave(const HandlerCode& code, Device& device, const BreachSink& sink, const TrappedWave& start)
    : code_(&code), device_(&device), sink_(&sink), start_(start) {
  start_.registers.set_pair(reg::ttmp(14), device.settings.base + Device::argument);
  machine_ = Machine(start_.registers, code.entry);
}

void WatchedWave::step() {
  if (machine_.state() != Machine::State::running) return;
  machine_.step(*code_, *this);
  if (machine_.state() != Machine::State::returned) return;
  check_registers();
  if (start_.cause != TrapCause::abort) return check_sample();
  const bool is_same_pc = pc_address.get(machine_.returned_to() ^ start_.registers.pair(reg::ttmp0)) == 0;
  if (is_same_pc && !state_halt.as<bool>(machine_.registers().state_priv)) report(trap_ignored, 0);
}

void WatchedWave::report(BreachKind kind, std::uint32_t detail) {
  const bool follows = is_derailed_ && (kind == bad_read || kind == bad_write || kind >= wrong_record);
  if (!follows) (*sink_)({kind, machine_.pc(), detail});
  const bool misses_lane = kind == stray_lanes && machine_.registers().scalar[reg::exec] % 2 == 0;
  is_derailed_ = is_derailed_ || misses_lane || kind == bad_read || kind == bad_write || kind == wrong_count;
}

std::array<std::uint32_t, 4> WatchedWave::access(const Access& request) {
  const bool writes = request.action != Action::load && request.action != Action::scalar_load;
  const std::uint64_t offset = wrapping_subtract(request.address, device_->settings.base);
  std::array<std::uint32_t, 4> before{};
  for (std::size_t index = 0; index < request.words; ++index) {
    if (offset % 4 != 0 || !device_->is_readable(offset + 4 * index)) {
      report(writes ? bad_write : bad_read, 0);
      return {};
    }
    before[index] = device_->load_word(offset + 4 * index);
  }
  if (!writes) return before;
  if (!request.system_scope) report(narrow_scope, 0);
  if (!admit_write(request, offset, low_pair(before))) {
    report(bad_write, 0);
    return before;
  }
  std::array<std::uint32_t, 4> after = request.data;
  if (request.action == Action::atomic_add) {
    const std::uint64_t sum = wrapping_add(low_pair(before), low_pair(after));
    after = {wrapping_cast<std::uint32_t>(sum), wrapping_cast<std::uint32_t>(sum >> 32U)};
  }
  device_->store(offset, gsl::as_bytes(gsl::span<const std::uint32_t>(after).first(request.words)));
  return before;
}

bool WatchedWave::admit_write(const Access& request, std::size_t offset, std::uint64_t before) {
  if (start_.cause == TrapCause::abort) return false;
  if (request.action == Action::atomic_add) return admit_count(request, offset, before);
  if (commit_) return admit_signal(request, offset);
  if (!slot_ || offset < *slot_ || offset + std::size_t{4} * request.words > *slot_ + sample_record::bytes)
    return false;
  for (std::size_t index = 0; index < request.words; ++index) stored_at_[(offset - *slot_) / 4 + index] = machine_.pc();
  return true;
}

bool WatchedWave::admit_count(const Access& request, std::size_t offset, std::uint64_t before) {
  namespace layout = block_layout;
  const bool reserves = offset == layout::cursor && request.words == 2;
  const bool commits = (offset == layout::written(0) || offset == layout::written(1)) && request.words == 1;
  if (!reserves && !commits) return false;
  const bool is_due = reserves ? !reserved_ : slot_ && !commit_ && offset == layout::written(buffer_);
  if (!is_due || low_pair(request.data) != 1) {
    report(wrong_count, 0);
    return false;
  }
  if (reserves) {
    reserved_ = true;
    buffer_ = layout::active_buffer.get(before);
    fill_ = device_->fills[buffer_];
    const std::uint64_t slot = layout::reservations.get(before);
    if (slot < device_->settings.capacity) slot_ = layout::record(device_->settings.capacity, buffer_, slot);
  } else {
    expect_stores_finished();
    if (!is_derailed_) check_record();
    commit_ = {buffer_, fill_, before + 1, machine_.pc()};
  }
  return true;
}

bool WatchedWave::admit_signal(const Access& request, std::size_t offset) {
  if (offset == Device::signal(buffer_) + Device::signal_value && request.words == 2 && low_pair(request.data) == 0) {
    if (commit_->signalled_at) report(signal_repeated, 0);
    commit_->signalled_at = machine_.pc();
    return true;
  }
  if (offset != Device::mailbox(buffer_) || request.words != 1) return false;
  if (!commit_->signalled_at || !device_->interrupts() || request.data[0] != device_->event(buffer_)) {
    report(wrong_interrupt, 0);
  }
  expect_stores_finished();
  has_mailed_ = true;
  return true;
}

void WatchedWave::expect_stores_finished() {
  if (machine_.stores_finished() != machine_.stores_issued()) report(missing_wait, stores);
}

void WatchedWave::check_record() {
  const ExpectedRecord expected = expected_record(start_);
  for (std::uint32_t index = 0; index < expected.words.size(); ++index) {
    const std::uint32_t offset = 4 * index;
    const std::uint32_t found = device_->load_word(*slot_ + offset) & expected.masks[index];
    if (expected.masks[index] == 0 || (stored_at_[index] && found == expected.words[index])) continue;
    const bool is_ungated = stored_at_[index] && !workgroup_yz_valid.as<bool>(start_.ttmp(8)) &&
                            ((offset == sample_record::workgroup_y && found == bits(15, 0).get(start_.ttmp(7))) ||
                             (offset == sample_record::workgroup_z && found == bits(31, 16).get(start_.ttmp(7))));
    (*sink_)({is_ungated ? workgroup_not_valid : wrong_record, stored_at_[index].value_or(machine_.pc()),
              is_ungated ? 0 : offset});
  }
}

std::uint32_t WatchedWave::read_register(unsigned id) {
  if (!start_.hardware[id]) report(unknown_hardware_register, id);
  const bool precedes_data =
      id == hardware::pc_low || id == hardware::pc_high || id == hardware::data1 || id == hardware::data2;
  if (precedes_data && has_read_data_ && slot_ && !commit_) report(snapshot_order, 0);
  has_read_data_ = has_read_data_ || id == hardware::data;
  has_read_pc_high_ = has_read_pc_high_ || id == hardware::pc_high;
  return start_.hardware[id].value_or(0);
}

void WatchedWave::write_register(unsigned id, std::uint32_t mask, std::uint32_t value) {
  if (id != hardware::flags && id != hardware::scheduling_mode) return report(unknown_hardware_register, id);
  start_.hardware[id] = (start_.hardware[id].value_or(0) & ~mask) | value;
}

std::uint64_t WatchedWave::ask(unsigned message) {
  if (message == doorbell_message) return start_.doorbell;
  if (message == time_message) return start_.time;
  if (message == argument_message) return start_.registers.pair(reg::ttmp(14));
  report(unknown_message, message);
  return 0;
}

void WatchedWave::send(unsigned message, std::uint32_t m0) {
  if (message != interrupt_message) return report(unknown_message, message);
  if (start_.cause == TrapCause::abort) return;
  expect_stores_finished();
  if (!has_mailed_ || m0 != device_->event(buffer_) || interrupts_ != 0) report(wrong_interrupt, 0);
  ++interrupts_;
}

void WatchedWave::check_registers() {
  const Registers& before = start_.registers;
  const Registers& after = machine_.registers();
  const bool is_sample = start_.cause != TrapCause::abort;
  const auto expect = [&](bool is_kept, unsigned number) {
    if (!is_kept) (*sink_)({register_changed, machine_.last_writer(number), number});
  };
  for (unsigned number = 0; number < reg::scalars; ++number) {
    const bool is_ttmp = number >= reg::ttmp0 && number <= reg::ttmp(15);
    // Other traps may set the debugger's flag among these three.
    const bool names_wave = is_sample && number >= reg::ttmp(7) && number <= reg::ttmp(9);
    if (!is_ttmp || names_wave) expect(before.scalar[number] == after.scalar[number], number);
  }
  for (unsigned index = 0; index < reg::vectors; ++index) {
    expect(before.vector[index] == after.vector[index], reg::v0 + index);
  }
  const std::uint32_t changed_state = after.state_priv ^ start_.ttmp(12);
  expect(!state_scc.as<bool>(changed_state), reg::scc);
  if (!is_sample) return;
  if (state_halt.as<bool>(changed_state)) report(register_changed, halt_bit);
  const std::uint64_t changed_pc = pc_address.get(machine_.returned_to() ^ before.pair(reg::ttmp0));
  if (changed_pc != 0) {
    const unsigned half = bits(31, 0).get(changed_pc) != 0 ? 0 : 1;
    (*sink_)({register_changed, machine_.last_writer(reg::ttmp(half)), return_address});
  }
}

void WatchedWave::check_sample() {
  const bool is_stochastic = start_.cause == TrapCause::stochastic;
  const Bits flag = is_stochastic ? hardware::stochastic_flag : hardware::host_trap_flag;
  if (flag.as<bool>(start_.hardware[hardware::flags].value_or(0))) report(flag_not_cleared, 0);
  if (is_stochastic && was_lost() && !has_read_pc_high_) report(snapshot_not_read, 0);
  if (!commit_ && !was_lost()) report(sample_dropped, 0);
  if (commit_ && commit_->signalled_at && device_->interrupts() && interrupts_ == 0) report(wrong_interrupt, 0);
}

}  // namespace wavescan::trap
