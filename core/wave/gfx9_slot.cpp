#include "core/wave/gfx9_slot.hpp"

namespace wavescan {
namespace {

// An instruction that needs no unit has finished. It is charged with all the time since the one before.
Result<> add_immediate(Gfx9Slot& slot, Cycles time) {
  OpenWave& wave = slot.wave;
  Cycles start = time;
  if (!wave.instructions.empty() && wave.instructions.back().category() != Category::none) {
    clip(wave.instructions, wave.instructions.size() - 1, time);
    start = earlier(later(wave.instructions.back().finish(), slot.last_message), time);
  }
  const Cycles end = time + 4;
  TRY(wave.instructions.push(Instruction::of(Category::immediate, start, end - start, end - start)));
  wave.timeline.advance(start);
  return wave.timeline.append(WaveState::wait, start, end, WaveState::exec);
}

}  // namespace

bool clip(InstructionStore& records, std::size_t position, Cycles time) {
  Instruction record = records[position];
  if (!precedes(time, record.finish())) [[likely]] {
    return false;
  }
  record.duration = std::max<std::int64_t>(time - record.time, 4);
  record.set_stall(std::min(record.stall(), record.duration));
  records.set(position, record);
  return true;
}

Result<> Gfx9Slot::take_code(IssueCode code, Cycles time) {
  if (mode != Mode::running) return {};
  if (code == IssueCode::immediate) return add_immediate(*this, time);
  // An issue is charged with the latest stall before it. So the earlier stalls matter only to issues that are pending,
  // and not even to those once the clock has stepped back.
  const bool has_stepped_back = !stalls.empty() && !precedes(stalls.back(), time);
  if (code == IssueCode::stalled) {
    if (pending == 0 || has_stepped_back) {
      stalls.clear();
      first_stall = 0;
    }
    TRY(stalls.push(time));
    return wave.timeline.enter(WaveState::stall, time);
  }
  if (has_stepped_back) first_stall = stalls.size() - 1;
  if (pending++ == 0) first_pending = wave.instructions.size();
  TRY(wave.instructions.push({.time = time}));
  return wave.timeline.enter(WaveState::exec, time);
}

}  // namespace wavescan
