// The text and the source lines of instructions. They are for people, and no number depends on them.
#pragma once

#include <set>

#include "host/code/code_image.hpp"
#include "host/code/source_line.hpp"

namespace wavescan::host {

/// An instruction of a code object.
struct CodeInstruction {
  /// None if there is no image, if nothing says how its code is read, or if no instruction lies there.
  [[nodiscard]] static std::optional<CodeInstruction> at(const CodeImage* image, std::uint64_t elf_address,
                                                         std::optional<Isa> of_trace);

  const CodeImage* image = nullptr;
  std::uint64_t elf_address = 0;
  Isa isa;
  InstructionTraits traits;
  Bytes bytes;
};

/// Any number of threads may use it at once. What it returns lasts as long as it does, and the images outlive its use.
/// A tool that fails costs one diagnostic.
class CodeText {
 public:
  CodeText(LlvmTools& tools, Diagnostics& diagnostics) : tools_(tools), diagnostics_(diagnostics) {}

  // These two ask LLVM about exactly the given instructions, in as few runs as can be.
  void prepare_text(gsl::span<const CodeInstruction> instructions);
  void prepare_lines(gsl::span<const CodeInstruction> instructions);

  // Asked about an instruction that was not prepared, these three prepare the code around it.
  /// As LLVM prints it, which gives a branch its distance in words. Empty if LLVM does not know it or is not there.
  [[nodiscard]] std::string_view assembly(const CodeInstruction& instruction);
  /// The assembly, or else the class and the words. A branch has its target, counted from the `address` that is shown.
  [[nodiscard]] std::string text(const CodeInstruction& instruction, std::uint64_t address);
  [[nodiscard]] SourceChain source(const CodeInstruction& instruction);

 private:
  /// The ELF machine and the bytes, which are all that the text depends on.
  using Encoding = std::pair<std::uint8_t, std::string_view>;

  struct Lines {
    bool can_be_had = false;
    std::map<std::uint64_t, std::vector<SourceLine>> by_address;
  };

  /// Returns the encodings for which LLVM printed no line of the right size at the right address.
  std::vector<std::string_view> disassemble(std::uint8_t machine, const std::vector<std::string_view>& encodings,
                                            std::size_t gap_words);
  [[nodiscard]] Lines& lines_of(const CodeImage& image);
  void symbolize(const CodeImage& image, gsl::span<const std::uint64_t> addresses);

  LlvmTools& tools_;
  Diagnostics& diagnostics_;

  std::recursive_mutex text_mutex_;
  std::map<Encoding, std::string> texts_;
  std::set<std::uint8_t> failed_machines_;
  std::size_t text_misses_ = 0;

  std::recursive_mutex lines_mutex_;
  std::map<const CodeImage*, Lines> lines_;
  std::set<std::string> files_;
  std::size_t line_misses_ = 0;
};

}  // namespace wavescan::host
