// The walk through the code, on synthetic waves and listings.
#include <doctest/doctest.h>

#include "tests/support/kernel_run.hpp"
#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::support;
using enum Category;
using enum Generation;

namespace {

using Code = std::vector<std::string>;
const std::string s_add = "s_add_u32 s0, s0, 1";
const std::string v_add = "v_add_f32 v0, v1, v2";
const std::string ds_read = "ds_read_b32 v0, v1";

void run_wave(WaveScript& trace, std::initializer_list<Category> categories) {
  trace.start();
  for (const Category category : categories) trace.run(category);
  trace.end();
}

Decoded stitched(Generation generation, std::initializer_list<Category> categories, const Code& code,
                 const Quirks& quirks = {}) {
  WaveScript trace(generation);
  run_wave(trace, categories);
  return trace.decoded(quirks, code);
}

std::string walked(Generation generation, std::initializer_list<Category> categories, const Code& code,
                   const Quirks& quirks = {}) {
  return lines_of(stitched(generation, categories, code, quirks).waves.at(0));
}

std::pair<StitchProblem, std::uint64_t> failure_of(const Decoded& all) {
  REQUIRE(all.verdict.first_stitch_failure.has_value());
  return {all.verdict.first_stitch_failure->problem, all.verdict.first_stitch_failure->pc.address};
}

/// Answers with a function of the address, and counts the questions.
template <class Answer>
struct Oracle final : InstructionSource {
  explicit Oracle(Answer function) : answer(function) {}
  Result<std::optional<InstructionText>> read(Pc pc) override {
    ++asked;
    return answer(pc);
  }
  Answer answer;
  std::size_t asked = 0;
};

}  // namespace

TEST_CASE("waves that run a loop get exactly the PCs that they ran, and each address is read once") {
  for (const Generation generation : all_generations) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      const KernelRun run = run_kernel(generation, seed, {.waves = 9});
      TestMemory memory;
      const Listing listing = listing_of(memory, run.listing);
      Oracle source([&](Pc pc) { return listing.find(pc); });
      const Decoded all = decode(run.trace, {.source = &source});
      REQUIRE(all.waves.size() == 9);
      for (const KeptWave& kept : all.waves) {
        std::vector<Pc> pcs;
        for (const Instruction& instruction : kept.instructions) pcs.push_back(instruction.pc);
        CHECK(pcs == run.pcs[kept.wave.slot]);
      }
      CHECK(source.asked == listing.size());
      CHECK(all.verdict.is_complete());
    }
  }
}

TEST_CASE("a short loop is followed through any number of turns, of which some take another way") {
  const Code code{s_add, v_add, "s_cbranch_scc1 1", ds_read, "v_mov_b64 v[0:1], 0", "s_cbranch_scc0 65530", s_add};
  for (const Generation generation : {gfx11, gfx12}) {
    for (const std::size_t turns : {1U, 6U, 7U, 8U, 9U, 50U}) {
      WaveScript trace(generation);
      trace.start();
      std::vector<std::uint64_t> lines;
      const auto run = [&](std::uint64_t line, Category category) {
        trace.run(category);
        lines.push_back(line);
      };
      for (std::size_t turn = 1; turn <= 4 * turns; ++turn) {
        run(0, salu);
        run(1, valu);
        const bool skips = turn % (2 * turns) == 0;
        run(2, skips ? jump : next);
        if (!skips) run(3, lds);
        run(4, valu);
        run(5, turn < 4 * turns ? jump : next);
      }
      run(6, salu);
      const Decoded all = trace.decoded({}, code);
      std::vector<std::uint64_t> found;
      for (const Instruction& record : all.waves.at(0).instructions) {
        found.push_back((record.pc.address - 0x1000) / 4);
        if (found.back() == 4) CHECK(record.duration == (generation == gfx12 ? 2 : 1));
      }
      CHECK(found == lines);
    }
  }
}

