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

void check_waits(const KernelStudy& kernel, const KernelStudy& twice) {
  ensure(kernel.waits.blames().size() == twice.waits.blames().size());
  for (std::size_t index = 0; index < kernel.waits.blames().size(); ++index) {
    const Blame& blame = kernel.waits.blames()[index];
    const Blame& doubled = twice.waits.blames()[index];
    const SpreadSummary retired = blame.retired.summary();
    ensure(retired.least != 0 && retired.count <= kernel.executions[blame.key.wait].summary().count);
    ensure(std::max({blame.guessed, blame.shared, blame.age.summary().count}) <= retired.count);
    ensure(doubled.cycles == wrapping_add(blame.cycles, blame.cycles) && doubled.guessed == 2 * blame.guessed &&
           doubled.shared == 2 * blame.shared && doubled.lead.summary().count == 2 * retired.count);
  }
}

void check_meetings(const MeetingTable& once, const MeetingTable& twice) {
  ensure(once.places().size() == twice.places().size());
  std::uint64_t whole_meetings = 0;
  for (std::size_t index = 0; index < once.places().size(); ++index) {
    const MeetingPlace& place = once.places()[index];
    const MeetingPlace& doubled = twice.places()[index];
    ensure(place.whole_meetings <= place.meetings && place.waves_seen <= place.waves);
    ensure(doubled.meetings == 2 * place.meetings && doubled.whole_meetings == 2 * place.whole_meetings &&
           doubled.early == saturating_add(place.early, place.early) && doubled.waves_seen == place.waves_seen);
    whole_meetings += doubled.whole_meetings;
  }
  // One wave is the last at each.
  std::uint64_t last_waves = 0;
  must(twice.last_waves().for_each([&](const LastWaveFact& fact, std::uint64_t times) -> Result<> {
    if (fact.about == LastWaveFact::About::rank) last_waves += times;
    return {};
  }));
  ensure(last_waves == whole_meetings);
}

Result<std::size_t> check_loops(const KernelStudy& kernel, const KernelStudy& twice) {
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
    KernelStudy twice(memory, {});
    for (int turn = 0; turn < 2; ++turn) TRY(twice.merge(kernel, [](Pc pc) { return Result<Pc>(pc); }));
    check_waits(kernel, twice);
    check_meetings(kernel.meetings, twice.meetings);
    loops += TRY(check_loops(kernel, twice));
  }
  return loops;
}

}  // namespace wavescan::support
