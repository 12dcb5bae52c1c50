// The instruction reader on real code objects, against llvm-objdump, and on the published cycles of matrix
// instructions.
#include <doctest/doctest.h>

#include <filesystem>

#include "core/base/text.hpp"
#include "core/code/machine_code.hpp"
#include "tests/code/llvm_oracle.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

struct Agreement {
  std::size_t equal = 0;
  std::size_t rejected_by_llvm = 0;
};

/// Goes through the code by our own sizes. No dword may be left over, and each branch lands on an instruction.
void compare_with_llvm(Bytes code, const Chip& chip, Agreement& agreement) {
  TestMemory memory;
  const Isa isa{chip.target.generation(), &chip};
  const Disassembly listing = disassemble(memory, chip, code);
  std::vector<bool> starts(code.size() + 1);
  std::vector<std::uint64_t> targets;
  for (std::size_t at = 0; at < code.size();) {
    const std::optional<InstructionTraits> ours = read_instruction(code.subspan(at), isa);
    REQUIRE(ours.has_value());
    const std::optional<DisassembledInstruction> line = listing.find(at);
    const std::optional<InstructionTraits> theirs = line ? traits_by_llvm(line->instruction, isa) : std::nullopt;
    if (theirs == ours) {
      ++agreement.equal;
    } else if (isa.generation == Generation::gfx1250 && (!theirs || line->instruction.text.contains("_ld_scale"))) {
      ++agreement.rejected_by_llvm;
    } else {
      FAIL_CHECK(at, ": ", line ? line->instruction.text : "", "\n", describe(ours), "\n", describe(theirs));
    }
    if (ours->token == TokenClass::branch) targets.push_back(ours->branch_target(at));
    starts[at] = true;
    at += ours->size;
  }
  for (const std::uint64_t target : targets) CHECK((target < starts.size() && starts[target]));
}

}  // namespace

TEST_SUITE("real") {
  TEST_CASE("real code objects are read as llvm-objdump reads them") {
    const std::optional<std::string> root = real_path("code");
    if (!root) return;
    Agreement agreement;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(*root)) {
      if (entry.path().extension() != ".co" && entry.path().extension() != ".hsaco") continue;
      CAPTURE(entry.path().string());
      TestMemory memory;
      const ByteVector file = read_file(entry.path());
      const ElfFile elf = must(ElfFile::parse(memory, file));
      for (const Section& section : elf.sections()) {
        if (section.is_code) compare_with_llvm(section.bytes, *find_code_target(elf.machine()), agreement);
      }
    }
    MESSAGE(agreement.equal, " instructions are equal; LLVM rejects ", agreement.rejected_by_llvm, " of gfx1250");
    CHECK(agreement.equal > 30'000);
    CHECK(agreement.rejected_by_llvm < agreement.equal / 20);
  }

  TEST_CASE("every matrix instruction has its published cycles, by its name and by its opcode") {
    const std::optional<std::string> path = real_path("spec/matrix-cycles.tsv");
    if (!path) return;
    const std::string table = *read_text(*path);
    std::size_t rows = 0;
    for (std::string_view rest = after(table, table.find('\n') + 1); !rest.empty(); ++rows) {
      std::string_view row = take_until(rest, '\n');
      CAPTURE(row);
      const std::string_view gpu = take_until(row, '\t');
      const Chip& chip = *find_chip(gpu.size() == 5 ? std::string(gpu) + "00" : std::string(gpu));
      const Isa isa{chip.target.generation(), &chip};
      std::string text(take_until(row, '\t'));
      const std::uint64_t opcode = *parse_unsigned(take_until(row, '\t'), 10);
      const std::uint64_t cycles = *parse_unsigned(take_until(row, '\t'), 10);
      std::uint64_t word = (isa.generation == Generation::gfx9 ? 0xD380'0000 : 0xCC00'0000) | opcode << 16U;
      if (row.contains("both 2 or more")) {
        text += " v0 cbsz:2 blgp:3";
        word |= bits(10, 8).put(2) | bits(63, 61).put(3);
      } else if (row.contains("both formats")) {
        text += " v0 matrix_a_fmt:MATRIX_FMT_FP4 matrix_b_fmt:MATRIX_FMT_FP4";
        word |= 0x6000;
      }
      CHECK(read_assembly(text, isa)->matrix_cycles == cycles);
      CHECK(read_instruction(to_bytes(word), isa)->matrix_cycles == cycles);
    }
    CHECK(rows == 219);
  }
}
