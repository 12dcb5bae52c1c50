// PCs from machine code, and telling a trace's own code object from others.
#include <doctest/doctest.h>

#include <memory>

#include "core/code/elf_writer.hpp"
#include "core/stitch/code_trial.hpp"
#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

constexpr std::uint8_t gfx803 = 0x2A, gfx942 = 0x4C, gfx1100 = 0x41, gfx9_4_generic = 0x5F, future_gpu = 0xF0;

/// s_mov_b32 s0, 0x12345; then a loop of an opcode that no GPU has and s_cbranch_scc0; s_endpgm; s_nop as padding.
constexpr std::string_view looping_kernel = "FF0080BE45230100 00FE017E FEFF84BF 000081BF 000080BF";

/// Its code lies at ELF address 0x100.
struct TinyObject {
  TinyObject(std::uint8_t machine, std::string_view hex)
      : file(must(write_elf(memory, machine, 0x100, from_hex(hex), std::array{Function{0x100, 0, "a_label"}}))) {}

  TestMemory memory;
  Buffer<std::byte> file;
  ElfFile elf = must(ElfFile::parse(memory, file.span()));
};

/// One wave, which begins at 0x1000 and takes two turns of the loop.
ByteVector looping_trace(bool has_marker) {
  using enum Category;
  WaveScript trace(Generation::gfx9);
  must(trace.state.enable_markers());
  if (has_marker) must(trace.state.load({.id = 9, .address = 0xF00, .size = 0x1000}));
  trace.start();
  for (const Category category : {salu, valu, jump, valu, next, message}) trace.run(category);
  trace.end();
  return trace.bytes();
}

Decoded decoded_with(const TinyObject& object) {
  TestMemory memory;
  ElfSource source(memory);
  must(source.add(object.elf, 0, 0xF00));
  return decode(looping_trace(false), {.source = &source});
}

CodeFit fit_of(const TinyObject& object, Bytes trace, std::uint64_t id, std::optional<std::uint64_t> load_address) {
  TestMemory memory;
  const auto trial =
      std::make_unique<CodeTrial>(memory, TraceOptions{.quirks = quirks_of_0_1_6}, object.elf, id, load_address);
  must(trial->feed(trace, true));
  CHECK(trial->is_settled() == (trial->fit().other_waves != 0));
  return trial->fit();
}

}  // namespace

TEST_CASE("machine code gives PCs, though it has a label and an unknown opcode") {
  for (const std::uint8_t machine : {gfx942, gfx9_4_generic, future_gpu, std::uint8_t{0}}) {
    CHECK(lines_of(decoded_with({machine, looping_kernel}).waves.at(0)) == "0 2 3 2 3 4");
  }
}

TEST_CASE("code for another generation is wrong code, whatever its bytes") {
  for (const std::uint8_t machine : {gfx803, gfx1100}) {
    const Verdict verdict = decoded_with({machine, looping_kernel}).verdict;
    CHECK((verdict.instructions_with_pc == 0 && verdict.waves_with_wrong_code == 1));
    CHECK(verdict.first_stitch_failure->pc == Pc{0x1000});
  }
}

TEST_CASE("release 0.1.6 takes code for another generation to be missing") {
  const TinyObject object(gfx1100, looping_kernel);
  TestMemory memory;
  ElfSource source(memory);
  must(source.add(object.elf, 0, 0xF00));
  const Verdict verdict =
      decode(looping_trace(false), {.options = {.quirks = quirks_of_0_1_6}, .source = &source}).verdict;
  CHECK(verdict.first_stitch_failure == StitchFailure{StitchProblem::no_code, {0x1000}, {8}});
}

TEST_CASE("no instruction lies at an address that is no multiple of 4") {
  const TinyObject object(gfx942, "0000 800080BE 0000");
  TestMemory memory;
  ElfSource source(memory);
  must(source.add(object.elf, 9, std::nullopt));
  WaveScript trace(Generation::gfx9);
  must(trace.state.enable_markers());
  must(trace.state.load({.id = 9, .address = 0xEFE, .size = 0x1000}));
  trace.start();
  trace.run(Category::salu);
  CHECK(decode(trace.bytes(), {.source = &source}).verdict.first_stitch_failure ==
        StitchFailure{StitchProblem::no_code, {0x102, 9}, {8}});
}

TEST_CASE("a walk does not run into the padding behind a shorter kernel") {
  const Verdict verdict = decoded_with({gfx942, "800080BE 000081BF 000080BF 000080BF"}).verdict;
  CHECK(verdict.first_stitch_failure->problem == StitchProblem::mismatch);
  CHECK(verdict.instructions_with_pc == 0);
}

