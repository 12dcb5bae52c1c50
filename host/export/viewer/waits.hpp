// Which memory operations a gfx9 `s_waitcnt` waited for: the viewer's arrows.
#pragma once

#include <deque>
#include <vector>

#include "core/base/function_ref.hpp"
#include "core/code/traits.hpp"

namespace wavescan::host::viewer {

/// A row of code.json.
using Line = std::uint32_t;

/// Follows one wave.
class WaitTracker {
 public:
  /// Gets a wait's line and those of the operations that it is the first to have waited for, once for each counter.
  using Visitor = FunctionRef<void(Line, const std::vector<Line>&)>;

  /// Takes the wave's instructions in order.
  void execute(Line line, const InstructionTraits& traits, Visitor visit);

 private:
  struct Queue {
    std::deque<Line> outstanding;
    /// A count says which operations are done only if they return in order, or if it is zero.
    bool is_ordered = true;
  };

  void drain(Line line, Queue& queue, std::optional<std::size_t> allowed, Visitor visit);

  Queue lgkm_;
  Queue vm_;
  std::vector<Line> flat_;
  std::vector<Line> done_;
};

}  // namespace wavescan::host::viewer
