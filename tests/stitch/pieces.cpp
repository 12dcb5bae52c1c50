// Long waves in pieces: joined, they are the whole waves.
#include <doctest/doctest.h>

#include "tests/support/kernel_run.hpp"
#include "tests/support/profiled.hpp"
#include "tests/support/real_data.hpp"
#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// Returns how many pieces there were.
std::size_t check_pieces(Bytes trace, InstructionSource* source, std::size_t piece_bytes) {
  DecodeSettings settings{.source = source};
  const Decoded whole = decode(trace, settings);
  settings.wanted.piece_bytes = piece_bytes;
  const Decoded joined = decode(trace, settings);
  CHECK(static_cast<const Records&>(joined) == whole);
  CHECK(joined.verdict == whole.verdict);
  settings.longest_chunk = 700;
  CHECK(decode(trace, settings).pieces == joined.pieces);

  TestMemory memory;
  const Profiled of_whole = profile_of(memory, trace, source, false);
  const Profiled of_pieces = profile_of(memory, trace, source, false, piece_bytes);
  CHECK(of_pieces.is_exact);
  CHECK(of_pieces.rows == of_whole.rows);
  for (const auto& [entry, counts] : of_whole.kernels)
    CHECK(of_pieces.kernels.at(entry).traced_waves == counts.traced_waves);
  return joined.pieces;
}

std::string listing_from(const std::vector<std::string>& code, std::uint64_t address = 0x1000) {
  std::string text;
  for (const std::string& line : code) {
    std::array<char, 32> columns{};
    std::snprintf(columns.data(), columns.size(), "0x%zx\t0\t4\t", std::exchange(address, address + 4));
    text += columns.data() + line + '\n';
  }
  return text;
}

}  // namespace

TEST_CASE("pieces give the records and the profile of whole waves") {
  for (const Generation generation : all_generations) {
    const KernelRun run = run_kernel(generation, 7, {.most_turns = 60});
    TestMemory memory;
    Listing listing = listing_of(memory, run.listing);
    CHECK(check_pieces(run.trace, &listing, 100) > 50);
    CHECK(check_pieces(run.trace, nullptr, 1000) > 10);
  }
}

TEST_CASE("a piece may end anywhere in a loop with a barrier wait that leaves no token") {
  using enum Category;
  WaveScript trace(Generation::gfx12, {{Field::exclude_barrier_wait, 1}});
  trace.start();
  for (int turn = 0; turn < 200; ++turn) {
    for (const Category category : {salu, immediate, valu, valu, lds, jump}) trace.run(category);
  }
  trace.end();
  TestMemory memory;
  Listing listing = listing_of(memory, listing_from({"s_add_u32 s0, 1", "s_barrier_wait -1", "s_nop 0", "v_nop",
                                                     "v_mov_b64 v0", "ds_read_b32 v0", "s_branch 65529"}));
  for (std::size_t bytes = 9; bytes < 40; ++bytes) CHECK(check_pieces(trace.bytes(), &listing, bytes) > 50);
}

TEST_CASE("a piece ends before a barrier wait that only later records show to have left a token") {
  WaveScript trace(Generation::gfx12, {{Field::exclude_barrier_wait, 1}});
  trace.start();
  trace.run(Category::salu);
  for (int count = 0; count < 61; ++count) trace.run(Category::immediate);
  trace.run(Category::salu);
  trace.end();
  std::vector<std::string> code{"s_add_u32 s0, 1", "s_barrier_wait -1"};
  code.insert(code.end(), 60, "s_nop 0");
  code.insert(code.end(), {"s_add_u32 s0, 1", "s_endpgm"});
  TestMemory memory;
  Listing listing = listing_of(memory, listing_from(code));
  CHECK(decode(trace.bytes(), {.source = &listing}).verdict.instructions_with_pc == 63);
  CHECK(check_pieces(trace.bytes(), &listing, 20) == 1);
}

TEST_CASE("a piece may end between an indirect jump and its target") {
  WaveScript trace(Generation::gfx12);
  trace.start();
  for (int turn = 0; turn < 60; ++turn) {
    trace.wait(8);
    trace.inst(5);
    trace.jump_target(0x1000);
  }
  trace.end();
  TestMemory memory;
  Listing listing = listing_of(memory, listing_from({"s_setpc_b64 s[0:1]"}));
  CHECK(decode(trace.bytes(), {.source = &listing}).verdict.instructions_with_pc == 60);
  CHECK(check_pieces(trace.bytes(), &listing, 50) > 5);
}

