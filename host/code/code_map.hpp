// From an address of one process to its code object, its kernel and its instruction.
#pragma once

#include <deque>

#include "core/code/listing.hpp"
#include "host/code/code_text.hpp"
#include "host/code/kernel.hpp"
#include "host/code/load_map.hpp"
#include "host/import/manifest.hpp"

namespace wavescan::host {

/// A code object's file, which is read when it is first needed.
struct CodeSlot {
  explicit CodeSlot(CodeFile code_file) : file(std::move(code_file)) {}

  /// What the file's name or first bytes tell.
  struct Head {
    std::optional<GpuTarget> target;
    bool is_bundle = false;
  };
  [[nodiscard]] const Head& head();
  /// Only the waves can show where it belongs or, for a bundle, which of its code objects does.
  [[nodiscard]] bool needs_trial() { return (file.id == 0 && !file.address) || head().is_bundle; }

  CodeFile file;
  bool is_given = false;   ///< By the user.
  bool is_fitted = false;  ///< A trial found its id or address.
  Lazy<std::vector<std::shared_ptr<CodeImage>>> images;

 private:
  Lazy<Head> head_;
};

/// Code files, by what is known of where they belong.
struct CodeSlots {
  explicit CodeSlots(const std::vector<CodeFile>& files);
  CodeSlot& add(const CodeFile& file);

  std::deque<CodeSlot> all;
  std::map<std::uint64_t, CodeSlot*> by_id;
  std::map<std::uint64_t, CodeSlot*> by_address;
};

/// All that is known of where a PC points.
struct CodeLocation {
  /// As it is shown. A GPU address stays one unless it lies in a code object that has an id.
  Pc pc;
  std::uint64_t elf_address = 0;
  CodeSlot* slot = nullptr;  ///< Null if there is no file for it.
  /// If a GPU address was translated: the object that was loaded there.
  std::optional<CodeObject> loaded;
};

/// What the processes of one input share: the code that the user gave, and the tools.
struct SharedCode {
  /// `target` is the GPU that the user named. `objdump` outranks $WAVESCAN_OBJDUMP.
  SharedCode(const GivenCode& code, std::optional<GpuTarget> target, std::optional<std::string> objdump,
             Diagnostics& sink);

  CodeSlots given;
  std::optional<GpuTarget> given_target;
  LlvmTools tools;
  Diagnostics& diagnostics;
  CodeText text{tools, diagnostics};
  /// Set once the files that need a trial have had it: what is wrong with the given ones.
  Lazy<std::vector<Diagnostic>> misfits;
  Memory listing_memory{heap, default_memory_budget};
  Listing listing{listing_memory};
};

/// Any number of threads may use it at once. A file that cannot be read costs a diagnostic.
class CodeMap {
 public:
  /// Code from the user comes first, then the process's own code, then the `loose` code of its folder. All three
  /// arguments outlive the map.
  CodeMap(const Process& process, SharedCode& shared, CodeSlots& loose);

  [[nodiscard]] const Results& results() const { return process_.results; }
  /// The agent with this id. If there is none but all agents are the same chip, an agent of that chip without an id.
  [[nodiscard]] std::optional<AgentEntry> agent_of(std::optional<std::uint64_t> agent) const;
  /// The GPUs that the code objects were built for, but for generic targets.
  [[nodiscard]] const std::vector<GpuTarget>& targets_of_code();
  /// Several for a bundle, and none if the file cannot be read.
  [[nodiscard]] const std::vector<std::shared_ptr<CodeImage>>& images(CodeSlot& slot);
  /// Null if it cannot be read, or is a bundle with several code objects that could be meant.
  [[nodiscard]] CodeImage* image(CodeSlot* slot);
  [[nodiscard]] bool has_files() const;
  /// From the user, from a trial or from the results file.
  [[nodiscard]] bool has_load_addresses() const;

  /// The given ones first.
  [[nodiscard]] std::vector<CodeSlot*> files_to_try();
  /// It outranks all other files. No other thread may be using the map.
  void add_fitted(CodeFile file, std::shared_ptr<CodeImage> image);

  /// For a PC that names its code object.
  [[nodiscard]] CodeLocation resolve(Pc pc) const;
  // For a GPU address, by each source of load addresses.
  [[nodiscard]] CodeLocation resolve_in(const CodeObject& object, std::uint64_t address) const;
  [[nodiscard]] std::optional<CodeLocation> resolve_as_given(std::uint64_t address);
  [[nodiscard]] std::optional<CodeLocation> resolve_by_results(std::uint64_t address) const;

  // These three give null if there is none.
  [[nodiscard]] const Function* function_at(const CodeLocation& location);
  /// The kernels at the `expected` locations are likely to be asked for too.
  [[nodiscard]] const Kernel* kernel_at(const CodeLocation& location,
                                        FunctionRef<std::vector<CodeLocation>()> expected);
  /// The results file's kernel whose entry is there.
  [[nodiscard]] const std::pair<const Pc, KernelSymbol>* listed_kernel(const CodeLocation& location) const;

 private:
  [[nodiscard]] std::optional<CodeLocation> resolve_in(CodeSlot& slot, std::uint64_t base, std::uint64_t address);

  const Process& process_;
  SharedCode& shared_;
  CodeSlots own_;
  CodeSlots fitted_{{}};
  std::array<CodeSlots*, 4> by_rank_;
  CodeSlot* without_id_ = nullptr;  ///< In a cut: the file of the results file's code object 0.
  LoadMap listed_loads_;
  Lazy<std::vector<GpuTarget>> targets_;

  std::mutex kernels_mutex_;
  std::map<const void*, Kernel> kernels_;  ///< By the Function or the KernelSymbol that it was made from.
};

}  // namespace wavescan::host