TEST_CASE("a branch that is first taken after a long known run leads to its target") {
  Code code(40, s_add);
  code.insert(code.end(), {"s_cbranch_scc0 1", v_add, s_add, s_add});
  WaveScript trace(gfx11);
  for (const Category branch : {next, next, jump}) {
    trace.start();
    for (int count = 0; count < 40; ++count) trace.run(salu);
    trace.run(branch);
    if (branch == next) trace.run(valu);
    trace.run(salu);
    trace.run(salu);
    trace.end();
  }
  CHECK(lines_of(trace.decoded({}, code).waves.at(2)).ends_with(" 39 40 42 43"));
}

TEST_CASE("turns of a short loop keep their lines and times among traps, calls and wide moves") {
  const Code code{s_add, "s_cbranch_scc1 1", "v_mov_b64 v[0:1], 0", "s_cbranch_scc1 1", "s_swappc_b64 s[0:1], s[2:3]",
                  v_add, "s_branch 65529",   "s_setpc_b64 s[0:1]"};
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    Random random(seed);
    WaveScript trace(gfx12);
    std::string expected;
    const auto run = [&](int line, Category category) {
      trace.run(category);
      expected += std::to_string(line) + ' ';
    };
    const auto go_to = [&](std::uint64_t type, std::uint64_t line) {
      trace.inst(type);
      trace.jump_target(0x1000 + 4 * line);
    };
    trace.start();
    for (int turn = 0; turn < 250; ++turn) {
      if (turn != 0 && random.one_in(40)) {
        trace.run(context);
        go_to(117, 0);
        expected += "? ";
      }
      run(0, salu);
      const bool moves = random.one_in(20);
      run(1, moves ? next : jump);
      if (moves) run(2, valu);
      const bool calls = random.one_in(20);
      run(3, calls ? next : jump);
      if (calls) {
        go_to(5, 7);
        go_to(5, 5);
        expected += "4 7 ";
      }
      run(5, valu);
      run(6, jump);
    }
    const KeptWave wave = trace.decoded({}, code).waves.at(0);
    CHECK(lines_of(wave) + ' ' == expected);
    CHECK(std::ranges::all_of(wave.instructions, [](const Instruction& record) {
      return record.duration == (record.pc.address == 0x1008 ? 2 : 1);
    }));
  }
}

TEST_CASE("branches, and lines that leave no token") {
  const Code code{"s_delay_alu 0", s_add, "exp mrt0", "s_cbranch_scc0 1", v_add, "s_branch 65531"};
  for (const Generation generation : all_generations) {
    CHECK(walked(generation, {salu, jump, jump, salu, next, valu}, code) == "1 3 5 1 3 4");
  }
}

TEST_CASE("a walk that would have to pass over an instruction is a mismatch, and gives no PCs") {
  for (const std::string extra : {"v_nop", "s_cbranch_scc0 0", "s_waitcnt 0", "s_nop 0", "s_barrier", "s_endpgm",
                                  "global_load_dword v0", "scratch_store_dword v0"}) {
    CAPTURE(extra);
    const Decoded all = stitched(gfx9, {salu, lds, salu, salu}, {s_add, extra, ds_read, s_add, s_add});
    CHECK(lines_of(all.waves.at(0)) == "? ? ? ?");
    CHECK(all.verdict.first_stitch_failure == StitchFailure{StitchProblem::mismatch, {0x1004}, {16}});
    CHECK((all.verdict.instructions_with_pc == 0 && all.verdict.instructions_without_pc == 4));
    CHECK((all.verdict.waves_with_wrong_code == 1 && !all.verdict.is_complete()));
  }
  CHECK(walked(gfx11, {salu, salu}, {s_add, "s_code_end"}) == "? ?");
  CHECK(walked(gfx11, {salu, message}, {s_add, "s_nop 0"}) == "? ?");
  CHECK(walked(gfx11, {salu, immediate}, {s_add, "s_load_b32 s0"}) == "? ?");
  // The first record is no exception, and no record follows the end of the program.
  CHECK(walked(gfx11, {valu, salu}, {s_add, s_add}) == "? ?");
  CHECK(walked(gfx11, {salu, message, salu}, {s_add, "s_endpgm", s_add}) == "? ? ?");
}

