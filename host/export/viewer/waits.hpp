// The viewer's arrows on gfx9: from an `s_waitcnt` to all the operations that it retires.
#pragma once

#include <deque>
#include <vector>

#include "core/base/function_ref.hpp"
#include "core/profile/pending.hpp"

namespace wavescan::host::viewer {

/// A row of code.json.
using Line = std::uint32_t;

/// Follows one wave. PendingOperations says what is retired, and this keeps the lines.
class WaitArrows {
 public:
  /// Gets a wait's line and those of the operations that it is the first to have waited for, once for each counter.
  using Visitor = FunctionRef<void(Line, const std::vector<Line>&)>;

  /// Takes the wave's instructions in order.
  void execute(Line line, const InstructionTraits& traits, Visitor visit);

 private:
  PendingOperations pending_;
  std::deque<Line> lgkm_;
  std::deque<Line> vm_;
  std::vector<Line> flat_;  ///< These are in both counters, and get one arrow.
  std::vector<Line> done_;
};

}  // namespace wavescan::host::viewer
