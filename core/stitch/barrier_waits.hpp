// gfx12 can leave barrier waits out of the trace. Stitching finds where they were, and this puts them back.
#pragma once

#include "core/wave/open_wave.hpp"

namespace wavescan {

class BarrierWaits {
 public:
  explicit BarrierWaits(Memory& memory) : waits_(memory), instructions_(memory), timeline_(memory) {}

  /// A wait at `pc` left no token before the instruction at `position`. Positions do not fall. Returns whether
  /// the wait will get a record: nothing tells when one began that has no instruction before it, or follows another.
  [[nodiscard]] Result<bool> add(std::size_t position, Pc pc) {
    if (position <= (waits_.empty() ? 0 : waits_.back().position)) return false;
    TRY(waits_.push({position, pc}));
    return true;
  }
  void clear() { waits_.clear(); }

  /// Gives each wait a record and a piece of the timeline.
  [[nodiscard]] Result<> insert_into(OpenWave& wave);

 private:
  [[nodiscard]] Result<> split_last_entry(Cycles end, Cycles from, Cycles to);

  Buffer<Anchor> waits_;
  // The wave's new lists. They change places with its old ones.
  Buffer<Instruction> instructions_;
  Buffer<TimelineEntry> timeline_;
};

}  // namespace wavescan
