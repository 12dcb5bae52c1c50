// The paths that a kernel's waves took through its code.
#pragma once

#include "core/base/function_ref.hpp"
#include "core/code/traits.hpp"
#include "core/profile/spread.hpp"
#include "core/wave/records.hpp"

namespace wavescan {

/// Numbers the instructions that ran, from 1.
using SiteIndex = std::uint32_t;
using NodeIndex = std::uint32_t;

/// A node is an instruction together with the calls that led to it. So a function belongs to the loop that calls it,
/// and one that is called twice is no loop.
class FlowGraph {
 public:
  /// Where a wave is before its first instruction, and after one without a PC.
  static constexpr NodeIndex outside = 0;

  struct Site {
    Pc pc;
    InstructionTraits traits;
    bool is_call = false;
  };

  /// How far a wave had come.
  struct Mark {
    std::uint64_t step = 0;  ///< Counts on through all waves.
    Cycles time;
    std::uint64_t matrix_cycles = 0;
  };

  struct Node {
    std::array<std::uint32_t, 2> next{};  ///< The last two edges that have left it.
    SiteIndex site = 0;
    NodeIndex caller = outside;
    std::uint32_t predecessors = 0;
    std::uint8_t call_depth = 0;
    std::uint8_t matrix_cycles = 0;
    bool repeats = false;  ///< Some wave ran it twice.
    std::uint64_t cycles = 0;
    Cycles latest_time;
    std::uint64_t latest_matrix_cycles = 0;
    Mark first;  ///< In the latest wave that ran it.
  };

  struct Edge {
    Pc target;
    NodeIndex from = outside;
    NodeIndex to = outside;
    std::uint64_t count = 0;
    std::uint32_t periods = 0;  ///< 0 if it has none.
    std::uint32_t run = 0;      ///< One more than the index of its latest MatrixRun, or 0.
  };

  /// A time that one wave spent in an outermost loop, and in which it ran matrix instructions.
  struct MatrixStay {
    NodeIndex node = outside;  ///< Any of the loop's.
    std::uint64_t simd = 0;    ///< Differs between streams.
    Cycles from;
    Cycles to;
    std::uint64_t matrix_cycles = 0;
  };

  /// Periods of one wave that follow each other, and each end with the same edge. Inner loops are measured by these.
  struct MatrixRun {
    std::uint32_t edge = 0;
    std::uint64_t simd = 0;  ///< Differs between streams.
    Cycles from;
    Cycles to;
    std::uint64_t matrix_cycles = 0;
  };

  explicit FlowGraph(Memory& memory);

  /// Before a wave's first step.
  [[nodiscard]] Result<> begin_wave(const Wave& wave);
  /// Takes the wave's instruction at `index`, which has a PC. The instruction has `cycles` of the wave's life, up to
  /// `end`. Returns its site.
  [[nodiscard]] Result<SiteIndex> step(const Wave& wave, std::size_t index, std::uint64_t cycles, Cycles end) {
    const Instruction& instruction = wave.instructions[index];
    std::uint32_t taken = nodes_[at_].next[0];
    if (edges_[taken].target != instruction.pc) [[unlikely]] {
      taken = TRY(edge_to(wave, index));
    }
    Edge& edge = edges_[taken];
    ++edge.count;
    at_ = edge.to;
    Node& node = nodes_[at_];
    node.cycles = wrapping_add(node.cycles, cycles);
    ++steps_;
    if (node.first.step <= chain_start_) {
      node.first = {steps_, instruction.time, matrix_cycles_};
      matrix_cycles_ += node.matrix_cycles;
    } else {
      node.repeats = true;
      // Only a node with two ways into it can be the head of a loop.
      if (node.predecessors > 1) {
        TRY(add_period(edge, cycles_or_zero(instruction.time - node.latest_time)));
        if (matrix_cycles_ != 0 && node.latest_time < runs_until_) TRY(add_to_run(taken, wave.simd, instruction.time));
      }
      if (node.first.step < lap_.from.step || node.first.step > lap_.to.step) TRY(begin_lap(node.first));
      matrix_cycles_ += node.matrix_cycles;
      lap_.to = {steps_, end, matrix_cycles_};
    }
    node.latest_time = instruction.time;
    node.latest_matrix_cycles = matrix_cycles_ - node.matrix_cycles;
    return node.site;
  }
  /// After a wave's last step, and at an instruction without a PC.
  [[nodiscard]] Result<> leave(std::uint8_t simd);