TEST_CASE("release 0.1.6 passes over what does not fit, up to a branch") {
  CHECK(walked(gfx11, {salu, lds}, {s_add, v_add, v_add, ds_read}, quirks_of_0_1_6) == "0 3");
  CHECK(walked(gfx11, {salu, lds}, {s_add, "s_cbranch_scc0 0", ds_read}, quirks_of_0_1_6) == "0 ?");
  CHECK(walked(gfx9, {salu, valu}, {"s_setpc_b64 s[0:1]", v_add}, {.wrong_code_tolerated = true}) == "0 1");
}

TEST_CASE("messages, barrier waits and rare immediates may leave no record") {
  for (const std::string text : {"s_ttracedata", "s_sendmsg 1", "s_wakeup", "s_sethalt 0", "s_barrier_wait -1"}) {
    for (const Generation generation : all_generations) {
      CHECK(walked(generation, {salu, lds}, {s_add, text, ds_read}) == "0 2");
      CHECK(walked(generation, {salu, immediate, lds}, {s_add, text, ds_read}) == "0 1 2");
    }
  }
}

TEST_CASE("gfx9: a message does not take the record of a wait behind it") {
  const Code code{s_add, "s_ttracedata", "s_ttracedata", "s_nop 0", "s_waitcnt 0", v_add};
  CHECK(walked(gfx9, {salu, immediate, immediate, valu}, code) == "0 3 4 5");
  CHECK(walked(gfx9, {salu, immediate, immediate, immediate, valu}, code) == "0 1 3 4 5");
  CHECK(walked(gfx9, {salu, message}, {s_add, "s_ttracedata", "s_endpgm"}) == "0 2");
}

TEST_CASE("gfx9: a message is taken to have no record if 4,096 lines behind it do not settle that") {
  for (const std::size_t waits : {4095U, 4096U}) {
    WaveScript trace(gfx9);
    trace.start();
    for (std::size_t count = 0; count <= waits; ++count) trace.put(Kind::issue, {{Field::delta, 1}, {Field::slots, 3}});
    trace.run(valu);
    Oracle source([&](Pc pc) {
      const std::uint64_t line = (pc.address - 0x1000) / 4;
      return InstructionText{line == 0 ? "s_ttracedata" : line <= waits ? "s_nop 0" : "v_nop", 4};
    });
    CHECK(decode(trace.bytes(), {.source = &source}).verdict.instructions_with_pc == (waits == 4095 ? 4097 : 0));
  }
}

TEST_CASE("gfx9: once the allowance for reading ahead is used up, messages are taken to have no record") {
  // Each message of a run reads to the run's end, which for 530 of them is over 140,000 lines.
  for (const std::size_t messages : {20U, 530U}) {
    Code code(messages, "s_ttracedata");
    code.insert(code.end(), {"s_nop 0", v_add, "s_ttracedata", v_add});
    CHECK(walked(gfx9, {immediate, valu, immediate, valu}, code) == (messages == 20 ? "20 21 22 23" : "? ? ? ?"));
  }
}

TEST_CASE("wrong code changes no record's time or place") {
  const std::initializer_list<Category> ran{valu, lds, valu, salu};
  const Decoded wrong = stitched(gfx9, ran, {"v_mfma_scale_f32_16x16x128_f8f6f4", v_add, ds_read, v_add});
  CHECK(wrong.waves.at(0).wave.has_wrong_code());
  CHECK(wrong.waves.at(0).instructions == stitched(gfx9, ran, {}).waves.at(0).instructions);
}

TEST_CASE("a mismatch is reported even after code that was not at hand") {
  WaveScript trace(gfx12);
  run_wave(trace, {salu, jump, valu});
  run_wave(trace, {salu, next, lds});
  const Decoded all = trace.decoded({}, {s_add, "s_cbranch_scc0 100", v_add});
  CHECK(failure_of(all) == std::pair(StitchProblem::mismatch, 0x1008UL));
  CHECK(all.waves.at(0).wave.stitch_failure->problem == StitchProblem::no_code);
}

