// Stitching that depends on what came before, in the same wave or in earlier ones.
#include <doctest/doctest.h>

#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// Each letter of `code` is a line, and each of `waves` a record of such a line. A space begins the next wave, ! is a
/// loss and - a stall; > is a jump into unknown code, and < one to line 1; ~ is a trap that returns to line 3.
/// The target of the jump ^ never comes.
Decoded spelled_out(Generation generation, std::string_view code, std::string_view waves) {
  using enum Category;
  constexpr std::string_view letters = "svlijmgfbctwMW?";
  constexpr std::array categories{salu, valu, lds, immediate, jump, message};
  constexpr auto texts = std::to_array<std::string_view>(
      {"s_add_u32 s0, 1", "v_nop", "ds_read_b32 v0", "s_nop 0", "s_cbranch_scc0 1", "s_sendmsg 1",
       "global_load_dword v0", "flat_load_dword v0", "s_barrier_wait -1", "s_swappc_b64 s[0:1]", "s_ttracedata",
       "s_waitcnt 0", "v_mfma_scale_f32_16x16x128_f8f6f4", "v_mov_b64 v[0:1], 0", "frobnicate"});
  WaveScript trace(generation, {{Field::exclude_barrier_wait, generation == Generation::gfx12 ? 1U : 0U}});
  trace.start();
  for (const char step : waves) {
    if (letters.contains(step)) trace.run(categories.at(letters.find(step)));
    if (step == ' ') trace.end();
    if (step == ' ') trace.start();
    if (step == '!') trace.lose_packets();
    if (step == '-') trace.at(trace.tokens.time().value + 8).stalled();
    if (step == '~') {
      trace.wait(8);
      trace.inst(6);
      trace.inst(117);
      trace.jump_target(0x100C);
    }
    if (step == '>' || step == '<' || step == '^') {
      trace.wait(8);
      trace.inst(5);
      if (step != '^') trace.jump_target(step == '>' ? 0x9000 : 0x1004);
    }
  }
  trace.end();
  std::vector<std::string> lines;
  for (const char letter : code) lines.emplace_back(texts.at(letters.find(letter)));
  return trace.decoded({}, lines);
}

}  // namespace

TEST_CASE("the lines of waves in sequence, and the line that the verdict blames") {
  using enum Generation;
  struct Row {
    Generation generation;
    std::string_view code, waves, expected;
  };
  for (const Row& row : std::initializer_list<Row>{
           // The first wave settles whether a barrier wait leaves a token.
           {gfx12, "vbs", "vis vs", "0 1 2; 0 2; "},
           {gfx12, "vbs", "vs vs vis", "0 1 2; 0 1 2; ? ? ?; mismatch 2"},
           // Reading ahead goes on through immediates, VALU instructions and one other kind, and follows a branch.
           {gfx12, "sbilllvvs", "siillivvs", "0 1 2 3 4 5 6 7 8; "},
           {gfx12, "sbijvl", "sijl", "0 1 2 3 5; "},
           // A second other kind settles it.
           {gfx12, "sbillv", "sills", "? ? ? ? ?; mismatch 2"},
           {gfx12, "sbilsv", "silsl", "? ? ? ? ?; mismatch 5"},
           // It allows for later lines that may leave no token, whether they leave one or not.
           {gfx12, "sbivmbls", "sivmls", "0 1 2 3 4 5 6 7; "},
           {gfx12, "sbivbgsl", "sivisl", "0 1 2 3 4 5 6 7; "},
           {gfx12, "sbivbvs", "sivivs", "0 1 2 3 4 5 6; "},
           {gfx12, "sbivtls", "sivls", "0 1 2 3 5 6; "},
           // It ends at a jump through a register, and at a trap.
           {gfx12, "sbicl", "si<i<", "0 1 2 3 1 2 3; "},
           {gfx12, "sbivl", "si~vl", "0 1 2 ? 3 4; "},
           // Only gfx9 drops messages and reverses records, and it does so wave by wave.
           {gfx9, "stiv", "siiv siv siiv", "0 1 2 3; 0 2 3; 0 1 2 3; "},
           {gfx11, "stiv", "siv", "? ? ?; mismatch 2"},
           {gfx9, "svl", "svl slv ssv", "0 1 2; 0 1 2; ? ? ?; mismatch 1"},
           {gfx11, "svl", "slv", "? ? ?; mismatch 1"},
           {gfx11, "vgfls", "iiiis iiiii", "0 1 2 3 4; ? ? ? ? ?; mismatch 4"},
           {gfx11, "sw", "si sm", "0 1; ? ?; mismatch 1"},
           // A mismatch takes back added records, guesses and an earlier failure. Otherwise the first failure stands.
           {gfx12, "sb?vv", "svl", "? ? ?; mismatch 4"},
           {gfx11, "cv", ">v<l", "? ? ? ?; mismatch 1"},
           {gfx11, "cv", ">v<vv", "0 ? ? 1 ?; no_code 8192"},
           {gfx11, "sss", "sv ssv", "? ?; ? ? ?; mismatch 1"},
           {gfx11, "cv", "^v v", "0 ?; ?; tokens_lost 0"},
           // A loss is blamed for code that does not fit, and a later wave keeps all its PCs or none.
           {gfx11, "sss", "sv!s", "? ? ?; tokens_lost 0"},
           {gfx11, "ss", "s! sv", "0; ? ?; tokens_lost 0"},
           {gfx11, "s", "s! ss", "0; ? ?; no_code 1"}}) {
    const Decoded all = spelled_out(row.generation, row.code, row.waves);
    std::string found;
    for (const KeptWave& wave : all.waves) found.append(lines_of(wave)).append("; ");
    if (const auto& failure = all.verdict.first_stitch_failure)
      found.append(name(failure->problem)).append(" ").append(std::to_string((failure->pc.address - 0x1000) / 4));
    CHECK(found == row.expected);
    CHECK(all.verdict.stitch_guesses == StitchGuesses{});
  }
}

