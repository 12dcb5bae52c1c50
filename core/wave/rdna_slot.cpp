#include "core/wave/rdna_slot.hpp"

namespace wavescan {

Result<bool> RdnaSlot::admit(Cycles time) {
  if (!is_open()) return false;
  if (clear(at_barrier)) {
    Instruction barrier = wave.instructions.back();
    TRY(wave.timeline.enter(WaveState::wait, barrier.finish()));
    TRY(wave.timeline.enter(WaveState::exec, time + 1));
    barrier.duration = std::max<std::int64_t>(time - barrier.time, 0);
    barrier.set_category(Category::message);
    wave.instructions.set_back(barrier);
  }
  return !has(muted);
}

Result<> RdnaSlot::take_short_valu(std::int64_t cycles, Cycles time) {
  return TRY(admit(time)) ? issue(Category::valu, cycles, time) : Result<>{};
}

Result<> RdnaSlot::take_inst(const InstructionType& type, std::int64_t passes, Cycles time, Generation generation,
                             const Quirks& quirks) {
  if (is_plain() && type.effect == InstructionType::Effect::issue)
    return issue(type.category, type.cycles * passes, time);
  const bool is_listed = TRY(admit(time));
  if (!is_open()) return {};
  if (type.effect == InstructionType::Effect::replay) return replay();
  if (type.effect == InstructionType::Effect::scale) {
    marks_ |= scaled;
    return {};
  }
  std::int64_t cycles = type.cycles * passes;
  if (clear(scaled)) {
    time = time - 1;
    ++cycles;
  }

  if (type.effect == InstructionType::Effect::trap_return) {
    clear(muted);
    come_back(time);
    return wave.add_anchor(wave.instructions.size(), {});
  }
  if (type.effect == InstructionType::Effect::trap) {
    mute();
    return leave(time);
  }
  if (!is_listed) return {};

  if (type.effect == InstructionType::Effect::barrier) {
    TRY(wait(time));
    if (barriers_last(generation, quirks)) marks_ |= at_barrier;
    return {};
  }
  wave.record.end_time = time;  // For a wave that never ends.
  if (type.effect == InstructionType::Effect::unlisted) return {};
  TRY(issue(type.category, cycles, time));
  if (wave.instructions.back().time != time && clear(replaying)) replay_end_ = time;
  return type.effect == InstructionType::Effect::writes_pc ? wave.add_anchor(wave.instructions.size(), {}) : Result<>{};
}

Result<> RdnaSlot::take_pc(Pc pc, Cycles time) {
  TRY(admit(time));
  return has(muted) || !(is_open() || is_lingering()) ? Result<>{} : wave.take_pc(pc);
}

// The faulted instruction is taken back, with the waits behind it. Its reissue is charged a stall from its first try.
Result<> RdnaSlot::replay() {
  InstructionStore& records = wave.instructions;
  while (!records.empty() && records.back().category() == Category::immediate) records.pop();
  if (!records.empty()) {
    TRY(wave.timeline.cut_back(records.back().time - 1));
    const Category category = records.back().category();
    if (category == Category::vmem || category == Category::lds || category == Category::smem) records.pop();
  }
  if (wave.intact != OpenWave::all) wave.lose_tokens(records.size());
  marks_ |= replaying;
  return wave.timeline.enter(WaveState::stall, wave.timeline.since());
}

Result<> RdnaSlot::leave(Cycles time) {
  clear(at_barrier);
  return wave.instructions.push(Instruction::of(Category::context, time, 0, 1));
}

void RdnaSlot::come_back(Cycles time) {
  if (wave.instructions.empty() || wave.instructions.back().category() != Category::context) return;
  Instruction away = wave.instructions.back();
  away.duration = later(away.finish(), time + 1) - away.time;
  wave.instructions.set_back(away);
}

Result<> RdnaSlot::close(Cycles time) {
  wave.timeline.advance(time);
  if (wave.instructions.empty() || has(muted)) return {};
  const Cycles finish = wave.instructions.back().finish();
  if (!precedes(finish, time)) return {};
  return wave.instructions.push(Instruction::of(Category::message, finish, 0, time - finish));
}

}  // namespace wavescan