TEST_CASE("where the trace reports no jump, the code gives a call's target, and no PC follows an indirect jump") {
  CHECK(walked(gfx9, {salu, lds}, {"s_call_b64 s[0:1], 1", v_add, ds_read}) == "0 2");
  const Decoded all = stitched(gfx9, {salu, valu}, {"s_setpc_b64 s[0:1]", v_add});
  CHECK(lines_of(all.waves.at(0)) == "0 ?");
  CHECK(failure_of(all) == std::pair(StitchProblem::no_entry, 0x1000UL));
}

TEST_CASE("how else hardware reports instructions") {
  CHECK(walked(gfx9, {salu, flat}, {s_add, "global_load_dword v0"}) == "0 1");
  CHECK(walked(gfx11, {salu, message}, {s_add, "s_sendmsg 1"}) == "0 1");
  CHECK(walked(gfx11, {valu, salu, valu}, {v_add, "s_waitcnt_vscnt s1, 0", v_add}) == "0 1 2");
  CHECK(walked(gfx12, {valu, vmem, valu}, {v_add, "flat_store_b32 v0", v_add}) == "0 1 2");
  CHECK(walked(gfx12, {valu, vmem, valu}, {v_add, "cluster_load_b32 v0", v_add}) == "0 1 2");
  // From gfx10 on, an instruction that an empty EXEC skips is an immediate.
  const Code masked{s_add, v_add, "s_waitcnt 0"};
  CHECK(walked(gfx11, {salu, immediate, immediate}, masked) == "0 1 2");
  CHECK(walked(gfx11, {salu, immediate, salu}, masked) == "? ? ?");
  CHECK(walked(gfx9, {salu, immediate, immediate}, masked) == "? ? ?");
}

TEST_CASE("each stitching quirk loses PCs that are otherwise found") {
  const auto both = [](Generation generation, Category category, const std::string& text, const Quirks& quirk) {
    CHECK(walked(generation, {valu, category, valu}, {v_add, text, v_add}) == "0 1 2");
    CHECK(walked(generation, {valu, category, valu}, {v_add, text, v_add}, quirk) != "0 1 2");
  };
  both(gfx12, bvh, "ds_bvh_stack_push4_pop1_rtn_b32 v0", {.bvh_stack_is_lds = true});
  both(gfx12, immediate, "s_prefetch_data s[0:1]", {.scalar_memory_never_immediate = true});
}

TEST_CASE("v_mov_b64 takes two cycles from gfx12 on") {
  const auto duration = [](Generation generation) {
    return stitched(generation, {salu, valu}, {s_add, "v_mov_b64 v[0:1], 0"}).waves.at(0).instructions.at(1).duration;
  };
  CHECK(duration(gfx11) == 1);
  CHECK(duration(gfx12) == 2);
  CHECK(duration(gfx1250) == 2);
}

TEST_CASE("gfx9: two records in reverse order change places") {
  const KeptWave wave = stitched(gfx9, {salu, lds, valu}, {s_add, v_add, ds_read}).waves.at(0);
  CHECK(instructions_of(wave) == "salu 8 0 4; valu 24 0 4; lds 16 0 4");
  CHECK(lines_of(wave) == "0 1 2");
}

TEST_CASE("gfx9: records do not change places for the end of the program, or for a line that needs no record") {
  CHECK(walked(gfx9, {salu, valu, immediate}, {s_add, "s_sethalt 0", v_add, "s_nop 0"}) == "0 2 3");
  CHECK(stitched(gfx9, {salu, valu, immediate}, {s_add, "s_endpgm", v_add}).verdict.first_stitch_failure ==
        StitchFailure{StitchProblem::mismatch, {0x1004}, {16}});
}

