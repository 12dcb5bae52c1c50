// gfx10 and later: a slot of the traced SIMD, and what each token does to the wave in it.
#pragma once

#include "core/base/quirks.hpp"
#include "core/wave/instruction_types.hpp"
#include "core/wave/open_wave.hpp"

namespace wavescan {

class RdnaSlot {
 public:
  explicit RdnaSlot(Memory& memory) : wave(memory) {}

  /// It holds a wave that has not ended.
  [[nodiscard]] bool is_open() const { return !has(empty); }
  /// It holds a wave that has ended, and waits for the target of its last jump.
  [[nodiscard]] bool is_lingering() const { return has(lingering); }
  /// It holds a running wave with nothing unusual about it.
  [[nodiscard]] bool is_plain() const { return marks_ == 0; }

  /// And an event at `time` or later has nothing to do with a replay.
  [[nodiscard]] bool is_plain_from(Cycles time) const {
    return is_plain() && (!replay_end_ || precedes(*replay_end_, time));
  }
  /// Whether a barrier's token marks the arrival, so that the wait lasts until the wave is next heard of.
  [[nodiscard]] static bool barriers_last(Generation generation, const Quirks& quirks) {
    return !traits_of(generation).has_split_barriers && !quirks.barrier_wait_counts_as_execution;
  }

  /// Once `wave` has been opened.
  void begin() {
    marks_ = 0;
    replay_end_.reset();
  }
  void linger() { marks_ = static_cast<std::uint8_t>((marks_ & muted) | empty | lingering); }
  void vacate() { marks_ = empty; }
  /// From a trap or a context save to the handler's return, the wave's tokens are not its own.
  void mute() { marks_ |= muted; }

  /// An instruction was issued at `time`.
  [[nodiscard]] Result<> issue(Category category, std::int64_t cycles, Cycles time) {
    Timeline& timeline = wave.timeline;
    if (timeline.state() == WaveState::exec) [[likely]] {
      timeline.advance(time);
      return wave.instructions.push(Instruction::of(category, time, 0, cycles));
    }
    const Cycles start = timeline.state() == WaveState::stall ? earlier(timeline.since(), time) : time;
    TRY(wave.instructions.push(Instruction::of(category, start, time - start, time + cycles - start)));
    return timeline.enter(WaveState::exec, time);
  }

  /// An instruction that needs no issue finished at `time`. It is charged with all the time since the one before.
  [[nodiscard]] Result<> wait(Cycles time) {
    const Cycles start = wave.instructions.empty() ? time : earlier(time, wave.instructions.back().finish());
    TRY(wave.instructions.push(Instruction::of(Category::immediate, start, time - start, time + 1 - start)));
    TRY(wave.timeline.enter(WaveState::wait, start));
    return wave.timeline.enter(WaveState::exec, time + 1);
  }

  // These take a token in whatever state the slot is.

  [[nodiscard]] Result<> take_immediate(Cycles time) {
    if (!is_plain() && !TRY(admit(time))) return {};
    return wait(time);
  }
  [[nodiscard]] Result<> take_ready(Cycles time) {
    if (!is_plain() || replay_end_) [[unlikely]] {
      TRY(admit(time - 1));
      if (!is_open() || has(replaying) || (replay_end_ && !precedes(*replay_end_, time))) return {};
    }
    return wave.timeline.enter(WaveState::stall, time);
  }
  [[nodiscard]] Result<> take_short_valu(std::int64_t cycles, Cycles time);
  /// `passes` is 2 for the second half of a wave64.
  [[nodiscard]] Result<> take_inst(const InstructionType& type, std::int64_t passes, Cycles time, Generation generation,
                                   const Quirks& quirks);
  [[nodiscard]] Result<> take_pc(Pc pc, Cycles time);

  /// The wave leaves for a trap handler, or is saved.
  [[nodiscard]] Result<> leave(Cycles time);
  /// Stretches the record that `leave` made.
  void come_back(Cycles time);
  /// Ends the timeline, and adds `s_endpgm`, which has no token.
  [[nodiscard]] Result<> close(Cycles time);

 private:
  enum Mark : std::uint8_t { empty = 1, lingering = 2, muted = 4, at_barrier = 8, scaled = 16, replaying = 32 };

  [[nodiscard]] bool has(Mark mark) const { return (marks_ & mark) != 0; }
  /// Returns whether it was set.
  bool clear(Mark mark) { return (std::exchange(marks_, static_cast<std::uint8_t>(marks_ & ~mark)) & mark) != 0; }
  /// Notes a sign of life, and returns whether the wave's instructions are being listed.
  [[nodiscard]] Result<bool> admit(Cycles time);
  [[nodiscard]] Result<> replay();

  std::uint8_t marks_ = empty;

 public:
  OpenWave wave;

 private:
  std::optional<Cycles> replay_end_;
};

}  // namespace wavescan