TEST_CASE("a trial tells whether a code object fits the waves that ran in its place") {
  const TinyObject own(gfx942, looping_kernel);
  const CodeFit fitting{.fitting_waves = 1, .fitting_instructions = 6};
  const CodeFit refuted{.other_waves = 1};
  CHECK((fitting.fits() && !refuted.fits() && refuted.is_decided() && !CodeFit{}.fits() && !CodeFit{}.is_decided()));
  CHECK((fitting.is_decided() && !CodeFit{1, 6, 1}.fits()));
  CHECK(fit_of(own, looping_trace(true), 9, std::nullopt) == fitting);
  CHECK(fit_of(own, looping_trace(false), 0, 0xF00) == fitting);
  CHECK(fit_of(own, looping_trace(true), 8, std::nullopt) == CodeFit{});
  CHECK(fit_of(own, looping_trace(false), 9, 0x8000) == CodeFit{});
  CHECK(fit_of(own, looping_trace(false), 0, 0xF80) == refuted);
  CHECK(fit_of({gfx942, "800080BE 800080BE 0000007E FEFF84BF 000081BF"}, looping_trace(true), 9, {}) == refuted);
  CHECK(fit_of({gfx942, "800080BE 0000007E"}, looping_trace(true), 9, {}) == refuted);
}

TEST_CASE("a trial's place reaches from the load address up to the end of the code object") {
  const TinyObject own(gfx942, looping_kernel);
  const std::uint64_t just_before = 0x1000 - own.elf.load_size();
  CHECK(fit_of(own, looping_trace(false), 0, 0x1000) == CodeFit{.other_waves = 1});
  CHECK(fit_of(own, looping_trace(false), 0, just_before + 4) == CodeFit{.other_waves = 1});
  CHECK(fit_of(own, looping_trace(false), 0, just_before) == CodeFit{});
}

TEST_CASE("a trial counts each wave in pieces once, by all its instructions, and a trap is none of them") {
  const TinyObject own(gfx942, looping_kernel);
  for (const Category last : {Category::next, Category::lds}) {
    WaveScript trace(Generation::gfx9);
    trace.start();
    trace.start({.slot = 1});  // It runs other code from its first instruction on.
    trace.run(Category::salu);
    trace.run(Category::context);
    trace.inst(7);
    trace.jump_target(0x1008);
    for (int turn = 1; turn <= 50; ++turn) {
      trace.run(Category::valu);
      trace.run(turn < 50 ? Category::jump : last);
      trace.immediate(1);
    }
    trace.end();
    TestMemory memory;
    const auto trial = std::make_unique<CodeTrial>(memory, TraceOptions{}, own.elf, 0U, std::uint64_t{0xF00}, 100U);
    must(trial->feed(trace.bytes(), true));
    CHECK(trial->fit() == (last == Category::next ? CodeFit{1, 101, 1} : CodeFit{0, 0, 2}));
  }
}

TEST_CASE("a trial is settled once 65,536 instructions have fitted") {
  std::string pauses;
  for (int count = 0; count < 256; ++count) pauses += "000080BF";
  const TinyObject own(gfx942, pauses);
  WaveScript trace(Generation::gfx9);
  const std::size_t preamble = trace.bytes().size();
  for (std::uint8_t slot = 0; slot < 8; ++slot) trace.start({.slot = slot});
  for (int count = 0; count < 256; ++count) trace.put(Kind::issue, {{Field::delta, 1}, {Field::slots, 0xFFFF}});
  for (std::uint8_t slot = 0; slot < 8; ++slot) trace.end({.slot = slot});
  const ByteVector bytes = trace.bytes();
  TestMemory memory;
  const auto trial = std::make_unique<CodeTrial>(memory, TraceOptions{}, own.elf, 0U, std::uint64_t{0xF00});
  must(trial->feed(bytes, false));
  for (int round = 1; round < 32; ++round) {
    CHECK(!trial->is_settled());
    must(trial->feed(Bytes(bytes).subspan(preamble), round == 31));
  }
  CHECK((trial->is_settled() && trial->fit() == CodeFit{256, 65536, 0}));
}

TEST_CASE("a code object may be loaded at address 0") {
  CHECK(load_address_by_entry({.address = 0x1900}, 0x1900) == 0U);
}

TEST_CASE("a kernel's entry gives the load address, which is that of a page") {
  const Function kernel{.address = 0x1900};
  CHECK(load_address_by_entry(kernel, 0x7000'1900) == 0x7000'0000);
  CHECK(load_address_by_entry(kernel, 0x7000'1A00) == 0x7000'0000);
  CHECK(!load_address_by_entry(kernel, 0x7000'1B00));
  CHECK(!load_address_by_entry(kernel, 0x900));
}
