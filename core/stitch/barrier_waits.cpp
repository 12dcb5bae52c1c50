#include "core/stitch/barrier_waits.hpp"

namespace wavescan {

// Splits the last entry, which lasts until `end`, around a wait from `from` to `to`. It does nothing unless the entry
// holds the whole wait. Entries of length 0 are kept, as they are in AMD's decoder.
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
  const InstructionList records = wave.instructions.list();
  gsl::span<const TimelineEntry> entries = wave.timeline.entries.span();
  std::size_t copied = 0;
  Cycles now = wave.record.timeline_start;
  for (const Wait& wait : waits_.span()) {
    const Cycles start = wait.position > 0 ? wave.instructions[wait.position - 1].finish() : wave.progress.finish;
    Instruction following = wave.instructions[wait.position];
    if (following.time == start && following.duration > 1) {
      following.time = following.time + 1;
      --following.duration;
      wave.instructions.set(wait.position, following);
    }
    TRY(instructions_.append(records.first(wait.position).subspan(copied)));
    TRY(instructions_.push(Instruction::of(Category::immediate, start, 0, following.time - start), wait.line));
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
