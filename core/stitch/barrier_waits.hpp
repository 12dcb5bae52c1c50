// gfx12 can leave barrier waits out of the trace. Stitching finds where they were, and this puts them back.
#pragma once

#include "core/wave/open_wave.hpp"

namespace wavescan {

class BarrierWaits {
 public:
  explicit BarrierWaits(Memory& memory) : waits_(memory), instructions_(memory), timeline_(memory) {}

  /// Whether the start of a wait before `position` is known. It is not if no instruction comes before the wait, or if
  /// the wait follows another left-out wait. For position 0 the piece before knows, and `at_start` is its answer.
  [[nodiscard]] bool can_time(std::size_t position, bool at_start) const {
    return waits_.empty() ? position > 0 || at_start : position > waits_.back().position;
  }
  /// The wait at `line` left no token before the instruction at `position`. Positions do not fall. Returns whether
  /// the wait will get a record.
  [[nodiscard]] Result<bool> add(std::size_t position, std::uint32_t line, bool at_start) {
    if (!can_time(position, at_start)) return false;
    TRY(waits_.push({position, line}));
    return true;
  }
  [[nodiscard]] std::size_t size() const { return waits_.size(); }
  void clear() { waits_.clear(); }

  /// Gives each wait a record and a piece of the timeline.
  [[nodiscard]] Result<> insert_into(OpenWave& wave);

 private:
  struct Wait {
    std::size_t position = 0;
    std::uint32_t line = 0;
  };

  [[nodiscard]] Result<> split_last_entry(Cycles end, Cycles from, Cycles to);

  Buffer<Wait> waits_;
  // The wave's new lists. They change places with its old ones.
  InstructionStore instructions_;
  Buffer<TimelineEntry> timeline_;
};

}  // namespace wavescan
