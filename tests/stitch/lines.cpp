// What stitching makes of a single line of code.
#include <doctest/doctest.h>

#include "core/stitch/code_graph.hpp"
#include "core/stitch/record_edits.hpp"
#include "tests/support/must.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// It has the same line at every address.
struct OneLine final : InstructionSource {
  Result<MachineCode> code_at(Pc /*pc*/) override { return code; }
  Result<std::optional<InstructionText>> read(Pc /*pc*/) override { return text; }

  /// The size is 99 if the line is of no use.
  InstructionTraits traits(const TraceOptions& options = {}) {
    TestMemory memory;
    CodeGraph graph(memory, options, this);
    must(graph.start(Generation::gfx9));
    must(graph.find({0x100}));
    const InstructionTraits* const found = graph.traits_at({0x100});
    return found != nullptr ? *found : InstructionTraits{.size = 99};
  }

  MachineCode code;
  InstructionText text;
};

}  // namespace

TEST_CASE("a line has at least 4 bytes, unless it ends the program and has none, and its size fits 32 bits") {
  for (const auto& [text, size] : {std::pair<InstructionText, std::uint32_t>{{"v_nop", 0}, 4},
                                   {{"v_nop", 3}, 4},
                                   {{"s_delay_alu 0", 12}, 12},
                                   {{"s_endpgm", 0}, 0},
                                   {{"s_endpgm", 1}, 4},
                                   {{"v_nop", 0xFFFF'FFFF}, 0xFFFF'FFFF},
                                   {{"v_nop", 0x1'0000'0000}, 99}}) {
    OneLine source;
    source.text = text;
    CHECK(source.traits().size == size);
  }
}

TEST_CASE("code is read for the GPU that its file names, or else for the one that the options name") {
  const ByteVector bytes = from_hex("0000EED3 00050204");  // v_mfma_f64_16x16x4_f64 takes twice as long on gfx950.
  const auto cycles = [&](std::string_view file, std::optional<GpuTarget> target) {
    OneLine source;
    source.code = {bytes, find_chip(file)};
    return unsigned{source.traits({.target = target}).matrix_cycles};
  };
  const GpuTarget mi350{9, 5, 0};
  CHECK(cycles("gfx942", mi350) == 32);
  CHECK(cycles("gfx950", std::nullopt) == 64);
  CHECK(cycles("gfx9-4-generic", mi350) == 64);
  CHECK(cycles("", mi350) == 64);
}

TEST_CASE("a wait for a named barrier may leave no record, and release 0.1.6 takes padding and waits as any line") {
  CHECK(may_leave_no_record({.token = TokenClass::immediate, .operation = Operation::other_barrier_wait}));
  CHECK(!may_leave_no_record({.token = TokenClass::immediate, .operation = Operation::barrier_signal}));
  const InstructionTraits padding{.token = TokenClass::salu, .operation = Operation::padding};
  CHECK((agreeing(padding, {}) == 0 && agreeing(padding, quirks_of_0_1_6) == only(Category::salu)));
  CHECK(is_in(agreeing({.token = TokenClass::immediate, .operation = Operation::wait}, quirks_of_0_1_6),
              Category::message));
}

TEST_CASE("a wide move that ran lasts at least two cycles past its stall, and one that was skipped is left alone") {
  TestMemory memory;
  OpenWave wave(memory);
  RecordEdits edits(memory);
  for (const Instruction& record :
       {Instruction::of(Category::valu, {10}, 3, 4), Instruction::of(Category::valu, {20}, 0, 4),
        Instruction::of(Category::immediate, {30}, 0, 1)}) {
    must(edits.add(wave.instructions.size(), RecordEdits::Edit::wide_move));
    must(wave.instructions.push(record));
  }
  edits.apply(wave);
  CHECK(std::ranges::equal(wave.instructions.list().durations, std::array<std::int64_t, 3>{5, 4, 1}));
}
