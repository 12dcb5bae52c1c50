#include "core/stitch/barrier_waits.hpp"

namespace wavescan {

// Only if the entry, which lasts until `end`, holds the whole wait. Empty pieces stay, as they do in AMD's decoder.
Result<> BarrierWaits::split_last_entry(Cycles end, Cycles from, Cycles to) {
  if (timeline_.empty()) return {};
  const TimelineEntry entry = timeline_.back();
  const Cycles start = end - entry.duration;
  if (precedes(from, start) || precedes(end, to)) return {};
  timeline_.back().duration = from - start;
  TRY(timeline_.push({WaveState::wait, to - from}));
  return timeline_.push({entry.state, end - to});
}

Result<> BarrierWaits::insert_into(OpenWave& wave) {
  if (waits_.empty()) return {};
  instructions_.clear();
  timeline_.clear();
  const gsl::span<Instruction> records = wave.instructions.span();
  gsl::span<const TimelineEntry> entries = wave.timeline.entries.span();
  std::size_t copied = 0;
  Cycles now = wave.record.begin_time;
  for (const Anchor& wait : waits_.span()) {
    const Cycles start = records[wait.position - 1].finish();
    Instruction& following = records[wait.position];
    if (following.time == start && following.duration > 1) {
      following.time = following.time + 1;
      --following.duration;
    }
    Instruction record = Instruction::of(Category::immediate, start, 0, following.time - start);
    record.pc = wait.pc;
    TRY(instructions_.append(records.subspan(copied, wait.position - copied)));
    TRY(instructions_.push(record));
    copied = wait.position;

    for (; !entries.empty() && !precedes(start, now); entries = entries.subspan(1)) {
      TRY(timeline_.push(entries[0]));
      now = now + entries[0].duration;
    }
    TRY(split_last_entry(now, start, following.time));
  }
  TRY(instructions_.append(records.subspan(copied)));
  TRY(timeline_.append(entries));
  std::swap(wave.instructions, instructions_);
  std::swap(wave.timeline.entries, timeline_);
  return {};
}

}  // namespace wavescan