TEST_CASE("gfx9: a scaled MFMA that is a wave's only instruction gets free cycles only within the wave's life") {
  const auto record = [](std::uint64_t begin, std::uint64_t end) {
    WaveScript trace(gfx9);
    trace.at(begin).start();
    trace.at(20).issued();
    trace.inst(5);
    trace.at(end).end();
    return instructions_of(trace.decoded({}, {"v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3]"}).waves.at(0));
  };
  CHECK(record(8, 40) == "valu 16 0 12");
  CHECK(record(20, 24) == "valu 20 0 4");
}

TEST_CASE("gfx9: a scaled MFMA gets the free cycles on either side") {
  const std::string mfma = "v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3]";
  WaveScript trace(gfx9);
  trace.start();
  for (const std::uint64_t time : {8U, 20U, 32U, 36U, 40U, 48U}) {
    trace.at(time).issued();
    trace.inst(5);
  }
  trace.end();
  CHECK(instructions_of(trace.decoded({}, {v_add, mfma, mfma, mfma, mfma, v_add}).waves.at(0)) ==
        "valu 8 0 4; valu 16 0 12; valu 28 0 8; valu 36 0 4; valu 40 0 8; valu 48 0 4");
}

TEST_CASE("a call into unknown code costs only its own PCs") {
  WaveScript trace(gfx11);
  trace.start();
  for (const std::uint64_t target : {0x9000U, 0x1004U}) {
    trace.wait(8);
    trace.inst(5);
    trace.run(valu);  // The target's token trails the jump.
    trace.jump_target(target);
  }
  trace.end();
  const Decoded all = trace.decoded({}, {"s_swappc_b64 s[0:1], s[2:3]", v_add});
  CHECK(lines_of(all.waves.at(0)) == "0 ? ? 1");
  CHECK(failure_of(all) == std::pair(StitchProblem::no_code, 0x9000UL));
}

TEST_CASE("behind a jump whose target is unknown code, or never comes, no PC is guessed") {
  for (const bool has_target : {true, false}) {
    WaveScript trace(gfx11);
    trace.start();
    trace.inst(5);
    if (has_target) trace.jump_target(0x9000);
    trace.run(valu);
    trace.end();
    const Decoded all = trace.decoded({}, {"s_setpc_b64 s[0:1]", v_add});
    CHECK(lines_of(all.waves.at(0)) == "0 ?");
    CHECK(failure_of(all) ==
          (has_target ? std::pair(StitchProblem::no_code, 0x9000UL) : std::pair(StitchProblem::tokens_lost, 0x1000UL)));
  }
}

TEST_CASE("a trap just after a jump has the jump's target, and the wave goes on there if the return names none") {
  for (const char* const target : {"s_nop 0", "s_delay_alu 0"}) {
    WaveScript trace(gfx11);
    trace.start();
    trace.inst(5);
    trace.jump_target(0x1008);
    trace.run(context);
    trace.inst(117);
    trace.run(immediate);
    CHECK(lines_of(trace.decoded({}, {"s_setpc_b64 s[0:1]", "", target, "s_nop 0"}).waves.at(0)) ==
          (std::string_view(target) == "s_nop 0" ? "0 2 2" : "0 2 3"));
  }
}

TEST_CASE("of two addresses for one instruction the later counts, and the earlier is no failure") {
  WaveScript trace(gfx11);
  trace.start();
  trace.inst(5);
  trace.jump_target(0x9000);
  trace.jump_target(0x1004);
  trace.run(valu);
  trace.run(valu);
  const Decoded all = trace.decoded({}, {"s_setpc_b64 s[0:1]", v_add});
  CHECK(lines_of(all.waves.at(0)) == "0 1 ?");
  CHECK(failure_of(all) == std::pair(StitchProblem::no_code, 0x1008UL));
}

