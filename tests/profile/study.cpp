// The analyses behind `explain`, on synthetic waves whose answers were worked out by hand.
#include "core/profile/study.hpp"

#include <doctest/doctest.h>

#include <sstream>

#include "core/code/listing.hpp"
#include "tests/profile/rig.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/profiled.hpp"
#include "tests/support/studied.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

std::string loops_of(const std::vector<std::vector<std::uint64_t>>& paths, std::vector<std::string_view> code = {}) {
  Rig rig(std::move(code));
  for (const auto& path : paths) rig.walk(path);
  return rig.loops();
}

/// Each line runs once, for 4 cycles; a wait takes 100.
std::string blames_of(const std::vector<std::string_view>& code, std::string_view chip = "gfx942") {
  Rig rig(code, chip);
  std::vector<Turn> turns;
  for (const std::string_view text : code) turns.push_back({turns.size() + 1, text.starts_with("s_wait") ? 100 : 4});
  rig.run(turns);
  return rig.blames();
}

/// A workgroup of two waves, whose barrier is line 2. The records of other waves come between and after their starts.
void run_workgroup(Rig& rig, const std::vector<Turn>& first, const std::vector<Turn>& second) {
  rig.launch(0, 2);
  rig.start(0, 0);
  rig.end(0, 3);
  rig.start(0, 1);
  rig.start(1, 0, 3);
  rig.end(2, 0, 3);
  rig.run(first, 0, 0);
  rig.run(second, 0, 1);
  rig.end(100, 0);
  rig.end(100, 1);
}

}  // namespace

