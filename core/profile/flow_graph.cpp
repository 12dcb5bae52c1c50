#include "core/profile/flow_graph.hpp"

namespace wavescan {
namespace {

/// Calls that nest deeper, as in a recursion, count as jumps.
constexpr std::uint8_t deepest_call = 16;
constexpr std::uint64_t simds_of_a_stream = 4;
constexpr std::size_t most_matrix_runs = 4096;

Pc behind(const FlowGraph::Site& site) {
  return {wrapping_add(site.pc.address, site.traits.size), site.pc.code_object_id};
}

bool is_plain(const InstructionTraits& traits) {
  switch (traits.operation) {
    case Operation::wait:
    case Operation::barrier:
    case Operation::barrier_signal:
    case Operation::barrier_wait: return false;
    default: return traits.raises.empty();
  }
}

}  // namespace

FlowGraph::FlowGraph(Memory& memory)
    : sites_(memory),
      nodes_(memory),
      edges_(memory),
      periods_(memory),
      stays_(memory),
      runs_(memory),
      site_by_pc_(memory),
      node_by_site_and_caller_(memory),
      edge_by_ends_(memory) {}

Result<> FlowGraph::start() {
  if (!edges_.empty()) return {};
  TRY(sites_.push({}));
  TRY(nodes_.push({}));
  return edges_.push({});
}

NodeIndex FlowGraph::caller_after(NodeIndex from, Pc target) const {
  const Node& node = nodes_[from];
  const Site& site = sites_[node.site];
  const Node& caller = nodes_[node.caller];
  const bool can_return = node.caller != outside && site.traits.operation == Operation::indirect_jump;
  if (can_return && target == behind(sites_[caller.site])) return caller.caller;
  return site.traits.is_call && target != behind(site) && node.call_depth < deepest_call ? from : node.caller;
}

Result<> FlowGraph::find_way(Trail& trail, const Wave& wave, std::size_t index) {
  const std::uint32_t line = site::line(wave.instructions.sites[index]);
  Way way = nodes_[trail.at_].next[1];
  if (way.line != line) {
    const Pc pc = wave.instructions.pcs[line];
    const SiteIndex site = TRY(site_of(pc, wave.code != nullptr ? wave.code->traits_at(pc) : nullptr));
    const NodeIndex to = TRY(node_of(site, caller_after(trail.at_, pc)));
    way = {line, TRY(edge_of(trail.at_, to)), to};
    if (trail.visits_.size() < nodes_.size()) TRY(trail.visits_.resize(nodes_.size()));
  }
  nodes_[trail.at_].next = {way, nodes_[trail.at_].next[0]};
  return {};
}

Result<SiteIndex> FlowGraph::site_of(Pc pc, const InstructionTraits* traits) {
  if (const SiteIndex* const known = site_by_pc_.find(pc)) return *known;
  const SiteIndex index = TRY(narrow<SiteIndex>(sites_.size()));
  TRY(sites_.push({pc, traits != nullptr ? *traits : InstructionTraits{}}));
  TRY(site_by_pc_.insert(pc, index));
  return index;
}

Result<NodeIndex> FlowGraph::node_of(SiteIndex site, NodeIndex caller) {
  if (const NodeIndex* const known = node_by_site_and_caller_.find({site, caller})) return *known;
  const NodeIndex index = TRY(narrow<NodeIndex>(nodes_.size()));
  const auto depth = static_cast<std::uint8_t>(caller == outside ? 0 : nodes_[caller].call_depth + 1);
  const InstructionTraits& traits = sites_[site].traits;
  TRY(nodes_.push({.site = site,
                   .caller = caller,
                   .call_depth = depth,
                   .matrix_cycles = traits.matrix_cycles,
                   .is_plain = is_plain(traits)}));
  TRY(node_by_site_and_caller_.insert({site, caller}, index));
  return index;
}

Result<std::uint32_t> FlowGraph::edge_of(NodeIndex from, NodeIndex to) {
  if (const std::uint32_t* const known = edge_by_ends_.find({from, to})) return *known;
  const std::uint32_t index = TRY(narrow<std::uint32_t>(edges_.size()));
  TRY(edges_.push({from, to}));
  TRY(edge_by_ends_.insert({from, to}, index));
  nodes_[to].predecessors = saturating_cast<std::uint8_t>(nodes_[to].predecessors + 1U);
  return index;
}

Result<Spread*> FlowGraph::periods_for(Edge& edge) {
  if (edge.periods == 0) {
    TRY(periods_.push(Spread(periods_.memory())));
    edge.periods = static_cast<std::uint32_t>(periods_.size());  // It fits: each edge has at most one.
  }
  return &periods_[edge.periods - 1];
}

Result<> FlowGraph::add_period(Trail& trail, std::uint32_t edge, std::uint8_t simd, const Mark& now) {
  const NodeIndex node = edges_[edge].to;
  Trail::Visits& visits = trail.visits_[node];
  Spread* const periods = TRY(periods_for(edges_[edge]));
  TRY(periods->add(cycles_or_zero(now.time - visits.latest_time)));
  if (now.matrix_cycles == 0) return {};

  const MatrixRun period{edge, simd % simds_of_a_stream, visits.latest_time, now.time,
                         now.matrix_cycles - visits.latest_matrix_cycles};
  if (visits.run >= trail.runs_.size() || edges_[trail.runs_[visits.run].edge].to != node) {
    visits.run = static_cast<std::uint32_t>(trail.runs_.size());  // It fits: each node has at most one.
    return trail.runs_.push(period);
  }
  MatrixRun& run = trail.runs_[visits.run];
  if (run.edge != edge) return keep_run(std::exchange(run, period));
  run.to = period.to;
  run.matrix_cycles += period.matrix_cycles;
  return {};
}

Result<> FlowGraph::keep_run(const MatrixRun& run) {
  if (run.from < runs_until_) TRY(runs_.push(run));
  if (runs_.size() == most_matrix_runs) keep_earliest_runs();
  return {};
}

// Halves the sample of runs by dropping the latest. The waves of a SIMD share its pipe, so the sample must hold all
// their runs up to some time. The result does not depend on the order in which the runs came.
void FlowGraph::keep_earliest_runs() {
  constexpr std::size_t kept = most_matrix_runs / 2;
  if (runs_.size() <= kept) return;
  std::ranges::sort(runs_.span(), {}, &MatrixRun::from);
  runs_until_ = runs_[kept].from;
  while (!runs_.empty() && runs_.back().from >= runs_until_) runs_.pop();
}

void FlowGraph::finish() {
  if (runs_until_.value == std::numeric_limits<std::uint64_t>::max()) return;
  keep_earliest_runs();
  for (MatrixRun& run : runs_.span()) {
    if (run.to <= runs_until_) continue;
    const double share =
        static_cast<double>(runs_until_.value - run.from.value) / static_cast<double>(run.to.value - run.from.value);
    run.matrix_cycles = static_cast<std::uint64_t>(share * static_cast<double>(run.matrix_cycles));
    run.to = runs_until_;
  }
}

Result<> FlowGraph::begin_lap(Trail& trail, NodeIndex node) {
  Buffer<Trail::Lap>& earlier = trail.earlier_laps_;
  Mark from = trail.visits_[node].first;
  if (trail.lap_.node != outside) TRY(earlier.push(trail.lap_));
  for (; !earlier.empty() && earlier.back().to.step >= from.step; earlier.pop()) {
    if (earlier.back().from.step < from.step) from = earlier.back().from;
  }
  trail.lap_ = {.from = from, .node = node};
  return {};
}

Result<> FlowGraph::leave(Trail& trail, std::uint8_t simd) {
  if (trail.at_ == outside) return {};
  TRY(trail.earlier_laps_.push(trail.lap_));
  for (const Trail::Lap& lap : trail.earlier_laps_.span()) {
    const std::uint64_t busy = lap.to.matrix_cycles - lap.from.matrix_cycles;
    if (busy != 0) TRY(stays_.push({lap.node, simd % simds_of_a_stream, lap.from.time, lap.to.time, busy}));
  }
  for (const MatrixRun& run : trail.runs_.span()) TRY(keep_run(run));
  trail.earlier_laps_.clear();
  trail.runs_.clear();
  trail.lap_ = {};
  trail.at_ = outside;
  trail.entered_ = trail.now_.step;
  trail.now_.matrix_cycles = 0;
  return {};
}

Result<Buffer<SiteIndex>> FlowGraph::merge(const FlowGraph& other, FunctionRef<Result<Pc>(Pc)> translate) {
  TRY(start());
  Buffer<SiteIndex> our_sites(sites_.memory());
  TRY(our_sites.resize(other.sites_.size()));
  for (std::size_t index = 1; index < other.sites_.size(); ++index) {
    const Pc pc = TRY(translate(other.sites_[index].pc));
    our_sites[index] = TRY(site_of(pc, &other.sites_[index].traits));
  }
  // A caller comes before the nodes that it calls.
  Buffer<NodeIndex> our_nodes(sites_.memory());
  TRY(our_nodes.resize(other.nodes_.size()));
  for (std::size_t index = 1; index < other.nodes_.size(); ++index) {
    const Node& theirs = other.nodes_[index];
    our_nodes[index] = TRY(node_of(our_sites[theirs.site], our_nodes[theirs.caller]));
    Node& ours = nodes_[our_nodes[index]];
    ours.cycles = wrapping_add(ours.cycles, theirs.cycles);
    ours.repeats = ours.repeats || theirs.repeats;
  }
  for (std::size_t index = 1; index < other.edges_.size(); ++index) {
    const Edge& theirs = other.edges_[index];
    const std::uint32_t ours = TRY(edge_of(our_nodes[theirs.from], our_nodes[theirs.to]));
    edges_[ours].count += theirs.count;
    if (const Spread* const periods = other.periods_of(theirs)) {
      Spread* const sum = TRY(periods_for(edges_[ours]));
      TRY(sum->merge(*periods));
    }
  }
  for (MatrixStay stay : other.stays_.span()) {
    stay.node = our_nodes[stay.node];
    stay.simd += streams_ * simds_of_a_stream;
    TRY(stays_.push(stay));
  }
  for (MatrixRun run : other.runs_.span()) {
    run.edge = TRY(edge_of(our_nodes[other.edges_[run.edge].from], our_nodes[other.edges_[run.edge].to]));
    run.simd += streams_ * simds_of_a_stream;
    TRY(runs_.push(run));
  }
  streams_ += other.streams_;
  return our_sites;
}

}  // namespace wavescan
