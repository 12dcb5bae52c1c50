// Which memory operations a gfx9 `s_waitcnt` waited for: the viewer's arrows.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/function_ref.hpp"

namespace wavescan::host::viewer {

/// A row of code.json.
using Line = std::uint32_t;

/// What an instruction has to do with a wave's counters of outstanding operations.
struct WaitRole {
  enum class Kind : std::uint8_t {
    none,
    vector_memory,  ///< Counted by vmcnt, in order.
    lds,            ///< Counted by lgkmcnt, in order. So is a message.
    scalar_memory,  ///< Counted by lgkmcnt, but may return out of order.
    flat,           ///< Counted by both, and may return out of order.
    wait,
  };
  Kind kind = Kind::none;
  /// How many operations a wait lets stay outstanding, for each counter that it names.
  std::optional<std::uint8_t> lgkmcnt;
  std::optional<std::uint8_t> vmcnt;
};

[[nodiscard]] WaitRole wait_role(std::string_view instruction);

/// Follows one wave.
class WaitTracker {
 public:
  /// Gets a wait's line and those of the operations that it is the first to have waited for, once for each counter.
  using Visitor = FunctionRef<void(Line, const std::vector<Line>&)>;

  /// Takes the wave's instructions in order.
  void execute(Line line, const WaitRole& role, Visitor visit);

 private:
  struct Counter {
    std::deque<Line> outstanding;
    /// A count says which operations are done only if they return in order, or if it is zero.
    bool is_ordered = true;
  };

  void drain(Line line, Counter& counter, std::size_t allowed, Visitor visit);

  Counter lgkm_;
  Counter vm_;
  std::vector<Line> flat_;
  std::vector<Line> done_;
};

}  // namespace wavescan::host::viewer