TEST_CASE("a wave whose last record is its return from unknown code has not stopped short") {
  for (const bool returns : {true, false}) {
    WaveScript trace(gfx12);
    must(trace.state.enable_markers());
    must(trace.state.load({.id = 1, .address = 0x800, .size = 0x1000}));
    trace.start();
    trace.inst(5);
    trace.jump_target(0x9000);
    trace.inst(returns ? 5 : 0);
    if (returns) trace.jump_target(0x1004);
    trace.end();
    TestMemory memory;
    Listing listing = listing_of(memory, "800\t1\t4\ts_swappc_b64 s[0:1], s[2:3]\n");
    const Decoded all = decode(trace.bytes(), {.source = &listing});
    CHECK((all.verdict.instructions_with_pc == 1 && all.notices.empty() == returns));
  }
}

TEST_CASE("the walk's guesses are counted") {
  const auto guesses = [](std::initializer_list<Category> categories, const Code& code, const Quirks& quirks = {}) {
    WaveScript trace(gfx12, {{Field::exclude_barrier_wait, 1}});
    run_wave(trace, categories);
    return trace.decoded(quirks, code).verdict.stitch_guesses;
  };
  const std::string barrier_wait = "s_barrier_wait -1";
  CHECK(guesses({salu, lds}, {s_add, "s_delay_alu 0", barrier_wait, ds_read}) == StitchGuesses{});
  CHECK(guesses({salu, lds}, {s_add, v_add, v_add, ds_read}, quirks_of_0_1_6) == StitchGuesses{.dropped_lines = 2});
  CHECK(guesses({salu, lds}, {s_add, "frobnicate v0", ds_read}) == StitchGuesses{.unknown_lines = 1});
  CHECK(guesses({salu, lds}, {s_add, barrier_wait, barrier_wait, ds_read}) == StitchGuesses{.barrier_waits = 1});
  Code far{s_add, barrier_wait};
  far.insert(far.end(), 5000, "s_delay_alu 0");
  far.emplace_back("s_nop 0");
  CHECK(guesses({salu, immediate}, far) == StitchGuesses{.barrier_waits = 1});
}

TEST_CASE("the verdict names the first address without code, and other waves keep their PCs") {
  WaveScript trace(gfx12);
  run_wave(trace, {salu, jump, valu});
  run_wave(trace, {salu, next, valu});
  const Decoded all = trace.decoded({}, {s_add, "s_cbranch_scc0 100", v_add});
  CHECK(lines_of(all.waves.at(0)) == "0 1 ?");
  CHECK(lines_of(all.waves.at(1)) == "0 1 2");
  CHECK(failure_of(all) == std::pair(StitchProblem::no_code, 0x1198UL));
  CHECK(failure_of(stitched(gfx12, {salu}, {"", s_add})) == std::pair(StitchProblem::no_code, 0x1000UL));

  WaveScript no_entry(gfx12);
  no_entry.start_wave({}, {.pipe = 3});
  no_entry.run(salu);
  CHECK(failure_of(no_entry.decoded({}, {s_add})).first == StitchProblem::no_entry);
}

TEST_CASE("a wave of a known code object that stops short gives a notice, once") {
  WaveScript trace(gfx12);
  must(trace.state.enable_markers());
  must(trace.state.load({.id = 1, .address = 0x800, .size = 0x1000}));
  run_wave(trace, {salu});
  run_wave(trace, {salu});
  CHECK(trace.decoded({}, {s_add}).notices == std::vector{Notice::stitch_incomplete});
  CHECK(trace.decoded().notices.empty());
}

TEST_CASE("after a loss, PCs are right or unknown") {
  const Code code{s_add, s_add, s_add, "s_waitcnt 0", v_add};
  for (const Generation generation : all_generations) {
    WaveScript trace(generation);
    trace.start();
    trace.run(salu);
    trace.lose_packets();
    trace.run(salu);
    trace.end();
    run_wave(trace, {salu, salu, salu});  // A whole wave.
    run_wave(trace, {salu, valu});        // Of another kernel, whose register writes were lost.
    const Decoded all = trace.decoded({}, code);
    CHECK(lines_of(all.waves.at(0)) == "0 ?");
    CHECK(lines_of(all.waves.at(1)) == "0 1 2");
    CHECK(lines_of(all.waves.at(2)) == "? ?");
    CHECK(failure_of(all) == std::pair(StitchProblem::tokens_lost, 0x1000UL));
  }
}

