// One code object in memory: its functions, and the text of those that are asked about.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "core/base/heap.hpp"
#include "core/base/limits.hpp"
#include "core/code/disassembly.hpp"
#include "core/code/elf.hpp"
#include "host/code/llvm_tools.hpp"
#include "host/sys/diagnostic.hpp"

namespace wavescan::host {

/// Any number of threads may use it at once. What it returns lasts as long as it does.
class CodeImage {
 public:
  /// Throws if `bytes` is no code object. `name` is for messages, and `target` for a file that names no GPU.
  CodeImage(std::string name, std::vector<std::byte> bytes, std::optional<GpuTarget> target, LlvmTools& tools,
            Diagnostics& diagnostics, Allocator allocator = heap);

  [[nodiscard]] const ElfFile& elf() const { return elf_; }
  [[nodiscard]] Bytes bytes() const { return bytes_; }
  /// Null for a generic target, and for one that we do not know.
  [[nodiscard]] const Chip* chip() const { return chip_; }

  /// The first question about a function disassembles it. If that fails there is a diagnostic, and no further attempt.
  [[nodiscard]] std::optional<DisassembledInstruction> instruction_at(std::uint64_t address);

  /// `function` is one of `elf()`'s. Without llvm-cxxfilt this is its mangled name.
  [[nodiscard]] std::string_view demangled_name(const Function& function);

 private:
  struct Stretch {
    std::uint64_t end = 0;
    Disassembly text;
  };

  [[nodiscard]] const Stretch* stretch_at(std::uint64_t address) const;
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> range_around(std::uint64_t address) const;
  [[nodiscard]] std::expected<std::string, ToolProblem> run_objdump(std::uint64_t start, std::uint64_t stop);

  std::string name_;
  std::vector<std::byte> bytes_;
  LlvmTools& tools_;
  Diagnostics& diagnostics_;
  Memory memory_;
  ElfFile elf_;
  const Chip* chip_;

  std::mutex text_mutex_;
  std::map<std::uint64_t, Stretch> stretches_;
  bool has_failed_ = false;

  std::mutex names_mutex_;
  std::map<const Function*, std::string> names_;
  unsigned demangler_failures_ = 0;
};

}  // namespace wavescan::host
