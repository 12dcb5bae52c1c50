#include "tests/support/studied.hpp"

#include <memory>

#include "core/profile/study.hpp"
#include "core/stitch/decoder.hpp"
#include "tests/support/must.hpp"

namespace wavescan::support {
namespace {

struct Student final : DecodeListener {
  Student(Memory& memory, InstructionSource* source)
      : study(memory),
        decoder(memory, {}, {.dispatches = true, .occupancy = true, .instructions = true}, *this, source) {}

  Result<> on_header(const Header& header) override {
    study.begin(header);
    return {};
  }
  Result<> on_dispatch(const Dispatch& dispatch) override { return study.add(dispatch); }
  Result<> on_occupancy(gsl::span<const Occupancy> records) override { return study.add(records); }
  Result<> on_wave(const Wave& wave) override { return study.add(wave); }

  Study study;
  Decoder decoder;
};

void check_executions(const KernelStudy& kernel, const std::map<ProfileKey, Totals>& profile) {
  for (std::size_t site = 1; site < kernel.graph.sites().size(); ++site) {
    const Pc pc = kernel.graph.sites()[site].pc;
    Totals totals;
    for (auto row = profile.lower_bound({kernel.entry, pc});
         row != profile.end() && row->first.entry == kernel.entry && row->first.pc == pc; ++row) {
      totals += row->second;
    }
    const SpreadSummary spread = kernel.executions[site].summary();
    ensure(spread.count == totals.hits && (spread.sum == totals.cycles || spread.sum == UINT64_MAX));
    ensure(spread.least <= spread.median && spread.median <= spread.most);
  }
}

Result<std::size_t> check_loops(Memory& memory, const KernelStudy& kernel) {
  KernelStudy twice(memory, {});
  for (int turn = 0; turn < 2; ++turn) TRY(twice.merge(kernel, [](Pc pc) { return Result<Pc>(pc); }));
  const LoopNest nest = TRY(find_loops(kernel.graph));
  const LoopNest doubled = TRY(find_loops(twice.graph));
  ensure(nest.loops.size() == doubled.loops.size());
  for (std::size_t index = 0; index < nest.loops.size(); ++index) {
    const Loop& loop = nest.loops[index];
    ensure(loop.latch != FlowGraph::outside && nest.innermost[loop.head] == index && loop.period.count < loop.trips);
    ensure(doubled.loops[index].trips == 2 * loop.trips && doubled.loops[index].period.median == loop.period.median);
    TRY(cycles_from(kernel.graph, loop.head));
  }
  return nest.loops.size();
}

}  // namespace

Result<std::size_t> check_study(Memory& memory, Bytes trace, InstructionSource* source,
                                const std::map<ProfileKey, Totals>& profile) {
  const auto student = std::make_unique<Student>(memory, source);
  TRY(student->decoder.feed(trace, true));
  Study& study = student->study;
  TRY(study.finish());
  for (const EngineRun& run : study.runs()) {
    ensure(run.cus != 0 && run.tail <= run.duration && run.busy / run.cus <= run.duration);
    const std::optional<Room> room = room_for(run.footprint, study.header(), std::nullopt);
    ensure(!room || room->workgroups() <= 64);
  }
  std::size_t loops = 0;
  for (const KernelStudy& kernel : study.kernels()) {
    if (!kernel.has_wrong_code) check_executions(kernel, profile);
    loops += TRY(check_loops(memory, kernel));
  }
  return loops;
}

}  // namespace wavescan::support