TEST_CASE("gfx12: a barrier wait that left no token gets a record and a piece of the timeline") {
  const Code code{"s_barrier_signal -1", "s_barrier_wait -1", v_add};
  const auto wave_with = [&](std::uint64_t excluded, std::uint64_t ready) {
    WaveScript trace(gfx12, {{Field::exclude_barrier_wait, excluded}});
    trace.start();
    trace.at(88).inst(122);
    trace.at(ready).stalled();
    trace.at(103).put(Kind::valu_inst);
    trace.end();
    return trace.decoded({}, code).waves.at(0);
  };
  const KeptWave wave = wave_with(1, 101);
  CHECK(instructions_of(wave) == "message 88 0 1; immediate 89 0 12; valu 101 2 3");
  CHECK(timeline_of(wave) == "idle 88; exec 1; wait 12; exec 0; stall 2");
  CHECK(lines_of(wave) == "0 1 2");
  CHECK(instructions_of(wave_with(1, 89)) == "message 88 0 1; immediate 89 0 1; valu 90 14 14");
  CHECK(lines_of(wave_with(0, 101)) == "0 2");
}

TEST_CASE("gfx12: the last line of a listing tells whether a barrier wait left a token") {
  WaveScript trace(gfx12, {{Field::exclude_barrier_wait, 1}});
  run_wave(trace, {salu, immediate, valu, message});
  CHECK(lines_of(trace.decoded({}, {s_add, "s_barrier_wait -1", v_add, "s_endpgm"}).waves.at(0)) == "0 1 2 3");
}

TEST_CASE("gfx12: a barrier wait that left no token, at the edges of the records around it") {
  const Code code{s_add, "s_barrier_wait -1", v_add};
  WaveScript trace(gfx12, {{Field::exclude_barrier_wait, 1}});
  trace.start();
  const auto wave = [&] { return trace.decoded({}, code).waves.at(0); };
  SUBCASE("takes no cycle from an instruction that has only one") {
    trace.at(10).inst(0);
    trace.at(11).inst(10);
    CHECK(instructions_of(wave()) == "salu 10 0 1; immediate 11 0 0; valu 11 0 1");
  }
  SUBCASE("splits no entry of the timeline that holds only a part of it") {
    trace.at(10).inst(0);
    trace.at(20).stalled();
    trace.at(30).stalled();
    trace.at(40).inst(10);
    CHECK(instructions_of(wave()) == "salu 10 0 1; immediate 11 0 19; valu 30 10 11");
    CHECK(timeline_of(wave()) == "idle 10; exec 10; stall 20");
  }
  SUBCASE("adds nothing to an empty timeline") {
    trace.inst(0);
    trace.inst(10);
    CHECK((lines_of(wave()) == "0 1 2" && wave().timeline.empty()));
  }
  SUBCASE("gets no record before a wave's first instruction") {
    trace.run(valu);
    const Decoded all = trace.decoded({}, {code[1], v_add});
    CHECK((lines_of(all.waves.at(0)) == "1" && all.verdict.stitch_guesses.barrier_waits == 1));
  }
}

TEST_CASE("gfx12: an immediate at a barrier wait is its own only if the records after it say so") {
  const Code code{s_add, "s_barrier_wait -1", "s_nop 0", s_add, ds_read, s_add, ds_read, s_add};
  const auto lines = [&](std::initializer_list<Category> categories, const Quirks& quirks = {}) {
    WaveScript trace(gfx12, {{Field::exclude_barrier_wait, 1}});
    run_wave(trace, categories);
    const KeptWave wave = trace.decoded(quirks, code).waves.at(0);
    return lines_of(wave) + (wave.instructions.size() > categories.size() ? " inserted" : "");
  };
  CHECK(lines({salu, immediate, salu, lds, salu}) == "0 1 2 3 4 5 inserted");
  CHECK(lines({salu, immediate, immediate, salu, lds}) == "0 1 2 3 4");
  CHECK(lines({salu, immediate, immediate, salu, lds},
              {.barrier_lookahead_skips_records = true, .wrong_code_tolerated = true}) == "0 1 2 4 5 6 inserted");
}

