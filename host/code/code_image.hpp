// One code object in memory, and the names of its functions.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "core/base/function_ref.hpp"
#include "core/base/heap.hpp"
#include "core/base/limits.hpp"
#include "core/code/elf.hpp"
#include "core/code/marker_map.hpp"
#include "core/code/traits.hpp"
#include "host/code/llvm_tools.hpp"
#include "host/sys/diagnostic.hpp"

namespace wavescan::host {

/// Any number of threads may use it at once. What it returns lasts as long as it does.
class CodeImage {
 public:
  /// Throws if `bytes` is no code object. `name` is for messages, and `target` for a file that names no GPU.
  CodeImage(std::string name, std::vector<std::byte> bytes, std::optional<GpuTarget> target, LlvmTools& tools,
            Diagnostics& diagnostics);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const ElfFile& elf() const { return elf_; }
  [[nodiscard]] Bytes bytes() const { return bytes_; }
  /// Null for a generic target, and for one that we do not know.
  [[nodiscard]] const Chip* chip() const { return chip_; }
  /// The instruction set of its code. If the file does not say, it is `of_trace`.
  [[nodiscard]] std::optional<Isa> isa(std::optional<Isa> of_trace) const;

  /// `function` is one of `elf()`'s. Without llvm-cxxfilt this is its mangled name.
  [[nodiscard]] const std::string& demangled_name(const Function& function);
  /// Demangling all names of a large library is slow. So only `function` is demangled, together with the functions that
  /// are `expected` to be asked for next.
  void expect_name(const Function& function, FunctionRef<std::vector<const Function*>()> expected);

  /// Null if it has none. The names of functions are demangled.
  [[nodiscard]] const MarkerMap* markers();

 private:
  [[nodiscard]] std::vector<const Function*> next_batch(const Function& function);

  std::string name_;
  std::vector<std::byte> bytes_;
  LlvmTools& tools_;
  Diagnostics& diagnostics_;
  Memory memory_{heap, default_memory_budget};
  ElfFile elf_;
  const Chip* chip_;

  Lazy<std::optional<MarkerMap>> markers_;
  std::vector<std::string> marker_names_;

  std::mutex names_mutex_;
  std::map<const Function*, std::string> names_;
  std::set<const Function*> expected_;  ///< If it is empty, all are.
  unsigned demangler_runs_ = 0;
  unsigned demangler_failures_ = 0;
};

}  // namespace wavescan::host
