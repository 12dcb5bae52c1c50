// What `llvm-objdump --disassemble --line-numbers` prints for an AMD GPU.
#pragma once

#include "core/base/buffer.hpp"
#include "core/code/instruction_source.hpp"

namespace wavescan {

struct SourceLine {
  std::string_view file;  ///< Empty if unknown. Of inlined code, the innermost function's.
  std::uint64_t line = 0;
  constexpr bool operator==(const SourceLine&) const = default;
};

struct DisassembledInstruction {
  std::uint64_t address = 0;
  InstructionText instruction;
  SourceLine source;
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
  struct Slice {
    std::size_t start = 0;
    std::size_t length = 0;
  };
  struct Entry {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    Slice text;
    Slice file;
    std::uint64_t line = 0;
  };

  explicit Disassembly(Memory& memory) : entries_(memory), text_(memory) {}

  [[nodiscard]] std::string_view view(Slice slice) const;
  [[nodiscard]] Result<Slice> keep(std::string_view text);
  [[nodiscard]] Result<> take_source(std::string_view line, Entry& next);
  [[nodiscard]] Result<> take_instruction(std::string_view line, Entry next);

  Buffer<Entry> entries_;
  Buffer<char> text_;
};

}  // namespace wavescan
