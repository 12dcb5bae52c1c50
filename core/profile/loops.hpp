// The loops of a kernel, from the cycles in the paths of its waves. A backward branch alone closes no loop.
#pragma once

#include "core/profile/flow_graph.hpp"

namespace wavescan {

/// How long the matrix pipes were busy, of the time in which their SIMDs held a traced wave.
struct MatrixUse {
  std::uint64_t busy = 0;
  std::uint64_t available = 0;
  constexpr bool operator==(const MatrixUse&) const = default;
};

inline constexpr std::uint32_t no_loop = std::numeric_limits<std::uint32_t>::max();

/// docs/explain.md has the definitions. All but `own_cycles` include the inner loops.
struct Loop {
  NodeIndex head = 0;
  NodeIndex latch = 0;
  std::uint32_t parent = no_loop;  ///< It comes before its inner loops.
  std::uint32_t depth = 0;
  std::uint64_t instructions = 0;
  std::uint64_t trips = 0;
  std::uint64_t cycles = 0;
  std::uint64_t own_cycles = 0;
  SpreadSummary period;
  MatrixUse matrix;  ///< Of an inner loop, over its periods.
};

struct LoopNest {
  explicit LoopNest(Memory& memory) : loops(memory), innermost(memory) {}

  Buffer<Loop> loops;
  Buffer<std::uint32_t> innermost;  ///< For each node, its loop or `no_loop`.
};

/// Loops that nest more than 16 deep count as part of the one around them.
[[nodiscard]] Result<LoopNest> find_loops(const FlowGraph& graph);

/// The cycles of the code that waves can reach from `node`, itself included.
[[nodiscard]] Result<std::uint64_t> cycles_from(const FlowGraph& graph, NodeIndex node);

}  // namespace wavescan