TEST_CASE("no source makes the walk endless, or its cost grow faster than the trace") {
  WaveScript trace(gfx12, {{Field::exclude_barrier_wait, 1}});
  for (int wave = 0; wave < 100; ++wave) {
    trace.dispatch({}, {.entry = 0x100'0000UL * static_cast<std::uint64_t>(wave + 1)});
    run_wave(trace, {salu, salu});
  }
  for (const std::string_view text : {"s_delay_alu 0", "exp", "s_barrier_wait -1", "v_nop"}) {
    Oracle source([&](Pc /*pc*/) { return InstructionText{text, 0}; });
    const Decoded all = decode(trace.bytes(), {.source = &source});
    CHECK((all.result.has_value() && all.waves.size() == 100 && !all.verdict.is_complete()));
    CHECK(source.asked < (1U << 17U) + 200 * 66);
  }
}

TEST_CASE("nothing is asked for past an s_endpgm of size 0") {
  WaveScript trace(gfx11);
  run_wave(trace, {message, message, valu});
  Oracle source([&](Pc /*pc*/) { return InstructionText{"s_endpgm", 0}; });
  CHECK(lines_of(decode(trace.bytes(), {.source = &source}).waves.at(0)) == "? ? ?");
  CHECK(lines_of(decode(trace.bytes(), {.options = {.quirks = quirks_of_0_1_6}, .source = &source}).waves.at(0)) ==
        "0 0 ?");
  CHECK(source.asked == 2);
}

TEST_CASE("a line that cannot be understood is read once, however many waves come to it") {
  WaveScript trace(gfx11);
  for (int wave = 0; wave < 3; ++wave) run_wave(trace, {valu});
  Oracle source([&](Pc /*pc*/) { return InstructionText{"s_branch somewhere", 4}; });
  CHECK(decode(trace.bytes(), {.source = &source}).verdict.first_stitch_failure->problem == StitchProblem::no_code);
  CHECK(source.asked == 1);
}

TEST_CASE("a source's error, and the limit on lines, end the decode") {
  WaveScript trace(gfx11);
  run_wave(trace, {valu, valu, valu});
  Oracle failing([](Pc /*pc*/) { return fail(Cause::stopped_by_caller); });
  CHECK(decode(trace.bytes(), {.source = &failing}).result.error().cause == Cause::stopped_by_caller);
  Oracle source([](Pc /*pc*/) { return InstructionText{"v_nop", 4}; });
  const auto with_limit = [&](std::size_t lines) {
    return decode(trace.bytes(), {.options = {.limits = {.instruction_lines = lines}}, .source = &source}).result;
  };
  CHECK(with_limit(3).has_value());
  CHECK(with_limit(2).error().cause == Cause::too_many_instruction_lines);
}

TEST_CASE("a wave's PCs stop after 65,536 lines in a row that leave no token") {
  for (const std::size_t silent : {65536U, 65537U}) {
    for (const std::size_t before : {0U, 1U}) {
      Code code(before, s_add);
      code.insert(code.end(), silent, "s_delay_alu 0");
      code.insert(code.end(), 2, s_add);
      const Decoded all = stitched(gfx11, {salu, salu}, code);
      CAPTURE(before);
      if (silent == 65536) {
        CHECK(lines_of(all.waves.at(0)) == (before == 0 ? "65536 65537" : "0 65537"));
        CHECK(all.verdict.is_complete());
      } else {
        CHECK(lines_of(all.waves.at(0)) == (before == 0 ? "? ?" : "0 ?"));
        CHECK(failure_of(all) == std::pair(StitchProblem::too_much_search, before == 0 ? 0x1000UL : 0x1004UL));
      }
    }
  }
}
