#include "core/profile/flow_graph.hpp"

#include <tuple>

namespace wavescan {
namespace {

/// Calls that nest deeper, as in a recursion, count as jumps.
constexpr std::uint8_t deepest_call = 16;
constexpr std::uint64_t lookahead_per_instruction = 16;
constexpr std::uint64_t simds_of_a_stream = 4;
constexpr std::size_t most_matrix_runs = 4096;

Pc behind(const FlowGraph::Site& site) {
  return {wrapping_add(site.pc.address, site.traits.size), site.pc.code_object_id};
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
      edge_by_ends_(memory),
      earlier_laps_(memory) {}

Result<> FlowGraph::start() {
  if (!edges_.empty()) return {};
  TRY(sites_.push({}));
  TRY(nodes_.push({}));
  return edges_.push({});
}

Result<> FlowGraph::begin_wave(const Wave& wave) {
  lookahead_allowance_ += lookahead_per_instruction * wave.instructions.size();
  return start();
}

// The traits do not tell a call through a register from a long jump, but only a call is returned from.
bool FlowGraph::returns_behind(const Site& jump, const Wave& wave, std::size_t index) {
  for (; index + 1 < wave.instructions.size() && lookahead_allowance_ != 0; ++index, --lookahead_allowance_) {
    if (wave.instructions[index + 1].pc != behind(jump)) continue;
    const InstructionTraits* const before = wave.code->traits_at(wave.instructions[index].pc);
    return before != nullptr && before->operation == Operation::indirect_jump;
  }
  return false;
}

NodeIndex FlowGraph::caller_after(NodeIndex from, Pc target) const {
  const Node& node = nodes_[from];
  const Site& site = sites_[node.site];
  const Node& caller = nodes_[node.caller];
  const bool can_return = node.caller != outside && site.traits.operation == Operation::indirect_jump;
  if (can_return && target == behind(sites_[caller.site])) return caller.caller;
  return site.is_call && target != behind(site) && node.call_depth < deepest_call ? from : node.caller;
}

Result<std::uint32_t> FlowGraph::edge_to(const Wave& wave, std::size_t index) {
  const Pc pc = wave.instructions[index].pc;
  std::uint32_t edge = nodes_[at_].next[1];
  if (edges_[edge].target != pc) {
    const SiteIndex* const known = site_by_pc_.find(pc);
    SiteIndex site = known != nullptr ? *known : 0;
    if (site == 0) {
      Site made{pc};
      if (const InstructionTraits* const traits = wave.code != nullptr ? wave.code->traits_at(pc) : nullptr) {
        made.traits = *traits;
        made.is_call = traits->operation == Operation::call ||
                       (traits->operation == Operation::indirect_jump && returns_behind(made, wave, index));
      }
      site = TRY(add_site(made));
    }
    const NodeIndex to = TRY(node_of(site, caller_after(at_, pc)));
    edge = TRY(edge_of(at_, to));
  }
  nodes_[at_].next = {edge, nodes_[at_].next[0]};
  return edge;
}

Result<SiteIndex> FlowGraph::add_site(const Site& site) {
  const SiteIndex index = TRY(narrow<SiteIndex>(sites_.size()));
  TRY(sites_.push(site));
  TRY(site_by_pc_.insert(site.pc, index));
  return index;
}

Result<NodeIndex> FlowGraph::node_of(SiteIndex site, NodeIndex caller) {
  if (const NodeIndex* const known = node_by_site_and_caller_.find({site, caller})) return *known;
  const NodeIndex index = TRY(narrow<NodeIndex>(nodes_.size()));
  const auto depth = static_cast<std::uint8_t>(caller == outside ? 0 : nodes_[caller].call_depth + 1);
  TRY(nodes_.push(
      {.site = site, .caller = caller, .call_depth = depth, .matrix_cycles = sites_[site].traits.matrix_cycles}));
  TRY(node_by_site_and_caller_.insert({site, caller}, index));
  return index;
}

Result<std::uint32_t> FlowGraph::edge_of(NodeIndex from, NodeIndex to) {
  if (const std::uint32_t* const known = edge_by_ends_.find({from, to})) return *known;
  const std::uint32_t index = TRY(narrow<std::uint32_t>(edges_.size()));
  TRY(edges_.push({pc_of(to), from, to}));
  TRY(edge_by_ends_.insert({from, to}, index));
  ++nodes_[to].predecessors;
  return index;
}

Result<Spread*> FlowGraph::periods_for(Edge& edge) {
  if (edge.periods == 0) {
    TRY(periods_.push(Spread(periods_.memory())));
    edge.periods = static_cast<std::uint32_t>(periods_.size());  // There are no more of them than of edges.
  }
  return &periods_[edge.periods - 1];
}

Result<> FlowGraph::add_period(Edge& edge, std::uint64_t cycles) { return TRY(periods_for(edge))->add(cycles); }

Result<> FlowGraph::add_to_run(std::uint32_t edge, std::uint8_t simd, Cycles time) {
  const Node& node = nodes_[edges_[edge].to];
  const MatrixRun period{edge, simd % simds_of_a_stream, node.latest_time, time,
                         matrix_cycles_ - node.latest_matrix_cycles};
  if (const std::uint32_t latest = edges_[edge].run; latest != 0 && latest <= runs_.size()) {
    MatrixRun& run = runs_[latest - 1];
    if (run.edge == edge && run.simd == period.simd && run.to == period.from) {
      run.to = time;
      run.matrix_cycles += period.matrix_cycles;
      return {};
    }
  }
  TRY(runs_.push(period));
  edges_[edge].run = static_cast<std::uint32_t>(runs_.size());
  if (runs_.size() < most_matrix_runs) return {};
  // The waves of a SIMD share its pipe, so a sample must have all of them for some time: the earlier half stays.
  std::ranges::sort(runs_.span(), {}, [](const MatrixRun& run) {
    return std::tuple(run.from, run.simd, run.edge, run.to, run.matrix_cycles);
  });
  runs_until_ = runs_[most_matrix_runs / 2].from;
  runs_.truncate(most_matrix_runs / 2);
  return {};
}

Result<> FlowGraph::begin_lap(Mark from) {
  if (lap_.node != outside) TRY(earlier_laps_.push(lap_));
  for (; !earlier_laps_.empty() && earlier_laps_.back().to.step >= from.step; earlier_laps_.pop()) {
    if (earlier_laps_.back().from.step < from.step) from = earlier_laps_.back().from;
  }
  lap_ = {.from = from, .node = at_};
  return {};
}

Result<> FlowGraph::leave(std::uint8_t simd) {
  if (at_ == outside) return {};
  TRY(earlier_laps_.push(lap_));
  for (const Lap& lap : earlier_laps_.span()) {
    const std::uint64_t busy = lap.to.matrix_cycles - lap.from.matrix_cycles;
    if (busy != 0) TRY(stays_.push({lap.node, simd % simds_of_a_stream, lap.from.time, lap.to.time, busy}));
  }
  earlier_laps_.clear();
  lap_ = {};
  at_ = outside;
  chain_start_ = steps_;
  return {};
}

Result<Buffer<SiteIndex>> FlowGraph::merge(const FlowGraph& other, FunctionRef<Result<Pc>(Pc)> translate) {
  TRY(start());
  Buffer<SiteIndex> our_sites(sites_.memory());
  TRY(our_sites.resize(other.sites_.size()));
  for (std::size_t index = 1; index < other.sites_.size(); ++index) {
    Site site = other.sites_[index];
    site.pc = TRY(translate(site.pc));
    const SiteIndex* const known = site_by_pc_.find(site.pc);
    our_sites[index] = known != nullptr ? *known : TRY(add_site(site));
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
