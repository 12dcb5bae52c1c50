#include "host/analysis/explanation.hpp"

#include "host/capture/ranking.hpp"

namespace wavescan::host {
namespace {

using LinesBySite = std::vector<CodeLine*>;

/// Streams are merged in no fixed order, so equal costs go by address.
template <class Item, class Cost, class Place>
void sort_by_cost(std::vector<Item>& items, const Cost& cost_of, const Place& place_of) {
  std::ranges::sort(items, [&](const Item& a, const Item& b) {
    return std::pair(cost_of(b), place_of(a)) < std::pair(cost_of(a), place_of(b));
  });
}

void report_loops(const FlowGraph& graph, const LinesBySite& lines, Explanation& explanation) {
  const LoopNest nest = check(find_loops(graph), explanation.folder->name());
  if (nest.loops.empty()) return;
  const auto line_of = [&](NodeIndex node) { return lines[graph.nodes()[node].site]; };
  std::vector<LoopReport>& loops = explanation.loops;
  for (const Loop& loop : nest.loops.span()) {
    loops.push_back({loop, line_of(loop.head), line_of(loop.latch),
                     loop.parent != no_loop ? line_of(nest.loops[loop.parent].head) : nullptr});
  }
  std::uint64_t all_cycles = 0;
  for (NodeIndex node = 1; node < graph.nodes().size(); ++node) {
    const std::uint64_t cycles = graph.nodes()[node].cycles;
    all_cycles = wrapping_add(all_cycles, cycles);
    for (std::uint32_t index = nest.innermost[node]; index != no_loop; index = loops[index].parent) {
      std::uint64_t& sum = loops[index].cycles_by_kind[std::to_underlying(line_of(node)->kind)];
      sum = wrapping_add(sum, cycles);
    }
  }
  sort_by_cost(loops, std::mem_fn(&Loop::own_cycles), [](const LoopReport& loop) { return loop.head_line->pc; });
  std::map<NodeIndex, std::uint32_t> position_by_head;
  for (std::uint32_t index = 0; index < loops.size(); ++index) position_by_head[loops[index].head] = index;
  for (LoopReport& loop : loops) {
    if (loop.parent != no_loop) loop.parent = position_by_head.at(nest.loops[loop.parent].head);
  }

  const LoopReport* outermost = loops.data();
  while (const LoopReport* const around = explanation.loop_around(*outermost)) outermost = around;
  const std::uint64_t from_loop = check(cycles_from(graph, outermost->head), explanation.folder->name());
  explanation.cycles_before_loop = wrapping_subtract(all_cycles, from_loop);
  explanation.cycles_after_loop = wrapping_subtract(from_loop, outermost->cycles);
}

std::vector<WaitReport> report_waits(const BlameTable& table, const LinesBySite& lines) {
  std::map<SiteIndex, std::vector<BlameReport>> by_wait;
  for (const Blame& blame : table.blames()) {
    by_wait[blame.key.wait].push_back({lines[blame.key.blamed], blame.key.counter, blame.cycles, blame.guessed,
                                       blame.shared, blame.retired.summary(), blame.lead.summary(),
                                       blame.age.summary()});
  }
  std::vector<WaitReport> waits;
  for (auto& [site, blames] : by_wait) {
    // Of two counters that a wait retires from at once, vector memory comes first: it is the slower.
    sort_by_cost(blames, std::mem_fn(&BlameReport::cycles),
                 [](const BlameReport& blame) { return std::pair(blame.counter, blame.line->pc); });
    waits.push_back({lines[site], std::move(blames)});
  }
  sort_by_cost(
      waits, [](const WaitReport& wait) { return wait.line->totals.cycles; },
      [](const WaitReport& wait) { return wait.line->pc; });
  return waits;
}

std::vector<BarrierReport> report_barriers(const MeetingTable& table, const LinesBySite& lines) {
  std::vector<BarrierReport> barriers;
  for (const MeetingPlace& place : table.places()) {
    const auto [low, high] = place.sites;
    barriers.push_back({lines[low], high != low ? lines[high] : nullptr, place.meetings, place.cycles, place.waves,
                        place.waves_seen, place.skew.summary(), place.whole_meetings, place.early});
  }
  const auto consider = [&](const LastWaveFact& fact, std::uint64_t times) -> Result<> {
    BarrierReport& barrier = barriers[fact.place];
    if (fact.about == LastWaveFact::About::rank) {
      if (times > barrier.last_wave.times) barrier.last_wave = {fact.value, times};
      return {};
    }
    auto& usual = fact.about == LastWaveFact::About::site ? barrier.last_at : barrier.last_held_by;
    const CodeLine* const line = lines[fact.value];
    if (times > usual.times || (times == usual.times && line->pc < usual.value->pc)) usual = {line, times};
    return {};
  };
  check(table.last_waves().for_each(consider), "");
  sort_by_cost(barriers, std::mem_fn(&BarrierReport::cycles), [](const BarrierReport& barrier) {
    return std::pair(barrier.line->pc, barrier.other_line != nullptr ? barrier.other_line->pc : Pc{});
  });
  return barriers;
}

}  // namespace

std::string CodeLine::text() const { return folder->instruction_at(capture, own_pc).value_or(ShownInstruction{}).text; }

SourceLine CodeLine::source() const { return innermost(folder->source_at(capture, own_pc)); }

const LoopReport* Explanation::loop_around(const LoopReport& loop) const {
  return loop.parent != no_loop ? &loops[loop.parent] : nullptr;
}

std::optional<double> Explanation::matrix_use(const LoopReport* in_loop) const {
  if (!matrix) return std::nullopt;
  if (in_loop == nullptr) return CycleSum{matrix->busy, matrix->available}.mean();
  if (in_loop->cycles_by_kind[std::to_underlying(TimeKind::matrix)] == 0 && in_loop->matrix.busy == 0) return 0.0;
  return CycleSum{in_loop->matrix.busy, in_loop->matrix.available}.mean();
}

std::vector<std::string> Explanation::remarks() const {
  std::vector<std::string> all;
  if (durations.count == 0) {
    all.emplace_back("no duration or tail: none of its dispatches lies whole in what was traced and selected");
  }
  if (!room && !engines.empty()) {
    all.emplace_back(engines[0].footprint.waves == 0
                         ? "no occupancy limit: the trace lacks the size of its workgroups"
                         : "no occupancy limit: the GPU is not named, or its registers and LDS are not known");
  }
  if (kernel->totals.hits == 0) {
    all.emplace_back("no loops, waits or barriers: no instruction of its waves was traced");
  } else if (lines.empty()) {
    all.emplace_back("no loops, waits, barriers or matrix use: they need the code that the waves ran");
  } else {
    if (loops.empty()) all.emplace_back("no loop: no traced wave ran any of its code twice");
    if (!matrix) {
      all.emplace_back(of(TimeKind::unknown).hits != 0
                           ? "no matrix use: no wave has a PC for each of its instructions"
                           : "no matrix use: the cycles of one of its matrix instructions are not known on this GPU");
    }
  }
  return all;
}

void report_on_code(const KernelStudy& study, std::map<Pc, CodeLine>& lines, Explanation& explanation) {
  if (lines.empty()) return;
  LinesBySite by_site{nullptr};
  bool knows_matrix_cycles = true;
  for (const FlowGraph::Site& site : study.graph.sites().span().subspan(1)) {
    CodeLine& line = lines.at(site.pc);
    line.operation = site.traits.operation;
    line.token = site.traits.token;
    line.executions = study.executions[by_site.size()].summary();
    by_site.push_back(&line);
    explanation.lines.push_back(&line);
    if (line.operation == Operation::matrix && site.traits.matrix_cycles == 0) knows_matrix_cycles = false;
  }
  sort_by_cost(explanation.lines, [](const CodeLine* line) { return line->totals.cycles; }, std::mem_fn(&CodeLine::pc));
  if (knows_matrix_cycles && study.matrix.available != 0) explanation.matrix = study.matrix;
  report_loops(study.graph, by_site, explanation);
  explanation.waits = report_waits(study.waits, by_site);
  explanation.barriers = report_barriers(study.meetings, by_site);
}

void report_on_dispatches(std::vector<EngineReport> runs, Explanation& explanation) {
  // The engines of a dispatch then follow each other, the longest first.
  std::ranges::sort(runs, {}, [](const EngineReport& run) {
    return std::tuple(run.trace->capture, run.number, ~run.duration, run.trace, run.dispatch);
  });
  for (const EngineReport& run : runs) {
    explanation.most_resident = std::max<std::uint32_t>(explanation.most_resident, run.most_resident);
    explanation.most_waves = std::max(explanation.most_waves, run.most_waves);
  }
  using Engines = gsl::span<const EngineReport>;
  std::vector<Engines> whole;
  Engines shown;
  for (Engines rest = runs; !rest.empty();) {
    const auto end = std::ranges::find_if(rest, [&](const EngineReport& run) {
      return run.trace->capture != rest[0].trace->capture || run.number != rest[0].number;
    });
    const Engines engines = rest.first(static_cast<std::size_t>(end - rest.begin()));
    rest = rest.subspan(engines.size());
    explanation.time = saturating_add(explanation.time, engines[0].duration);
    if (shown.empty() || engines[0].duration > shown[0].duration) shown = engines;
    if (std::ranges::all_of(engines, &EngineRun::is_whole)) whole.push_back(engines);
  }
  if (!whole.empty()) {
    sort_largest_first(whole, [](Engines engines) { return engines[0].duration; });
    shown = whole[whole.size() / 2];
    SpreadSummary& durations = explanation.durations;
    durations = {whole.size(), 0, whole.back()[0].duration, shown[0].duration, whole[0][0].duration};
    for (const Engines engines : whole) durations.sum = saturating_add(durations.sum, engines[0].duration);
  }
  explanation.engines.assign(shown.begin(), shown.end());
}

}  // namespace wavescan::host
