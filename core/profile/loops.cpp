#include "core/profile/loops.hpp"

#include "core/profile/coverage.hpp"

namespace wavescan {
namespace {

constexpr std::uint32_t deepest_loop = 16;

/// The edges, by the node that they leave.
class Successors {
 public:
  explicit Successors(Memory& memory) : starts_(memory), targets_(memory) {}

  Result<> build(const FlowGraph& graph) {
    const gsl::span<const FlowGraph::Edge> edges = graph.edges().span();
    TRY(starts_.resize(graph.nodes().size() + 1));
    TRY(targets_.resize(edges.size()));
    for (const FlowGraph::Edge& edge : edges) ++starts_[edge.from];
    for (std::size_t node = 1; node < starts_.size(); ++node) starts_[node] += starts_[node - 1];
    for (const FlowGraph::Edge& edge : edges) targets_[--starts_[edge.from]] = edge.to;
    return {};
  }

  [[nodiscard]] gsl::span<const NodeIndex> of(NodeIndex node) const {
    return targets_.span().first(starts_[std::size_t{node} + 1]).subspan(starts_[node]);
  }

 private:
  Buffer<std::uint32_t> starts_;
  Buffer<NodeIndex> targets_;
};

/// Finds the strongly connected sets, then cuts the edges into the head of each and looks for the sets within it.
class LoopFinder {
 public:
  LoopFinder(const FlowGraph& graph, Memory& memory)
      : graph_(graph),
        successors_(memory),
        places_(memory),
        sets_(memory),
        path_(memory),
        open_(memory),
        nest_(memory) {}

  Result<LoopNest> run() {
    TRY(successors_.build(graph_));
    TRY(places_.resize(graph_.nodes().size()));
    TRY(nest_.innermost.resize(places_.size()));
    std::ranges::fill(nest_.innermost.span(), no_loop);
    TRY(sets_.push({}));
    for (std::uint32_t depth = 0; depth < deepest_loop; ++depth) {
      const std::size_t first_set = sets_.size();
      TRY(split());
      if (sets_.size() == first_set) break;
      TRY(make_loops(first_set));
    }
    TRY(measure());
    TRY(measure_matrix_use());
    return std::move(nest_);
  }

 private:
  static constexpr std::uint32_t no_set = no_loop;

  struct Place {
    std::uint32_t set = 0;  ///< Set 0 is the whole graph.
    std::uint32_t inner_set = no_set;
    std::uint32_t order = 0;  ///< In which the search reached it, from 1.
    std::uint32_t lowest = 0;
    bool is_open = false;
    std::uint64_t entries = 0;
  };
  struct Set {
    NodeIndex head = FlowGraph::outside;
    std::uint32_t loop = no_loop;
  };
  struct Step {
    NodeIndex node = 0;
    std::size_t next = 0;
  };

  [[nodiscard]] bool keeps(NodeIndex from, NodeIndex to) const {
    return places_[to].set == places_[from].set && to != sets_[places_[from].set].head;
  }

  Result<> split() {
    for (Place& place : places_.span()) place = {.set = place.set};
    reached_ = 0;
    for (NodeIndex node = 1; node < places_.size(); ++node) {
      if (places_[node].set != no_set && places_[node].order == 0) TRY(search_from(node));
    }
    for (Place& place : places_.span()) place.set = place.inner_set;
    return {};
  }

  Result<> enter(NodeIndex node) {
    places_[node].order = places_[node].lowest = ++reached_;
    places_[node].is_open = true;
    TRY(open_.push(node));
    return path_.push({node});
  }

  /// Tarjan's algorithm. The path is a Buffer, since it can be as long as the kernel.
  Result<> search_from(NodeIndex root) {
    TRY(enter(root));
    while (!path_.empty()) {
      const NodeIndex node = path_.back().node;
      Place& place = places_[node];
      const gsl::span<const NodeIndex> targets = successors_.of(node);
      if (path_.back().next < targets.size()) {
        const NodeIndex target = targets[path_.back().next++];
        if (!keeps(node, target)) continue;
        if (places_[target].is_open) place.lowest = std::min(place.lowest, places_[target].order);
        if (places_[target].order == 0) TRY(enter(target));
        continue;
      }
      path_.pop();
      if (place.lowest == place.order) {
        TRY(close(node));
      } else {
        Place& parent = places_[path_.back().node];
        parent.lowest = std::min(parent.lowest, place.lowest);
      }
    }
    return {};
  }

  Result<> close(NodeIndex root) {
    const bool is_cycle =
        open_.back() != root || (keeps(root, root) && std::ranges::count(successors_.of(root), root) != 0);
    const std::uint32_t set = is_cycle ? TRY(narrow<std::uint32_t>(sets_.size())) : no_set;
    if (is_cycle) TRY(sets_.push({}));
    for (; places_[root].is_open; open_.pop()) {
      places_[open_.back()].is_open = false;
      places_[open_.back()].inner_set = set;
    }
    return {};
  }

