// What `llvm-objdump --disassemble` prints for an AMD GPU.
#pragma once

#include "core/base/buffer.hpp"
#include "core/code/instruction_source.hpp"

namespace wavescan {

struct DisassembledInstruction {
  std::uint64_t address = 0;
  InstructionText instruction;
  constexpr bool operator==(const DisassembledInstruction&) const = default;
};

/// Its views point into itself, and last as long as it does, even across a move.
class Disassembly {
 public:
  /// Only memory can fail. The output quotes names from the ELF file, which may hold line breaks, so a line that is not
  /// understood is passed over, as is an instruction that does not come after the one before.
  [[nodiscard]] static Result<Disassembly> parse(Memory& memory, std::string_view output);

  /// By address.
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] DisassembledInstruction at(std::size_t index) const;
  [[nodiscard]] std::optional<DisassembledInstruction> find(std::uint64_t address) const;

 private:
  struct Entry {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    std::size_t text_start = 0;
    std::size_t text_length = 0;
  };

  explicit Disassembly(Memory& memory) : entries_(memory), text_(memory) {}

  [[nodiscard]] Result<> take_instruction(std::string_view line);

  Buffer<Entry> entries_;
  Buffer<char> text_;
};

}  // namespace wavescan
