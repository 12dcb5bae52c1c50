// The paths that a kernel's waves took through its code.
#pragma once

#include "core/base/function_ref.hpp"
#include "core/base/ordered_map.hpp"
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
  };

  /// How far a wave had come.
  struct Mark {
    std::uint64_t step = 0;  ///< Counts on through all waves of a Trail.
    Cycles time;
    std::uint64_t matrix_cycles = 0;
  };

  /// An edge as its source keeps it.
  struct Way {
    std::uint32_t line = 0;  ///< Of its target, as in the stream's InstructionList::sites.
    std::uint32_t edge = 0;
    NodeIndex to = outside;
  };

  struct Node {
    std::array<Way, 2> next{};  ///< The last two edges that have left it.
    SiteIndex site = 0;
    NodeIndex caller = outside;
    std::uint8_t predecessors = 0;  ///< It saturates.
    std::uint8_t call_depth = 0;
    std::uint8_t matrix_cycles = 0;
    bool is_plain = true;  ///< It raises no counter, and is no wait and no barrier.
    bool repeats = false;  ///< Some wave ran it twice.
    std::uint64_t cycles = 0;
  };

  struct Edge {
    NodeIndex from = outside;
    NodeIndex to = outside;
    std::uint32_t periods = 0;  ///< 0 if it has none.
    std::uint64_t count = 0;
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

  /// Where one wave stands, and what it has passed. Once the wave has left, the trail can serve another in any graph.
  class Trail {
   public:
    explicit Trail(Memory& memory) : visits_(memory), earlier_laps_(memory), runs_(memory) {}

    /// Of the instructions since the wave was last outside.
    [[nodiscard]] std::uint64_t matrix_cycles() const { return now_.matrix_cycles; }

    Cycles reached;  ///< The end of the wave's life so far. Set it to the wave's start.

   private:
    friend FlowGraph;

    /// A wave's visits to one node. Unless `first.step` is above `entered_`, they are left over from an earlier wave.
    struct Visits {
      Mark first;
      Cycles latest_time;
      std::uint64_t latest_matrix_cycles = 0;
      std::uint32_t run = 0;  ///< Where in `runs_` it may have one.
    };
    /// From the first time that the wave ran a node to the last. Laps that overlap are one.
    struct Lap {
      Mark from;
      Mark to;
      NodeIndex node = outside;
    };

    NodeIndex at_ = outside;
    Mark now_;  ///< Without its time.
    std::uint64_t entered_ = 0;
    Buffer<Visits> visits_;
    Lap lap_;
    Buffer<Lap> earlier_laps_;
    Buffer<MatrixRun> runs_;  ///< Those that may yet grow.
  };

  explicit FlowGraph(Memory& memory);

  /// Takes the instructions of a wave or a piece from `index` on, up to the first that has no PC, and returns where
  /// that is. For each it calls `visit(index, node, cycles) -> Result<>`, with its share of the wave's life.
  template <class Visit>
  [[nodiscard]] Result<std::size_t> follow(Trail& trail, const Wave& wave, std::size_t index, const Visit& visit);
  /// After a wave's last instruction, and at one without a PC.
  [[nodiscard]] Result<> leave(Trail& trail, std::uint8_t simd);
  /// After the last wave.
  void finish();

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
  /// For a long stream this is a sample: all runs up to some time.
  [[nodiscard]] gsl::span<const MatrixRun> matrix_runs() const { return runs_.span(); }

 private:
  using Pair = std::array<std::uint32_t, 2>;

  [[nodiscard]] Result<> start();
  /// Finds the edge from the trail's node to the instruction at `index`, and makes it the node's first `next`.
  [[nodiscard]] Result<> find_way(Trail& trail, const Wave& wave, std::size_t index);
  [[nodiscard]] NodeIndex caller_after(NodeIndex from, Pc target) const;
  [[nodiscard]] Result<SiteIndex> site_of(Pc pc, const InstructionTraits* traits);
  [[nodiscard]] Result<NodeIndex> node_of(SiteIndex site, NodeIndex caller);
  [[nodiscard]] Result<std::uint32_t> edge_of(NodeIndex from, NodeIndex to);
  [[nodiscard]] Result<Spread*> periods_for(Edge& edge);
  /// The wave has come back to a node by `edge`, at `now`.
  [[nodiscard]] Result<> add_period(Trail& trail, std::uint32_t edge, std::uint8_t simd, const Mark& now);
  [[nodiscard]] Result<> keep_run(const MatrixRun& run);
  void keep_earliest_runs();
  [[nodiscard]] static Result<> begin_lap(Trail& trail, NodeIndex node);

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
};

template <class Visit>
Result<std::size_t> FlowGraph::follow(Trail& trail, const Wave& wave, std::size_t index, const Visit& visit) {
  TRY(start());
  if (trail.visits_.size() < nodes_.size()) TRY(trail.visits_.resize(nodes_.size()));
  const InstructionList list = wave.instructions.first(wave.instructions.size());
  // This runs for every instruction. It works on local copies, which the compiler can keep in registers across stores.
  gsl::span<Node> nodes = nodes_.span();
  gsl::span<Trail::Visits> all_visits = trail.visits_.span().first(nodes.size());
  Node* node = &nodes[trail.at_];
  std::uint64_t step = trail.now_.step;
  std::uint64_t reached = trail.reached.value;
  for (; index < list.size(); ++index) {
    if (!site::is_of_code(list.sites[index])) break;
    const std::uint32_t line = site::line(list.sites[index]);
    if (node->next[0].line != line) [[unlikely]] {
      TRY(find_way(trail, wave, index));
      nodes = nodes_.span();
      all_visits = trail.visits_.span().first(nodes.size());
      node = &nodes[trail.at_];
    }
    const Way way = node->next[0];
    ++edges_[way.edge].count;
    node = &nodes[trail.at_ = way.to];
    Trail::Visits& visits = all_visits[way.to];

    const Cycles time{list.times[index]};
    const std::uint64_t end = std::max(reached, saturating_add(time.value, cycles_or_zero(list.durations[index])));
    const std::uint64_t cycles = end - std::exchange(reached, end);
    node->cycles = wrapping_add(node->cycles, cycles);
    const std::uint64_t matrix_before = trail.now_.matrix_cycles;
    const std::uint64_t matrix_after = trail.now_.matrix_cycles = matrix_before + node->matrix_cycles;
    ++step;
    if (visits.first.step <= trail.entered_) {
      visits.first = {step, time, matrix_before};
    } else {
      node->repeats = true;
      // Only a node with two ways into it can be the head of a loop.
      if (node->predecessors > 1) TRY(add_period(trail, way.edge, wave.simd, {step, time, matrix_before}));
      if (visits.first.step < trail.lap_.from.step || visits.first.step > trail.lap_.to.step) [[unlikely]] {
        TRY(begin_lap(trail, way.to));
      }
      trail.lap_.to = {step, {end}, matrix_after};
    }
    visits.latest_time = time;
    visits.latest_matrix_cycles = matrix_before;
    TRY(visit(index, *node, cycles));
  }
  trail.now_.step = step;
  trail.reached = {reached};
  return index;
}

}  // namespace wavescan