TEST_CASE("a spread gives the lower median, and rounds only a large one") {
  TestMemory memory;
  Spread spread(memory);
  CHECK(spread.summary() == SpreadSummary{});
  for (const std::uint64_t value : {4095U, 3U, 200U, 100'001U}) must(spread.add(value));
  CHECK(spread.summary() == SpreadSummary{4, 104'299, 3, 200, 100'001});
  Spread more(memory);
  for (int turn = 0; turn < 3; ++turn) must(more.add(100'003));
  CHECK(more.summary().median == 100'003);
  must(spread.merge(more));
  CHECK(spread.summary() == SpreadSummary{7, 404'308, 3, 100'000, 100'003});
}

TEST_CASE("a spread of large numbers keeps its least when an empty one joins it") {
  TestMemory memory;
  Spread spread(memory);
  must(spread.add(200));
  must(spread.merge(Spread(memory)));
  CHECK(spread.summary() == SpreadSummary{1, 200, 200, 200, 200});
}

TEST_CASE("loops are the cycles that a wave goes round") {
  CHECK(loops_of({{1, 2, 3, 3, 4, 2, 3, 4, 5}}) == "2-4/3 x2 @16; 3-3/1 x3 @4; ");
  CHECK(loops_of({{1, 2, 8, 9, 3, 4}}) == "");
  CHECK(loops_of({{1, 2, 3, 8, 4, 2, 3, 4, 2, 5}}) == "2-8/4 x3 @12; ");
  CHECK(loops_of({{1, 3, 4, 2, 3, 4, 2, 3, 5}}) == "3-4/3 x3 @12; ");
  CHECK(loops_of({{1, 2, 3, 5}, {1, 3, 2, 5}}) == "");
  CHECK(loops_of({{1, 2, 3, 4, 5, 2, 6}, {1, 2, 4, 3, 5, 2, 6}}) == "2-5/4 x4 @16; ");
  CHECK(loops_of({{1, 2, 8, 9, 8, 4, 2, 5}}) == "2-8/4 x2 @20; 8-9/2 x2 @8; ");
  CHECK(loops_of({{1, 3, 2, 3, 4}, {1, 3, 2, 3, 4}, {1, 2, 3, 2, 4}}) == "3-3/2 x5 @8; ");
  CHECK(loops_of({{1, 2, 3, 2, 3, 4}, {1, 2, 3, 4}}) == "2-3/2 x3 @8; ");
  // An instruction without a PC breaks the chain.
  CHECK(loops_of({{1, 2, 0, 1, 2}}) == "");
}

TEST_CASE("a function belongs to the loop that calls it, and a long jump is no call") {
  const std::string_view call = "s_swappc_b64 s[30:31], s[4:5]";
  const std::string_view jump = "s_setpc_b64 s[30:31]";
  const std::vector<std::string_view> code{no_work, call, no_work, call, no_work, jump, no_work, no_work, jump};
  CHECK(loops_of({{1, 2, 8, 9, 3, 4, 8, 9, 5}}, code) == "");
  CHECK(loops_of({{1, 2, 8, 9, 3, 2, 8, 9, 3, 4, 8, 9, 5}}, code) == "2-3/4 x2 @16; ");
  CHECK(loops_of({{5, 6, 5, 6, 5, 7}}, code) == "5-6/2 x3 @8; ");
  // A call, a long jump and a branch back within the function; and a call of the next line, which never returns.
  CHECK(loops_of({{1, 2, 4, 8, 9, 5, 6, 3, 2, 7}}, code) == "2-3/7 x2 @28; ");
  CHECK(loops_of({{1, 2, 6, 8, 7, 9, 3, 2, 5}}, code) == "2-3/6 x2 @24; ");
  CHECK(loops_of({{1, 2, 3, 2, 3, 5}}, code) == "2-3/2 x2 @8; ");
}

TEST_CASE("of two places where waves enter a loop equally often, the lower is its head") {
  CHECK(loops_of({{1, 2, 3, 2, 3, 4}, {1, 3, 2, 3, 2, 4}}) == "2-3/2 x4 @8; ");
  CHECK(loops_of({{1, 3, 2, 3, 2, 4}, {1, 2, 3, 2, 3, 4}}) == "2-3/2 x4 @8; ");
}

TEST_CASE("calls nest 16 deep, and a deeper recursion is a loop") {
  const std::string_view call = "s_swappc_b64 s[30:31], s[4:5]";
  CHECK(loops_of({std::vector<std::uint64_t>(17, 1)}, {call}) == "");
  CHECK(loops_of({std::vector<std::uint64_t>(18, 1)}, {call}) == "1-1/1 x2 @4; ");
}

TEST_CASE("loops nest 16 deep, and a deeper one is part of the loop around it") {
  // Line 18 goes back to each line before it.
  std::vector<std::uint64_t> path;
  for (std::uint64_t head = 0; head < 18; ++head) {
    for (std::uint64_t line = std::max<std::uint64_t>(head, 1); line <= 18; ++line) path.push_back(line);
  }
  Rig rig;
  rig.walk(path);
  const LoopNest nest = must(find_loops(rig.kernel().graph));
  REQUIRE(nest.loops.size() == 16);
  CHECK(nest.loops[15].instructions == 3);
}

TEST_CASE("matrix work on a cycle whose head no wave comes back to belongs to no loop") {
  CHECK(loops_of({{2, 3, 2, 4}, {1, 3, 2, 4}, {1, 3, 2, 4}}, {no_work, matrix_of_16_cycles}) == "");
}

TEST_CASE("loops without matrix instructions have no matrix use") {
  Rig rig;
  rig.walk({1, 2, 2, 2, 3, 1, 2, 2, 3});
  const LoopNest nest = must(find_loops(rig.kernel().graph));
  REQUIRE(nest.loops.size() == 2);
  for (const Loop& loop : nest.loops.span()) CHECK(loop.matrix == MatrixUse{});
}

TEST_CASE("matrix periods are all kept until there are 4,096, and then those that begin before the middle one") {
  // Each wave has one period, and three begin at a time. The middle one of 4,096 is among those at cycle 68,200.
  for (const std::size_t waves : {2050U, 4096U}) {
    Rig rig({matrix_of_16_cycles});
    const std::vector<Turn> turns{{1}, {2}, {1}, {2}};
    for (std::size_t wave = 0; wave < waves; ++wave) rig.run(turns, wave / 3 * 100);
    rig.run(turns, 68'200);
    CHECK(rig.kernel().graph.matrix_runs().size() == (waves == 4096 ? 3 * 682 : waves + 1));
  }
}

TEST_CASE("matrix use counts the time in which a SIMD holds a wave once") {
  Rig rig({no_work, "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]"});
  const std::vector<Turn> turns{{1, 20}, {2}, {3, 36}, {2}, {3, 36}, {4, 100}};
  rig.run(turns, 0, 0);
  rig.run(turns, 50, 0);
  rig.run(turns, 0, 1);
  const KernelStudy& kernel = rig.kernel();
  CHECK(kernel.matrix == MatrixUse{6 * 16, 250 + 200});
  const LoopNest nest = must(find_loops(kernel.graph));
  CHECK(nest.loops[0].matrix == MatrixUse{6 * 16, 130 + 80});
  CHECK(must(cycles_from(kernel.graph, nest.loops[0].head)) == 3 * 180);
}

TEST_CASE("an inner loop's matrix use is over its periods, and a long trace gives the same share") {
  for (const std::uint64_t visits : {2U, 3000U}) {
    Rig rig({no_work, "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]"});
    std::vector<Turn> turns;
    for (std::uint64_t visit = 0; visit < visits; ++visit) {
      turns.insert(turns.end(), {{1, 100}, {2}, {3, 36}, {2}, {3, 36}, {2}, {3, 36}, {4, 100}});
    }
    rig.run(turns, 0);
    rig.run(turns, 20);
    const LoopNest nest = must(find_loops(rig.kernel().graph));
    REQUIRE(nest.loops.size() == 2);
    // In each visit both waves have two periods of 40 cycles, 20 apart.
    const MatrixUse use = nest.loops[1].matrix;
    if (visits == 2) CHECK(use == MatrixUse{2 * 4 * 16, 2 * 100});
    CHECK(static_cast<double>(use.busy) / static_cast<double>(use.available) == doctest::Approx(0.64).epsilon(0.001));
  }
}

TEST_CASE("a wait is for the newest instruction that it retires") {
  CHECK(blames_of({vector_load, vector_store, vector_load, "s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(1)",
                   "s_waitcnt vmcnt(0)"}) == "4<2 2 8 108; 6<3 1 204 304; ");
  CHECK(blames_of({vector_load, lds_read, "s_waitcnt vmcnt(0) lgkmcnt(0)"}) == "3<1 1 8 108; 3<2 1 4 104; ");
  // Scalar and flat accesses return out of order.
  CHECK(blames_of({lds_read, scalar_load, "s_waitcnt lgkmcnt(1)", "s_waitcnt lgkmcnt(0)"}) == "4<2? 2 104 204; ");
  CHECK(blames_of({vector_load, "flat_load_dword v1, v[2:3]", "s_waitcnt vmcnt(1)"}) == "");
  CHECK(blames_of({"global_load_b32 v1, v0, s[0:1]", "global_store_b32 v0, v1, s[0:1]", "s_waitcnt vmcnt(0)",
                   "s_waitcnt_vscnt null, 0x0"},
                  "gfx1100") == "3<1 1 8 108; 4<2 1 104 204; ");
}

TEST_CASE("a wait above 0 retires only from a counter whose accesses return in order") {
  const std::string_view flat_store = "flat_store_b32 v[2:3], v1";
  const std::string_view image = "image_sample v[0:3], v0, s[0:7], s[8:11] dmask:0xf";
  struct Case {
    std::string_view chip;
    std::vector<std::string_view> code;
    std::string_view blames;
  };
  for (const Case& each : {
           Case{"gfx1201", {flat_store, vector_store, "s_wait_storecnt 0x1"}, "3<1 1 8 108; "},
           Case{"gfx1201", {"flat_load_b32 v1, v[2:3]", lds_read, "s_wait_dscnt 0x1"}, "3<1 1 8 108; "},
           Case{"gfx1100", {flat_store, flat_store, "s_waitcnt lgkmcnt(1)"}, ""},
           Case{"gfx1030", {vector_load, image, "s_waitcnt vmcnt(1)"}, ""},
           Case{"gfx1030", {image, image, "s_waitcnt vmcnt(1)"}, "3<1 1 8 108; "},
           Case{"gfx90a", {vector_load, image, "s_waitcnt vmcnt(1)"}, "3<1 1 8 108; "},
           Case{"gfx942", {scalar_load, scalar_load, "s_waitcnt lgkmcnt(1)"}, ""},
           Case{"gfx942", {"s_dcache_inv", "s_dcache_inv", "s_waitcnt lgkmcnt(1)"}, ""},
           Case{"gfx942", {"s_sendmsg 1", lds_read, lds_read, "s_waitcnt lgkmcnt(1)"}, ""},
           Case{"gfx942",
                {scalar_load, "s_waitcnt lgkmcnt(0)", lds_read, lds_read, "s_waitcnt lgkmcnt(1)"},
                "2<1 1 4 104; 5<3 1 8 108; "},
       }) {
    CAPTURE(each.code[0]);
    CHECK(blames_of(each.code, each.chip) == each.blames);
  }
}

TEST_CASE("a wait that did not block gives no age, and a wave starts with empty counters") {
  Rig rig({vector_load, "s_waitcnt vmcnt(0)"});
  rig.run({{1}, {2, 4}, {1}});
  rig.run({{2, 50}});
  CHECK(rig.blames() == "2<1 1 4 0; ");
}

TEST_CASE("blame for a lone scalar load is no guess, and no blame reaches past an instruction without a PC") {
  CHECK(blames_of({scalar_load, "s_waitcnt lgkmcnt(0)"}) == "2<1 1 4 104; ");
  Rig rig({vector_load, "s_waitcnt vmcnt(0)"});
  rig.run({{1}, {0}, {2, 100}});
  CHECK(rig.blames() == "");
}

TEST_CASE("a wait can blame the 64th newest instruction, and no older one") {
  InstructionTraits access{.operation = Operation::load};
  access.raises.add(Counter::load);
  for (const unsigned limit : {63U, 64U}) {
    PendingOperations pending;
    for (std::uint64_t tag = 1; tag <= 70; ++tag) pending.issue(tag, {tag}, access, Generation::gfx12);
    InstructionTraits wait;
    wait.set_limit(Counter::load, static_cast<std::uint8_t>(limit));
    std::uint64_t blamed = 0;
    must(pending.wait(wait, [&](const Retirement& newest) -> Result<> {
      blamed = newest.tag;
      return {};
    }));
    CHECK(blamed == (limit == 63 ? 7 : 0));
  }
}

TEST_CASE("a split barrier costs its signal and its wait, and unseen waves leave the last one unnamed") {
  Rig rig({no_work, "s_barrier_signal -1", no_work, "s_barrier_wait 0xffff"}, "gfx1201");
  rig.launch(0, 4);
  rig.run({{1, 10}, {2, 1}, {3, 20}, {4, 9}}, 0, 0);
  rig.run({{1, 17}, {2, 1}, {3, 20}, {4, 2}}, 0, 1);
  for (std::uint8_t simd = 0; simd < 4; ++simd) rig.start(0, simd);
  for (std::uint8_t simd = 0; simd < 4; ++simd) rig.end(40, simd);
  const MeetingTable& table = rig.kernel().meetings;
  const MeetingPlace& place = table.places()[0];
  CHECK(std::array<std::uint64_t, 5>{place.waves_seen, place.waves, place.cycles, place.skew.summary().most,
                                     place.whole_meetings} == std::array<std::uint64_t, 5>{2, 4, 13, 7, 0});
  CHECK(table.last_waves().empty());
}

TEST_CASE("waves whose starts are not adjacent, or who did not wait for each other, do not meet") {
  for (const bool is_interrupted : {true, false}) {
    Rig rig({no_work, "s_barrier"});
    rig.launch(0, 2);
    rig.run({{2, is_interrupted ? 54 : 4}, {2}}, 0, 0);
    rig.run({{1, 50}, {2}, {2}}, 0, 1);
    rig.start(0, 0);
    if (is_interrupted) rig.start(0, 0, 3);
    rig.start(0, 1);
    rig.end(58, 0);
    rig.end(58, 1);
    CHECK(rig.kernel().meetings.places().empty());
    CHECK(rig.study.unmatched_waves() == 2);
  }
}

TEST_CASE("a meeting does without a wave that has ended or lacks PCs, and only a final barrier may be left early") {
  struct Case {
    std::vector<Turn> first, second;
    /// Meetings, whole ones, cycles, early cycles, skews and unmatched waves.
    std::array<std::uint64_t, 6> expected;
  };
  for (const Case& each : {
           Case{{{2, 10}, {1, 6}, {2, 4}}, {{1, 8}, {2, 2}}, {2, 2, 16, 8, 2, 0}},
           Case{{{2, 1}}, {{1, 50}, {2}}, {1, 1, 5, 50, 1, 0}},
           Case{{{2, 50}, {2, 8}}, {{1, 50}, {2}, {2}}, {2, 2, 66, 54, 2, 0}},
           Case{{{2, 49}, {2, 9}}, {{1, 50}, {2}, {2}}, {0, 0, 0, 0, 0, 2}},
           Case{{{2, 54}}, {{0, 50}, {2}}, {1, 0, 54, 0, 0, 0}},
       }) {
    Rig rig({no_work, "s_barrier"});
    run_workgroup(rig, each.first, each.second);
    std::array<std::uint64_t, 6> found{};
    for (const MeetingPlace& place : rig.kernel().meetings.places())
      found = {place.meetings, place.whole_meetings, place.cycles, place.early, place.skew.summary().count};
    found[5] = rig.study.unmatched_waves();
    CHECK(found == each.expected);
  }
}

TEST_CASE("a meeting belongs to the kernel of all its waves, and does without one that lost tokens") {
  for (const bool is_of_one_kernel : {true, false}) {
    Rig rig({"s_barrier"});
    rig.run({{1}}, 0, 3);  // It is in no workgroup.
    rig.launch(0, 2);
    rig.entry = {8};
    rig.run({{1}}, 0, 0);
    rig.entry = {is_of_one_kernel ? 8U : 4U};
    rig.loses_tokens = is_of_one_kernel;
    rig.run({{1}}, 0, 1);
    for (std::uint8_t simd = 0; simd < 2; ++simd) rig.start(0, simd);
    for (std::uint8_t simd = 0; simd < 2; ++simd) rig.end(4, simd);
    std::string found = in_a_row({rig.study.unmatched_waves(), rig.kernel().meetings.places().size()});
    for (const MeetingPlace& place : rig.study.kernels()[1].meetings.places()) found += in_a_row({place.waves_seen});
    CHECK(found == (is_of_one_kernel ? " 1 0 1" : " 3 0"));
  }
}

TEST_CASE("of instructions that took the last wave equally long, the first held it up") {
  Rig rig({no_work, "s_barrier"});
  run_workgroup(rig, {{2, 30}}, {{1, 10}, {3, 10}, {2, 10}});
  const auto fact = rig.kernel().meetings.last_waves().at_or_before({0, LastWaveFact::About::longest, 99});
  CHECK(rig.line_of(fact->key.value) == 1);
}

TEST_CASE("a barrier's wait without its signal is no arrival") {
  Rig rig({"s_barrier_wait 0xffff"}, "gfx1201");
  rig.run({{1, 9}});
  CHECK(!rig.kernel().has_barriers);
}

TEST_CASE("a workgroup can fill all 128 slots of a CU, and a larger one is not found") {
  for (const std::uint32_t size : {128U, 129U}) {
    TestMemory memory;
    Workgroups workgroups(memory);
    std::uint32_t received = 0;
    const auto receive = [&](gsl::span<const WorkgroupWave> /*waves*/, std::uint32_t waves) -> Result<bool> {
      received = waves;
      return true;
    };
    must(workgroups.hold({}, WorkgroupWave(memory)));
    for (const bool is_start : {true, false}) {
      for (std::uint32_t wave = 0; wave < size; ++wave) {
        const auto simd = static_cast<std::uint8_t>(wave / 32 % 4);
        const auto slot = static_cast<std::uint8_t>(wave % 32);
        must(workgroups.add({.simd = simd, .slot = slot, .start = is_start}, size, true, receive));
      }
    }
    CHECK(received == (size == 128 ? 128 : 0));
  }
}

TEST_CASE("pieces of waves that take turns give the loops, blame, matrix use and meetings of whole waves") {
  const auto studied = [](std::size_t visits, std::size_t length) {
    Rig rig({vector_load, "s_swappc_b64 s[30:31], s[4:5]", "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]",
             no_work, "s_waitcnt vmcnt(0)", "s_barrier", "s_swappc_b64 s[30:31], s[4:5]", no_work, no_work,
             "s_setpc_b64 s[30:31]"});
    std::array<std::vector<Turn>, 2> waves;
    for (std::size_t visit = 0; visit < visits; ++visit) {
      for (std::size_t wave = 0; wave < waves.size(); ++wave) {
        const auto wait = static_cast<std::int64_t>(100 + 50 * wave + visit % 7);
        waves[wave].insert(waves[wave].end(), {{1},
                                               {2},
                                               {9},
                                               {10},
                                               {3},
                                               {4, 20},
                                               {3},
                                               {4, 20},
                                               {3},
                                               {4, 20},
                                               {5, wait},
                                               {6, 200 - wait},
                                               {7},
                                               {9},
                                               {10},
                                               {8}});
      }
    }
    length = std::min(length, waves[0].size());
    rig.launch(0, 2);
    for (std::size_t first = 0; first < waves[0].size(); first += length) {
      for (std::uint8_t simd = 0; simd < 2; ++simd) rig.run_piece(waves[simd], 0, simd, first, length);
    }
    for (std::uint8_t simd = 0; simd < 2; ++simd) rig.start(0, simd);
    for (std::uint8_t simd = 0; simd < 2; ++simd) rig.end(304 * visits, simd);
    std::ostringstream text;
    text << rig.loops() << rig.blames();
    const KernelStudy& kernel = rig.study.kernels()[0];
    const LoopNest nest = must(find_loops(kernel.graph));
    text << kernel.matrix.busy << '/' << kernel.matrix.available;
    for (const Loop& loop : nest.loops.span()) text << ' ' << loop.matrix.busy << '/' << loop.matrix.available;
    for (const MeetingPlace& place : kernel.meetings.places())
      text << "; " << place.whole_meetings << ' ' << place.early;
    return text.str();
  };
  CHECK(studied(2, 32) == "1-8/12 x4 @304; 3-4/2 x12 @24; 5<1 1 88 189; 192/1216 192/1216 128/192; 2 100");
  for (std::size_t length = 1; length < 32; ++length) CHECK(studied(2, length) == studied(2, 32));
  // So many that only the earliest visits of the inner loop are kept.
  CHECK(studied(2500, 999) == studied(2500, 40000));
}

TEST_CASE("a wave whose dispatch is not in the trace gives no run, and one without instructions no kernel") {
  TestMemory memory;
  Study study(memory);
  must(study.add(std::array{Occupancy{.entry = {4}, .time = {10}, .start = true}, Occupancy{.time = {20}}}));
  must(study.add(Wave{.has_start = true, .has_end = true, .begin_time = {10}, .end_time = {20}, .entry = {4}}));
  must(study.finish());
  CHECK(study.runs().empty());
  CHECK(study.kernels().empty());
}

TEST_CASE("the scarcest resource limits occupancy, in its own blocks") {
  const auto limit = [](std::string_view chip, Footprint footprint) -> std::string {
    footprint.is_known = true;
    const GpuTarget target = find_chip(chip)->target;
    const std::optional<Room> room = room_for(footprint, {target.generation()}, target);
    if (!room) return "unknown";
    return std::string(name(room->limit)) + ' ' + std::to_string(room->workgroups()) + ' ' +
           std::to_string(room->for_one_more[std::to_underlying(room->limit)].value_or(0));
  };
  CHECK(limit("gfx942", {.waves = 4, .vgprs = 64}) == "slots 8 0");
  CHECK(limit("gfx942", {.waves = 4, .vgprs = 136}) == "vgprs 3 128");
  CHECK(limit("gfx942", {.waves = 4, .vgprs = 8, .sgprs = 112}) == "sgprs 7 96");
  CHECK(limit("gfx942", {.waves = 4, .lds_bytes = 33'280, .vgprs = 264}) == "lds 1 32768");
  CHECK(limit("gfx950", {.waves = 4, .lds_bytes = 33'280, .vgprs = 8}) == "lds 4 32000");
  CHECK(limit("gfx1100", {.waves = 1, .vgprs = 104, .is_wave32 = true}) == "vgprs 48 96");
  CHECK(limit("gfx1102", {.waves = 1, .vgprs = 104, .is_wave32 = true}) == "vgprs 36 96");
  CHECK(limit("gfx1201", {.waves = 2, .lds_bytes = 16'896, .vgprs = 8, .unit_simds = 2}) == "lds 3 16384");
  CHECK(limit("gfx1250", {.waves = 2, .vgprs = 16, .named_barriers = 16, .is_wave32 = true}) == "barriers 4 12");
  CHECK(limit("gfx908", {.waves = 4, .vgprs = 8}) == "unknown");
}

TEST_CASE("each chip has its own slots, LDS and VGPRs, in its own blocks") {
  // For each of the three: how many of the least workgroups fit, and how much there is.
  for (const auto& [chip, expected] :
       {std::pair<std::string_view, std::string_view>{"gfx90a", " 32 8 128 65536 256 512"},
        {"gfx950", " 32 8 128 163840 256 512"},
        {"gfx1010", ""},
        {"gfx1030", " 64 16 128 131072 256 1024"},
        {"gfx1201", " 64 16 128 131072 256 1536"},
        {"gfx1250", " 64 16 160 327680 256 1024"}}) {
    const GpuTarget target = find_chip(chip)->target;
    const auto room = [&](std::uint32_t lds_bytes) {
      return room_for({1, lds_bytes, 1, 0, 0, 4, target.generation() != Generation::gfx9, true}, {target.generation()},
                      target);
    };
    std::string found;
    for (std::size_t limit = 0; limit < 3 && room(1); ++limit)
      found += in_a_row({room(1)->fit[limit].value(), room(400'000)->for_one_more[limit].value()});
    CHECK(found == expected);
  }
}

TEST_CASE("a CU's capacity goes by the chip, and is unknown if the header leaves that open") {
  const auto workgroups = [](const Header& header, std::optional<GpuTarget> target, const Footprint& footprint) {
    return room_for(footprint, header, target).value_or(Room{}).workgroups();
  };
  // A SIMD has 1,536 VGPRs in blocks of 24, or 1,024 in blocks of 16.
  const Footprint registers{.waves = 1, .vgprs = 104, .is_wave32 = true, .is_known = true};
  for (const std::string_view chip : {"gfx1101", "gfx1151"})
    CHECK(workgroups({Generation::gfx11}, find_chip(chip)->target, registers) == 48);
  for (const std::string_view chip : {"gfx1103", "gfx1150", "gfx1152"})
    CHECK(workgroups({Generation::gfx11}, find_chip(chip)->target, registers) == 36);
  const auto by_header = [&](std::uint64_t chip) {
    return workgroups({Generation::gfx9, chip << 13U | 0x11U}, std::nullopt,
                      {.waves = 4, .lds_bytes = 33'280, .is_known = true});
  };
  CHECK(std::array{by_header(4), by_header(5), by_header(6)} == std::array<std::uint32_t, 3>{0, 1, 4});
}

TEST_CASE("a dispatch says what a workgroup takes, whether it runs in CU mode, and its named barriers") {
  constexpr std::uint32_t wgp_mode = 1U << 29U;
  constexpr std::uint32_t barrier_blocks = 7U << 14U;
  CHECK(Footprint::of({.rsrc = {wgp_mode, 0, 0}}, Generation::gfx11).unit_simds == 4);
  CHECK(Footprint::of({.rsrc = {~wgp_mode, 0, 0}}, Generation::gfx11).unit_simds == 2);
  CHECK(Footprint::of({.rsrc = {0, 0, ~barrier_blocks}}, Generation::gfx1250).named_barriers == 0);
  for (const auto& [generation, expected] : {std::pair{Generation::gfx9, Footprint{2, 512, 24, 48, 0, 4, false, true}},
                                             {Generation::gfx12, {4, 512, 24, 0, 0, 2, true, true}},
                                             {Generation::gfx1250, {4, 512, 24, 0, 28, 4, true, true}}}) {
    Dispatch dispatch{.workgroup = {5, 7, 3}, .vgprs = 24, .sgprs = 48, .lds_bytes = 512, .rsrc = {0, 0, 7U << 14U}};
    dispatch.wave_size = expected.is_wave32 ? 32U : 64U;
    CHECK(Footprint::of(dispatch, generation) == expected);
  }
  for (const Dispatch& unsure : {Dispatch{.workgroup = {1, 1, 1}, .vgprs_are_known = false},
                                 Dispatch{.workgroup = {1, 1, 1}, .lds_is_known = false}, Dispatch{}})
    CHECK(!room_for(Footprint::of(unsure, Generation::gfx12), {Generation::gfx12}, std::nullopt));
}

TEST_CASE("the study of a synthetic trace agrees with its profile, or runs out of memory cleanly") {
  for (const Generation generation : all_generations) {
    const KernelRun run = run_kernel(generation, 5);
    TestMemory memory;
    Listing listing = listing_of(memory, run.listing);
    const Profiled profiled = profile_of(memory, run.trace, &listing, false);
    CHECK(must(check_study(memory, run.trace, &listing, profiled.rows)) == 1);
    for (std::size_t budget = 1000; budget < 2 * memory.peak(); budget += budget / 4) {
      TestMemory tight(budget);
      const Result<std::size_t> loops = check_study(tight, run.trace, &listing, profiled.rows);
      CHECK((loops ? *loops == 1 : loops.error().cause == Cause::budget_exceeded));
    }
  }
}

TEST_CASE("two accesses on one counter return in order only if they are of one sort") {
  using Op = Operation;
  struct Case {
    Generation generation;
    Op first, second;
    Counter counter;
    bool is_ordered;
  };
  for (const Case& each : {Case{Generation::gfx9, Op::store, Op::load, Counter::vm, true},
                           Case{Generation::gfx9, Op::gds, Op::gds, Counter::lgkm, true},
                           Case{Generation::gfx9, Op::lds, Op::gds, Counter::lgkm, false},
                           Case{Generation::gfx9, Op::message, Op::message, Counter::lgkm, true},
                           Case{Generation::gfx9, Op::gds, Op::message, Counter::lgkm, false},
                           Case{Generation::gfx11, Op::load, Op::bvh, Counter::vm, false},
                           Case{Generation::gfx11, Op::bvh, Op::sample, Counter::vm, true},
                           Case{Generation::gfx11, Op::export_data, Op::parameter_load, Counter::exp, false},
                           Case{Generation::gfx12, Op::bvh, Op::bvh, Counter::bvh, true},
                           Case{Generation::gfx1250, Op::async_load, Op::async_load, Counter::async, true},
                           Case{Generation::gfx1250, Op::async_load, Op::async_store, Counter::async, false}}) {
    PendingOperations pending;
    pending.issue(7, {70}, InstructionTraits::of(TokenClass::vmem, each.first, each.generation), each.generation);
    pending.issue(8, {80}, InstructionTraits::of(TokenClass::vmem, each.second, each.generation), each.generation);
    std::string found;
    for (const unsigned limit : {1U, 0U}) {
      InstructionTraits wait;
      wait.set_limit(each.counter, static_cast<std::uint8_t>(limit));
      must(pending.wait(wait, [&](const Retirement& newest) -> Result<> {
        found += in_a_row({newest.tag, newest.issue.value, newest.retired, newest.left, newest.is_guess}) + ';';
        return {};
      }));
    }
    CHECK(found == (each.is_ordered ? " 7 70 1 1 0; 8 80 1 0 0;" : " 8 80 2 0 1;"));
  }
}

TEST_CASE("a message raises its counter, though it is reported as an immediate") {
  const auto traits = InstructionTraits::of(TokenClass::immediate, Operation::message, Generation::gfx9);
  CHECK(raises_counters(traits, Category::immediate));
}

TEST_CASE("a median keeps its top 12 bits") {
  using Pair = std::array<std::uint64_t, 2>;
  for (const auto& [value, median] : {Pair{127, 127}, Pair{128, 128}, Pair{4095, 4095}, Pair{4097, 4096},
                                      Pair{4099, 4098}, Pair{8191, 8190}, Pair{8199, 8196}}) {
    TestMemory memory;
    Spread spread(memory);
    for (const std::uint64_t each : {std::uint64_t{9000}, value, std::uint64_t{0}}) must(spread.add(each));
    CHECK(spread.summary() == SpreadSummary{3, 9000 + value, 0, median, 9000});
  }
}

TEST_CASE("intervals of one SIMD cover each cycle once, and one that runs backwards covers none") {
  TestMemory memory;
  Coverage coverage(memory);
  for (const Coverage::Interval& interval :
       {Coverage::Interval{0, 20, 30}, {0, 10, 50}, {0, 51, 52}, {1, 40, 60}, {1, 90, 80}, {0, 45, 48}})
    must(coverage.add(interval));
  CHECK(coverage.cycles() == 40 + 1 + 20);
}

TEST_CASE("each kernel has its own waves and its own wrong code, and time without a PC goes to no instruction") {
  Rig rig({"s_barrier"});
  rig.failure = StitchFailure{StitchProblem::mismatch};
  rig.run({{1}});
  rig.failure.reset();
  for (const std::uint64_t entry : {8U, 4U, 8U}) {
    rig.entry = {entry};
    rig.run({{2}, {0, 50}, {3, 5}}, 100);
  }
  std::string found;
  for (const KernelStudy& kernel : rig.study.kernels()) {
    found += in_a_row({kernel.entry.address, kernel.has_wrong_code, kernel.has_barriers}) + ':';
    for (const Spread& cycles : kernel.executions.span().subspan(1)) found += in_a_row({cycles.summary().sum});
    found += ';';
  }
  CHECK(found == " 4 1 0: 4 4 5; 8 0 0: 8 10;");
}
