// Every figure of a kernel's study, for one synthetic stream and for several that are merged.
#include <doctest/doctest.h>

#include <set>

#include "tests/profile/rig.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// The rows that start with `subject`, in sorted order. A spread gives its count and its sum. Line 0 lies at `base`.
std::string figures_of(const KernelStudy& kernel, std::string_view subject = "", std::uint64_t base = 0) {
  const FlowGraph& graph = kernel.graph;
  const auto line = [&](SiteIndex site) { return (graph.sites()[site].pc.address - base) / 4; };
  const auto line_at = [&](NodeIndex node) { return line(graph.nodes()[node].site); };
  std::set<std::string> rows;
  const auto add = [&](std::string row, std::initializer_list<std::uint64_t> numbers,
                       std::initializer_list<SpreadSummary> spreads) {
    row += in_a_row(numbers);
    for (const SpreadSummary& spread : spreads) row.append(",").append(in_a_row({spread.count, spread.sum}));
    if (row.starts_with(subject)) rows.insert(row);
  };
  add("kernel", {kernel.matrix.busy, kernel.matrix.available, kernel.has_barriers, kernel.has_wrong_code}, {});
  for (SiteIndex site = 1; site < graph.sites().size(); ++site)
    add("line", {line(site)}, {kernel.executions[site].summary()});
  const LoopNest nest = must(find_loops(graph));
  for (const Loop& loop : nest.loops.span()) {
    add("loop",
        {line_at(loop.head), line_at(loop.latch), loop.parent == no_loop ? 0 : line_at(nest.loops[loop.parent].head),
         loop.depth, loop.instructions, loop.trips, loop.cycles, loop.own_cycles, loop.matrix.busy,
         loop.matrix.available},
        {loop.period});
  }
  for (const Blame& blame : kernel.waits.blames()) {
    add(std::string("wait ").append(name(blame.key.counter)),
        {line(blame.key.wait), line(blame.key.blamed), blame.cycles, blame.guessed, blame.shared},
        {blame.retired.summary(), blame.lead.summary(), blame.age.summary()});
  }
  for (const MeetingPlace& place : kernel.meetings.places()) {
    add("meeting",
        {line(place.sites[0]), line(place.sites[1]), place.meetings, place.cycles, place.waves, place.waves_seen,
         place.whole_meetings, place.early},
        {place.skew.summary()});
  }
  must(kernel.meetings.last_waves().for_each([&](const LastWaveFact& fact, std::uint64_t times) -> Result<> {
    add(std::array{"meeting at", "meeting rank", "meeting held"}[std::to_underlying(fact.about)],
        {line(kernel.meetings.places()[fact.place].sites[1]),
         fact.about == LastWaveFact::About::rank ? fact.value : line(fact.value), times},
        {});
    return {};
  }));
  std::string text;
  for (const std::string& row : rows) text.append(row).append("; ");
  return text;
}

/// It has one workgroup.
struct StudiedStream {
  std::uint8_t waves;
  std::vector<std::vector<Turn>> traced;
  std::string_view subject, figures;

  void run(Rig& rig, std::uint64_t begin) const {
    rig.launch(begin, waves);
    for (std::uint8_t simd = 0; simd < waves; ++simd) {
      rig.start(begin, simd);
      if (simd < traced.size()) rig.run(traced[simd], begin, simd);
    }
    for (std::uint8_t simd = 0; simd < waves; ++simd) rig.end(begin + 500, simd);
  }
};

}  // namespace

TEST_CASE("each stream has its loops, blame and meetings, and merged they equal one stream that ran all in turn") {
  std::vector<std::string_view> code(17, no_work);
  code[4 - 1] = code[6 - 1] = code[9 - 1] = matrix_of_16_cycles;
  code[10 - 1] = scalar_load;
  code[11 - 1] = vector_load;
  code[12 - 1] = "s_waitcnt vmcnt(0) lgkmcnt(0)";
  code[13 - 1] = code[14 - 1] = "s_barrier";
  code[15 - 1] = "s_swappc_b64 s[30:31], s[4:5]";
  code[17 - 1] = "s_setpc_b64 s[30:31]";
  const Turn trap{0, 20, 0, Category::context};
  const Turn skipped_load{11, 4, 0, Category::immediate};
  const std::vector<StudiedStream> streams{
      {1,
       {{{10}, {10}, {11, 10, 6}, trap, {12, 5}, {11}, {12}, skipped_load, {12, 50}}},
       "wait",
       "wait lgkmcnt 12 10 5 1 1, 1 2, 1 34, 1 39; wait vmcnt 12 11 9 0 1, 2 2, 2 28, 1 29; "},
      {1,
       {{{1}, {2}, {3}, {4}, {4}, {5}, {3}, {4}, {3}, {4}, {3}, {4}, {5}, {6}, {6}, {7}, {2}, {8}, {9}, {9}}},
       "loop",
       "loop 2 7 0 0 6 2 64 12 112 64, 1 60; loop 3 5 2 1 3 4 44 24 64 32, 3 32; loop 4 4 3 2 1 5 20 20 16 4, 1 4; "
       "loop 6 6 2 1 1 2 8 8 16 4, 1 4; loop 9 9 0 0 1 2 8 8 32 8, 1 4; "},
      {1, {{{15}, {17}, {16}, {15}, {17}}}, "loop", "loop 15 16 0 0 3 2 20 20 0 0, 1 12; "},
      // Waves meet by the count of their barriers, whatever the addresses. All come to the second at once.
      {3,
       {{{20, 10}, {13, 24}, {21, 6}, {13, 2}},
        {{22, 30}, {14}, {21, 6}, {14, 2}},
        {{20, 25}, {13, 9}, {23, 6}, {13, 1}}},
       "meeting",
       "meeting 13 14 2 42 3 3 2 25, 2 20; meeting at 14 13 1; meeting at 14 14 1; meeting held 14 22 1; "
       "meeting held 14 23 1; meeting rank 14 1 1; meeting rank 14 2 1; "},
      {4, {{{20, 7}, {14}}, {{13, 11}}}, "meeting", "meeting 13 14 1 15 4 2 0 0, 1 7; "},
      {2, {{{13}, {24}, {14}}, {{13}, {25}, {13}}}, "kernel", "kernel 0 24 1 0; "},
      {2, {{{9}, {0}, {9}}, {{1}, {2}, {3}, {4}}}, "kernel", "kernel 16 16 0 0; "},
  };
  const auto moved = [](Pc pc) { return Result<Pc>(Pc{pc.address + 400}); };
  Rig one(code);
  KernelStudy merged(one.memory, {});
  for (std::size_t turn = 0; turn < 2 * streams.size(); ++turn) {
    const StudiedStream& stream = streams[turn % streams.size()];
    Rig alone(code);
    stream.run(alone, 0);
    stream.run(one, 1000 * turn);
    const KernelStudy& kernel = alone.kernel();
    CHECK(figures_of(kernel, stream.subject) == stream.figures);
    must(merged.merge(kernel, moved));
  }
  CHECK(figures_of(merged, "", 400) == figures_of(one.kernel()));

  for (const bool is_wrong : {true, false}) {
    KernelStudy other(one.memory, {});
    other.has_wrong_code = is_wrong;
    must(merged.merge(other, moved));
    CHECK(merged.has_wrong_code);
  }
}