  Result<> make_loops(std::size_t first_set) {
    for (const FlowGraph::Edge& edge : graph_.edges().span()) {
      if (places_[edge.from].set != places_[edge.to].set) places_[edge.to].entries += edge.count;
    }
    for (NodeIndex node = 1; node < places_.size(); ++node) {
      if (places_[node].set == no_set) continue;
      NodeIndex& head = sets_[places_[node].set].head;
      const std::uint64_t entries = places_[node].entries;
      if (head == FlowGraph::outside || entries > places_[head].entries ||
          (entries == places_[head].entries && graph_.pc_of(node) < graph_.pc_of(head))) {
        head = node;
      }
    }
    for (Set& set : sets_.span().subspan(first_set)) {
      const std::uint32_t parent = set.loop = nest_.innermost[set.head];
      // Waves that take different ways can form a cycle which none of them goes round.
      if (!graph_.nodes()[set.head].repeats) continue;
      set.loop = static_cast<std::uint32_t>(nest_.loops.size());
      TRY(nest_.loops.push(
          {.head = set.head, .parent = parent, .depth = parent == no_loop ? 0 : nest_.loops[parent].depth + 1}));
    }
    for (NodeIndex node = 1; node < places_.size(); ++node) {
      if (places_[node].set != no_set) nest_.innermost[node] = sets_[places_[node].set].loop;
    }
    return {};
  }

  /// The innermost loop that holds both ends.
  [[nodiscard]] std::uint32_t loop_of(const FlowGraph::Edge& edge) const {
    std::uint32_t one = nest_.innermost[edge.from];
    std::uint32_t other = nest_.innermost[edge.to];
    while (one != other && one != no_loop && other != no_loop) {
      std::uint32_t& later = one > other ? one : other;
      later = nest_.loops[later].parent;
    }
    return one == other ? one : no_loop;
  }

  Result<> measure() {
    for (NodeIndex node = 1; node < places_.size(); ++node) {
      const std::uint64_t cycles = graph_.nodes()[node].cycles;
      for (std::uint32_t index = nest_.innermost[node]; index != no_loop; index = nest_.loops[index].parent) {
        Loop& loop = nest_.loops[index];
        ++loop.instructions;
        loop.cycles = wrapping_add(loop.cycles, cycles);
        if (index == nest_.innermost[node]) loop.own_cycles = wrapping_add(loop.own_cycles, cycles);
      }
    }
    Buffer<Spread> periods(places_.memory());
    while (periods.size() < nest_.loops.size()) TRY(periods.push(Spread(places_.memory())));
    for (const FlowGraph::Edge& edge : graph_.edges().span()) {
      const std::uint32_t around = loop_of(edge);
      const std::uint32_t entered = nest_.innermost[edge.to];
      if (entered != no_loop && nest_.loops[entered].head == edge.to) {
        nest_.loops[entered].trips += edge.count;
        if (around == entered && edge.periods != 0) TRY(periods[entered].merge(*graph_.periods_of(edge)));
      }
      if (around != no_loop) consider_as_latch(nest_.loops[around], edge);
    }
    for (std::size_t index = 0; index < periods.size(); ++index) nest_.loops[index].period = periods[index].summary();
    return {};
  }

  void consider_as_latch(Loop& loop, const FlowGraph::Edge& edge) const {
    const Buffer<FlowGraph::Node>& nodes = graph_.nodes();
    const NodeIndex caller = nodes[loop.head].caller;
    const bool goes_back = nodes[edge.from].caller == caller && nodes[edge.to].caller == caller &&
                           graph_.pc_of(edge.to) <= graph_.pc_of(edge.from);
    if ((goes_back || edge.to == loop.head) &&
        (loop.latch == FlowGraph::outside || graph_.pc_of(edge.from) > graph_.pc_of(loop.latch))) {
      loop.latch = edge.from;
    }
  }

  Result<> measure_matrix_use() {
    Buffer<Coverage> stays(places_.memory());
    while (stays.size() < nest_.loops.size()) TRY(stays.push(Coverage(places_.memory())));
    for (const FlowGraph::MatrixStay& stay : graph_.matrix_stays()) {
      std::uint32_t index = nest_.innermost[stay.node];
      if (index == no_loop) continue;
      while (nest_.loops[index].parent != no_loop) index = nest_.loops[index].parent;
      nest_.loops[index].matrix.busy += stay.matrix_cycles;
      TRY(stays[index].add({stay.simd, stay.from.value, stay.to.value}));
    }
    for (const FlowGraph::MatrixRun& run : graph_.matrix_runs()) {
      const FlowGraph::Edge& edge = graph_.edges()[run.edge];
      const std::uint32_t index = loop_of(edge);
      if (index == no_loop || nest_.loops[index].parent == no_loop || nest_.loops[index].head != edge.to) continue;
      nest_.loops[index].matrix.busy += run.matrix_cycles;
      TRY(stays[index].add({run.simd, run.from.value, run.to.value}));
    }
    for (std::size_t index = 0; index < stays.size(); ++index)
      nest_.loops[index].matrix.available = stays[index].cycles();
    return {};
  }

  const FlowGraph& graph_;
  Successors successors_;
  Buffer<Place> places_;
  Buffer<Set> sets_;
  Buffer<Step> path_;
  Buffer<NodeIndex> open_;
  std::uint32_t reached_ = 0;
  LoopNest nest_;
};

}  // namespace

Result<LoopNest> find_loops(const FlowGraph& graph) { return LoopFinder(graph, graph.nodes().memory()).run(); }

Result<std::uint64_t> cycles_from(const FlowGraph& graph, NodeIndex node) {
  Memory& memory = graph.nodes().memory();
  Successors successors(memory);
  TRY(successors.build(graph));
  Buffer<bool> is_reached(memory);
  TRY(is_reached.resize(graph.nodes().size()));
  Buffer<NodeIndex> pending(memory);
  TRY(pending.push(node));
  std::uint64_t cycles = 0;
  while (!pending.empty()) {
    const NodeIndex next = pending.back();
    pending.pop();
    if (std::exchange(is_reached[next], true)) continue;
    cycles = wrapping_add(cycles, graph.nodes()[next].cycles);
    TRY(pending.append(successors.of(next)));
  }
  return cycles;
}

}  // namespace wavescan
