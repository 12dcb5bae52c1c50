// A wave's states over time, as they are being built.
#pragma once

#include "core/base/buffer.hpp"
#include "core/wave/records.hpp"
#include "core/wave/vector/columns.hpp"

namespace wavescan {

/// Cycles are written to the entries only when the state changes, so that staying in one costs next to nothing.
class Timeline {
 public:
  explicit Timeline(Memory& memory) : entries(memory) {}

  void restart(Cycles time) {
    entries.clear();
    state_ = WaveState::idle;
    last_written_ = WaveState::empty;
    since_ = written_ = time;
  }

  [[nodiscard]] WaveState state() const { return state_; }
  /// Every cycle before this has been given a state.
  [[nodiscard]] Cycles since() const { return since_; }

  /// Gives the cycles up to `time` to the current state. Time never rewinds.
  void advance(Cycles time) { since_ = later(since_, time); }

  /// The same, and those from there on to `state`.
  [[nodiscard, gnu::always_inline]] Result<> enter(WaveState state, Cycles time) {
    advance(time);
    if (state == state_) return {};
    TRY(flush());
    state_ = state;
    return {};
  }

  /// Brings `entries` up to `since`.
  [[nodiscard, gnu::always_inline]] Result<> flush() {
    const std::int64_t cycles = since_ - written_;
    if (since_ == written_) return {};
    written_ = since_;
    if (std::exchange(last_written_, state_) != state_) return entries.push({state_, cycles});
    entries.back().duration = wrapping_add(entries.back().duration, cycles);
    return {};
  }

  /// Adds an entry of its own, even beside one of the same state, and goes on from its end in state `then`.
  [[nodiscard]] Result<> append(WaveState state, Cycles from, Cycles to, WaveState then) {
    TRY(flush());
    since_ = written_ = to;
    state_ = then;
    last_written_ = state;
    return entries.push({state, to - from});
  }

  /// Whether a wait is one with a wait just before it, as with `enter`, or has an entry of its own, as with `append`.
  enum class Waits : std::uint8_t { joined, apart };
  /// Adds the entries that the vector routines made for a job, just as `enter` and `append` would have.
  [[nodiscard]] Result<> add_pauses(const RecordScratch& made, const RecordJob& job, Waits waits);

  /// Takes back the cycles from `time` on.
  [[nodiscard]] Result<> cut_back(Cycles time) {
    TRY(flush());
    for (; !entries.empty(); entries.pop()) {
      since_ = written_ = since_ - entries.back().duration;
      if (precedes(time, since_)) continue;
      entries.back().duration = time - since_;
      since_ = written_ = time;
      break;
    }
    last_written_ = entries.empty() ? WaveState::empty : entries.back().state;
    return {};
  }

 private:
  Cycles since_;
  Cycles written_;
  WaveState state_ = WaveState::idle;
  WaveState last_written_ = WaveState::empty;  ///< That of the last entry, which may have left the cache.

 public:
  Buffer<TimelineEntry> entries;
};

}  // namespace wavescan