TEST_CASE("a wave gives a piece as soon as it has a record beyond the 17 that stay") {
  for (const std::size_t records : {17U, 18U}) {
    WaveScript trace(Generation::gfx12);
    trace.start();
    for (std::size_t count = 0; count < records; ++count) trace.run(Category::salu);
    must(trace.tokens.pad(600));
    trace.end();
    CHECK(decode(trace.bytes(), {.wanted = {.instructions = true, .piece_bytes = 200}}).pieces == records - 17);
  }
}

TEST_CASE("a wave comes back from unknown code in a later piece") {
  WaveScript trace(Generation::gfx12);
  trace.start();
  for (const std::uint64_t target : {0x9000U, 0x1004U}) {
    trace.inst(5);
    trace.jump_target(target);
    for (int count = 0; count < 100; ++count) trace.run(Category::valu);
  }
  trace.end();
  std::vector<std::string> code(101, "v_add_f32 v0, v1");
  code[0] = "s_swappc_b64 s[0:1], s[2:3]";
  TestMemory memory;
  Listing listing = listing_of(memory, listing_from(code));
  CHECK(decode(trace.bytes(), {.source = &listing}).verdict.instructions_with_pc == 101);
  CHECK(check_pieces(trace.bytes(), &listing, 40) > 5);
}

TEST_CASE("gfx9: a piece may end among pending issues and their stalls, and before a replay") {
  WaveScript trace(Generation::gfx9);
  trace.start();
  for (std::uint64_t turn = 0; turn < 30; ++turn) {
    trace.at(100 * turn + 8).stalled();
    trace.at(100 * turn + 16).issued();
    trace.at(100 * turn + 24).stalled();
    trace.at(100 * turn + 32).issued();
    trace.inst(14);
    trace.inst(5);
    trace.at(100 * turn + 60).issued();
    trace.inst(24);  // It replays the first of the two.
  }
  const Decoded joined = decode(trace.bytes(), {.wanted = {.instructions = true, .piece_bytes = 14}});
  CHECK(joined.pieces > 20);
  CHECK(joined.waves == trace.decoded().waves);
}

TEST_CASE("a loss in a later piece ends a wave's PCs, and wrong code there takes all of them from the verdict") {
  std::vector<std::string> code(50, "s_add_u32 s0, 1");
  code.emplace_back("s_cbranch_scc0 0");
  TestMemory memory;
  Listing listing = listing_of(memory, listing_from(code));
  struct Case {
    bool loses, is_tolerant;
    std::uint64_t with_pc, wrong_waves;
  };
  for (const Case& each : {Case{true, false, 40, 0}, Case{false, false, 0, 1}, Case{false, true, 50, 1}}) {
    WaveScript trace(Generation::gfx12);
    trace.start();
    for (int count = 0; count < 100; ++count) {
      if (each.loses && count == 40) trace.lose_packets();
      trace.run(Category::salu);
    }
    const Decoded all = decode(trace.bytes(), {.options = {.quirks = {.wrong_code_tolerated = each.is_tolerant}},
                                               .wanted = {.instructions = true, .no_timeline = true, .piece_bytes = 30},
                                               .source = &listing});
    CHECK((all.pieces > 5 && all.waves.at(0).timeline.empty()));
    CHECK(all.verdict.instructions_with_pc == each.with_pc);
    CHECK(all.verdict.instructions_without_pc == 100 - each.with_pc);
    CHECK(all.verdict.waves_with_wrong_code == each.wrong_waves);
  }
}

TEST_CASE("in pieces, memory does not follow a wave's length") {
  for (const Generation generation : {Generation::gfx9, Generation::gfx11}) {
    const auto peak = [&](std::size_t turns, std::size_t piece_bytes) {
      const KernelRun run = run_kernel(generation, 3, {.waves = 2, .most_turns = turns});
      TestMemory listing_memory;
      Listing listing = listing_of(listing_memory, run.listing);
      TestMemory memory;
      CHECK(profile_of(memory, run.trace, &listing, false, piece_bytes).is_exact);
      return memory.peak();
    };
    CHECK(peak(4000, 2048) < peak(400, 2048) * 5 / 4);
    CHECK(peak(4000, 0) > peak(400, 0) * 2);
  }
}

TEST_SUITE("real") {
  TEST_CASE("every real trace is the same in pieces") {
    std::size_t pieces = 0;
    const std::vector<RealTrace> traces = real_traces();
    for (const RealTrace& trace : traces) {
      CAPTURE(trace.name);
      TestMemory memory;
      Listing listing = listing_of(memory, *read_text(trace.folder() + "/isa.tsv"));
      const ByteVector bytes = trace.bytes();
      pieces += check_pieces(bytes, &listing, std::max<std::size_t>(64, bytes.size() / 200));
    }
    CHECK((traces.empty() || pieces > 5000));
  }
}
