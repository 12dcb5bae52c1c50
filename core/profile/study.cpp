#include "core/profile/study.hpp"

namespace wavescan {

Result<> KernelStudy::cover_sites() {
  while (executions.size() < graph.sites().size()) TRY(executions.push(Spread(executions.memory())));
  return {};
}

Result<> KernelStudy::note(SiteIndex site, const Instruction& instruction, Follower& follower, Generation generation) {
  const InstructionTraits& traits = graph.sites()[site].traits;
  if (raises_counters(traits, instruction.category())) {
    follower.pending.issue(site, instruction.time + instruction.stall(), traits, generation);
  }
  switch (traits.operation) {
    case Operation::wait: return waits.wait(follower.pending, site, traits, instruction);
    case Operation::barrier:
    case Operation::barrier_signal: return follower.barriers.arrive(site, instruction);
    case Operation::barrier_wait: follower.barriers.stay(instruction); return {};
    default: return {};
  }
}

Result<> KernelStudy::follow(const Wave& wave, Follower& follower, Generation generation) {
  const InstructionList& list = wave.instructions;
  const auto visit = [&](std::size_t index, const FlowGraph::Node& node, std::uint64_t cycles) -> Result<> {
    const SiteIndex site = node.site;
    if (site >= executions.size()) [[unlikely]] {
      TRY(cover_sites());
    }
    TRY(executions[site].add(cycles));
    follower.barriers.pass(site, cycles);
    if (!node.is_plain) TRY(note(site, list[index], follower, generation));
    return {};
  };
  FlowGraph::Trail& trail = follower.trail;
  for (std::size_t index = 0; index < list.size();) {
    index = TRY(graph.follow(trail, wave, index, visit));
    bool is_lost = false;
    for (; index < list.size() && !site::is_of_code(list.sites[index]); ++index) {
      trail.reached =
          std::max(trail.reached, Cycles{saturating_add(list.times[index], cycles_or_zero(list.durations[index]))});
      // After a trap the wave goes on where it was.
      is_lost = is_lost || site::category(list.sites[index]) != Category::context;
    }
    if (!is_lost) continue;
    TRY(graph.leave(trail, wave.simd));
    follower.pending.forget();
  }
  return {};
}

Result<> KernelStudy::add(const Wave& wave, Follower& follower, Generation generation) {
  if (wave.is_first_piece()) {
    follower.trail.reached = wave.begin_time;
    follower.pending.forget();
    follower.barriers = BarrierLog(executions.memory());
    follower.has_all_pcs = true;
  }
  has_wrong_code = has_wrong_code || wave.has_wrong_code();
  follower.has_all_pcs = follower.has_all_pcs && wave.instructions_without_pc == 0;
  TRY(follow(wave, follower, generation));
  if (wave.goes_on) return {};

  if (follower.has_all_pcs) {
    matrix.busy += follower.trail.matrix_cycles();
    TRY(residence_.add({wave.simd, wave.begin_time.value, wave.end_time.value}));
  }
  has_barriers = has_barriers || (!follower.barriers.attendant.arrivals.empty() && !wave.has_wrong_code());
  return graph.leave(follower.trail, wave.simd);
}

void KernelStudy::finish() {
  matrix.available = residence_.cycles();
  graph.finish();
}

Result<> KernelStudy::merge(const KernelStudy& other, FunctionRef<Result<Pc>(Pc)> translate) {
  const Buffer<SiteIndex> sites = TRY(graph.merge(other.graph, translate));
  TRY(cover_sites());
  for (std::size_t site = 0; site < other.executions.size(); ++site) {
    TRY(executions[sites[site]].merge(other.executions[site]));
  }
  matrix = {matrix.busy + other.matrix.busy, saturating_add(matrix.available, other.matrix.available)};
  has_barriers = has_barriers || other.has_barriers;
  has_wrong_code = has_wrong_code || other.has_wrong_code;
  TRY(waits.merge(other.waits, sites.span()));
  return meetings.merge(other.meetings, sites.span());
}

Result<> Study::add(gsl::span<const Occupancy> records) {
  const auto meet = [&](gsl::span<const WorkgroupWave> waves, std::uint32_t size) -> Result<bool> {
    const std::size_t index = waves[0].kernel;
    if (std::ranges::any_of(waves, [&](const WorkgroupWave& wave) { return wave.kernel != index; })) return false;
    return kernels_[index].meetings.add_workgroup(waves, size, kernels_[index].graph);
  };
  const unsigned traced_cu = header_.target_cu();
  for (const Occupancy& record : records) {
    const std::uint32_t size = TRY(runs_.add(record));
    TRY(workgroups_.add(record, size, record.cu == traced_cu, meet));
  }
  return {};
}

Result<std::size_t> Study::follower_of(const Wave& wave) {
  if (const std::size_t* const known = unfinished_.find(wave.number)) return *known;
  if (idle_.empty()) {
    TRY(followers_.push(Follower(followers_.memory())));
    return followers_.size() - 1;
  }
  const std::size_t index = idle_.back();
  idle_.pop();
  return index;
}

Result<> Study::add(const Wave& wave) {
  if (wave.is_first_piece() && wave.instructions.empty()) return {};
  if (kernels_.empty() || kernels_[latest_kernel_].entry != wave.entry) {
    const std::size_t* const known = by_entry_.find(wave.entry);
    latest_kernel_ = known != nullptr ? *known : kernels_.size();
    if (known == nullptr) {
      TRY(kernels_.push(KernelStudy(kernels_.memory(), wave.entry)));
      TRY(by_entry_.insert(wave.entry, latest_kernel_));
    }
  }
  KernelStudy& kernel = kernels_[latest_kernel_];
  const std::size_t index = TRY(follower_of(wave));
  Follower& follower = followers_[index];
  TRY(kernel.add(wave, follower, header_.generation));
  if (wave.goes_on) return unfinished_.insert(wave.number, index);
  unfinished_.erase(wave.number);
  TRY(idle_.push(index));

  WorkgroupWave attendant = std::move(follower.barriers.attendant);
  // A wave that may lack some of its barriers counts as one that was not traced.
  if (!kernel.has_barriers || !wave.is_complete() || !follower.has_all_pcs) return {};
  attendant.kernel = latest_kernel_;
  return workgroups_.hold(wave, std::move(attendant));
}

Result<> Study::finish() {
  for (KernelStudy& kernel : kernels_.span()) kernel.finish();
  return runs_.finish();
}

}  // namespace wavescan
