#include "core/profile/study.hpp"

namespace wavescan {
namespace {

/// Follows one wave from barrier to barrier.
class BarrierLog {
 public:
  explicit BarrierLog(Memory& memory) : attendant(memory) {}

  void pass(SiteIndex site, std::uint64_t cycles) {
    if (cycles <= longest_cycles_) return;
    longest_cycles_ = cycles;
    longest_ = site;
  }

  Result<> arrive(SiteIndex site, const Instruction& instruction) {
    TRY(attendant.arrivals.push({instruction.time, site, std::exchange(longest_, 0)}));
    stay(instruction);
    return {};
  }

  /// Until the end of the instruction.
  void stay(const Instruction& instruction) {
    longest_cycles_ = longest_ = 0;
    if (attendant.arrivals.empty()) return;
    Arrival& arrival = attendant.arrivals.back();
    arrival.cycles = saturating_add(arrival.cycles, saturating_cast<std::uint32_t>(instruction.duration));
    arrival.stay = saturating_cast<std::uint32_t>(instruction.finish() - arrival.time);
  }

  Attendant attendant;

 private:
  SiteIndex longest_ = 0;
  std::uint64_t longest_cycles_ = 0;
};

}  // namespace

Result<> KernelStudy::cover_sites() {
  while (executions.size() < graph.sites().size()) TRY(executions.push(Spread(executions.memory())));
  return {};
}

Result<Attendant> KernelStudy::add(const Wave& wave, Generation generation) {
  has_wrong_code = has_wrong_code || wave.has_wrong_code();
  TRY(graph.begin_wave(wave));
  waits.forget_pending();
  BarrierLog barriers(executions.memory());
  std::uint64_t reached = wave.begin_time.value;
  std::uint64_t matrix_cycles = 0;
  for (std::size_t index = 0; index < wave.instructions.size(); ++index) {
    const Instruction& instruction = wave.instructions[index];
    const std::uint64_t end =
        std::max(reached, saturating_add(instruction.time.value, cycles_or_zero(instruction.duration)));
    const std::uint64_t cycles = end - std::exchange(reached, end);
    if (!instruction.has_pc()) [[unlikely]] {
      // After a trap the wave goes on where it was.
      if (instruction.category() != Category::context) {
        TRY(graph.leave(wave.simd));
        waits.forget_pending();
      }
      continue;
    }
    const SiteIndex site = TRY(graph.step(wave, index, cycles, {end}));
    if (site >= executions.size()) [[unlikely]] {
      TRY(cover_sites());
    }
    TRY(executions[site].add(cycles));
    const InstructionTraits& traits = graph.sites()[site].traits;
    matrix_cycles += traits.matrix_cycles;
    barriers.pass(site, cycles);
    if (!traits.raises.empty()) TRY(waits.issue(site, traits, instruction, generation));
    switch (traits.operation) {
      case Operation::wait: TRY(waits.wait(site, traits, instruction)); break;
      case Operation::barrier:
      case Operation::barrier_signal: TRY(barriers.arrive(site, instruction)); break;
      case Operation::barrier_wait: barriers.stay(instruction); break;
      default: break;
    }
  }
  TRY(graph.leave(wave.simd));
  if (wave.instructions_without_pc == 0) {
    matrix.busy += matrix_cycles;
    TRY(residence_.add({wave.simd, wave.begin_time.value, wave.end_time.value}));
  }
  has_barriers = has_barriers || !barriers.attendant.arrivals.empty();
  return std::move(barriers.attendant);
}

void KernelStudy::finish() {
  matrix.available = residence_.cycles();
  waits.rest();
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
  const auto meet = [&](gsl::span<const Attendant> waves, std::uint32_t size) -> Result<bool> {
    const std::size_t index = waves[0].kernel;
    if (std::ranges::any_of(waves, [&](const Attendant& wave) { return wave.kernel != index; })) return false;
    return kernels_[index].meetings.add_workgroup(waves, size, kernels_[index].graph);
  };
  const unsigned traced_cu = header_.target_cu();
  for (const Occupancy& record : records) {
    const std::uint32_t size = TRY(runs_.add(record));
    TRY(workgroups_.add(record, size, record.cu == traced_cu, meet));
  }
  return {};
}

Result<> Study::add(const Wave& wave) {
  if (wave.instructions.empty()) return {};
  if (kernels_.empty() || kernels_[latest_kernel_].entry != wave.entry) {
    const std::size_t* const known = by_entry_.find(wave.entry);
    latest_kernel_ = known != nullptr ? *known : kernels_.size();
    if (known == nullptr) {
      TRY(kernels_.push(KernelStudy(kernels_.memory(), wave.entry)));
      TRY(by_entry_.insert(wave.entry, latest_kernel_));
    }
  }
  KernelStudy& kernel = kernels_[latest_kernel_];
  Attendant attendant = TRY(kernel.add(wave, header_.generation));
  // A wave that may lack some of its barriers counts as one that was not traced.
  if (!kernel.has_barriers || !wave.is_complete() || wave.instructions_without_pc != 0) return {};
  attendant.kernel = latest_kernel_;
  return workgroups_.hold(wave, std::move(attendant));
}

Result<> Study::finish() {
  for (KernelStudy& kernel : kernels_.span()) kernel.finish();
  return runs_.finish();
}

}  // namespace wavescan