  /// Adds the graph of another stream, whose PCs are `translate`d. Returns our site for each of its sites.
  [[nodiscard]] Result<Buffer<SiteIndex>> merge(const FlowGraph& other, FunctionRef<Result<Pc>(Pc)> translate);

  // Element 0 of these three stands for none.
  [[nodiscard]] const Buffer<Site>& sites() const { return sites_; }
  [[nodiscard]] const Buffer<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const Buffer<Edge>& edges() const { return edges_; }
  [[nodiscard]] Pc pc_of(NodeIndex node) const { return sites_[nodes_[node].site].pc; }
  /// The times since the wave last ran the edge's target. Null if there are none.
  [[nodiscard]] const Spread* periods_of(const Edge& edge) const {
    return edge.periods != 0 ? &periods_[edge.periods - 1] : nullptr;
  }
  [[nodiscard]] gsl::span<const MatrixStay> matrix_stays() const { return stays_.span(); }
  /// Of a long stream, only those up to some time.
  [[nodiscard]] gsl::span<const MatrixRun> matrix_runs() const { return runs_.span(); }

 private:
  /// From the first time that a wave ran a node to the last. Laps that overlap are one.
  struct Lap {
    Mark from;
    Mark to;
    NodeIndex node = outside;
  };
  using Pair = std::array<std::uint32_t, 2>;

  [[nodiscard]] Result<> start();
  [[nodiscard]] Result<std::uint32_t> edge_to(const Wave& wave, std::size_t index);
  [[nodiscard]] NodeIndex caller_after(NodeIndex from, Pc target) const;
  [[nodiscard]] bool returns_behind(const Site& jump, const Wave& wave, std::size_t index);
  [[nodiscard]] Result<SiteIndex> add_site(const Site& site);
  [[nodiscard]] Result<NodeIndex> node_of(SiteIndex site, NodeIndex caller);
  [[nodiscard]] Result<std::uint32_t> edge_of(NodeIndex from, NodeIndex to);
  [[nodiscard]] Result<Spread*> periods_for(Edge& edge);
  [[nodiscard]] Result<> add_period(Edge& edge, std::uint64_t cycles);
  [[nodiscard]] Result<> add_to_run(std::uint32_t edge, std::uint8_t simd, Cycles time);
  [[nodiscard]] Result<> begin_lap(Mark from);

  Buffer<Site> sites_;
  Buffer<Node> nodes_;
  Buffer<Edge> edges_;
  Buffer<Spread> periods_;
  Buffer<MatrixStay> stays_;
  Buffer<MatrixRun> runs_;
  Cycles runs_until_{std::numeric_limits<std::uint64_t>::max()};
  OrderedMap<Pc, SiteIndex> site_by_pc_;
  OrderedMap<Pair, NodeIndex> node_by_site_and_caller_;
  OrderedMap<Pair, std::uint32_t> edge_by_ends_;
  std::uint64_t streams_ = 1;
  std::uint64_t lookahead_allowance_ = std::uint64_t{1} << 20U;

  // The wave that is being followed.
  NodeIndex at_ = outside;
  std::uint64_t steps_ = 0;
  std::uint64_t chain_start_ = 0;
  std::uint64_t matrix_cycles_ = 0;
  Lap lap_;
  Buffer<Lap> earlier_laps_;
};

}  // namespace wavescan
