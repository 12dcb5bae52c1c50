// LLVM's disassembler as a second opinion on machine code.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "core/code/assembly_text.hpp"
#include "core/code/disassembly.hpp"
#include "core/code/elf_writer.hpp"
#include "tests/support/real_data.hpp"

namespace wavescan::support {

/// `code` lies at address 0. It gets no symbols, so branches are printed with their offsets.
inline Disassembly disassemble(Memory& memory, const Chip& chip, Bytes code) {
  std::string path = P_tmpdir "/wavescan-code-XXXXXX";
  const Buffer<std::byte> elf = must(write_elf(memory, chip.elf_machine, 0, code, {}));
  const int file = mkstemp(path.data());
  ensure(write(file, elf.span().data(), elf.size()) == std::ssize(elf.span()) && close(file) == 0);
  const std::string output = path + ".txt";
  const int status =
      std::system(("llvm-objdump-22 --disassemble --disassemble-zeroes " + path + " > " + output).c_str());
  const std::optional<std::string> text = read_text(output);
  std::remove(path.c_str());
  std::remove(output.c_str());
  if (status != 0) give_up("llvm-objdump-22 failed, or is not installed: see scripts/setup.sh");
  return must(Disassembly::parse(memory, *text));
}

inline std::string describe(const std::optional<InstructionTraits>& traits) {
  if (!traits) return "none";
  std::string text = "size " + std::to_string(traits->size) + ", token " + std::to_string(int(traits->token)) +
                     ", operation " + std::to_string(int(traits->operation)) + ", branch " +
                     std::to_string(traits->branch_words) + ", cycles " + std::to_string(traits->matrix_cycles);
  for (std::size_t index = 0; index < counter_count; ++index) {
    const auto counter = static_cast<Counter>(index);
    if (traits->raises.has(counter)) text += " +" + std::string(name(counter));
    if (const auto limit = traits->limit(counter))
      text += " " + std::string(name(counter)) + "=" + std::to_string(*limit);
  }
  return text;
}

/// What LLVM's text and size come to.
inline std::optional<InstructionTraits> traits_by_llvm(const InstructionText& line, Isa isa) {
  std::optional<InstructionTraits> traits = read_assembly(line.text, isa);
  if (traits) traits->size = static_cast<std::uint32_t>(line.size);
  return traits;
}

}  // namespace wavescan::support