TEST_CASE("the code changes the times of later waves as it does those of the first") {
  const auto check = [](const Decoded& all, std::int64_t stall, std::int64_t duration) {
    for (std::size_t wave = 0; wave < 3; ++wave) {
      const Instruction& second = all.waves.at(wave).instructions.at(1);
      CHECK((second.stall() == stall && second.duration == duration));
    }
  };
  check(spelled_out(Generation::gfx9, "vMv", "vvv vvv vvv"), 0, 12);
  check(spelled_out(Generation::gfx12, "vWv", "v-vv v-vv v-vv"), 8, 10);
  check(spelled_out(Generation::gfx9, "svl", "sl-v sl-v sl-v"), 8, 12);
}

TEST_CASE("gfx12: two barrier waits that left no token split one entry of the timeline in turn") {
  CHECK(timeline_of(spelled_out(Generation::gfx12, "sbsbs", "sss").waves.at(0)) ==
        "idle 8; exec 1; wait 7; exec 1; wait 7; exec 0");
}

TEST_CASE("a failure has the time of the first record that it leaves without a PC") {
  using enum StitchProblem;
  const auto failure = [](std::string_view waves) {
    return spelled_out(Generation::gfx11, "?ss?", waves).verdict.first_stitch_failure;
  };
  CHECK(failure("sss") == StitchFailure{no_code, {0x1010}, {24}});
  CHECK(failure("ss!s") == StitchFailure{tokens_lost, {0x1008}, {24}});
  CHECK(failure("sv!s") == StitchFailure{tokens_lost, {0x1000}, {8}});
  CHECK((name(no_entry) == "no_entry" && name(too_much_search) == "too_much_search"));
}

TEST_CASE("gfx9: an issue that never gets its type is a loss of tokens behind the instruction before it") {
  for (const bool is_first : {true, false}) {
    WaveScript trace(Generation::gfx9);
    trace.start();
    if (!is_first) trace.run(Category::salu);
    trace.at(20).issued();
    CHECK(trace.decoded({}, {"s_delay_alu 0", "s_add_u32 s0, 1", "v_nop"}).verdict.first_stitch_failure ==
          StitchFailure{StitchProblem::tokens_lost, {is_first ? 0x1000U : 0x1004U}, {20}});
  }
}

TEST_CASE("a wave without an end gets a notice of its missing PCs only if a trap explains that it has none") {
  for (const bool traps : {false, true}) {
    WaveScript trace(Generation::gfx9);
    must(trace.state.enable_markers());
    must(trace.state.load({.id = 1, .address = 0x800, .size = 0x1000}));
    trace.start();
    trace.run(Category::salu);
    if (traps) trace.run(Category::context);
    CHECK(trace.decoded({}, {"v_nop"}).notices ==
          std::vector{traps ? Notice::stitch_incomplete : Notice::wave_incomplete});
  }
}

TEST_CASE("gfx12: a barrier wait that left no token takes a cycle from an instruction that has two") {
  WaveScript trace(Generation::gfx12, {{Field::exclude_barrier_wait, 1}});
  trace.start();
  trace.at(10).inst(0);
  trace.at(11).inst(13);
  CHECK(instructions_of(trace.decoded({}, {"s_add_u32 s0, 1", "s_barrier_wait -1", "v_nop"}).waves.at(0)) ==
        "salu 10 0 1; immediate 11 0 1; valu 12 0 1");
}
