// The code objects and the results file of one process. Each is opened when it is first needed.
#pragma once

#include <deque>
#include <memory>

#include "core/code/listing.hpp"
#include "host/code/code_image.hpp"
#include "host/code/kernel.hpp"
#include "host/code/load_map.hpp"
#include "host/import/layout.hpp"
#include "host/import/results_file.hpp"

namespace wavescan::host {

/// A code object's file.
struct CodeSlot {
  explicit CodeSlot(CodeFile code_file) : file(std::move(code_file)) {}

  CodeFile file;
  Lazy<std::unique_ptr<CodeImage>> image;
};

/// All that is known of where a PC points.
struct CodePlace {
  /// As it is shown. A GPU address stays one unless it lies in a code object that has an id.
  Pc pc;
  std::uint64_t elf_address = 0;
  CodeSlot* slot = nullptr;  ///< Null if there is no file for it.
  /// If a GPU address was translated, by this object's place.
  std::optional<CodeObject> loaded;
};

/// The code files of one folder that name no process. All of its processes share them.
struct LooseCode {
  explicit LooseCode(const std::vector<CodeFile>& files);

  std::deque<CodeSlot> slots;
  std::map<std::uint64_t, CodeSlot*> by_id;
  std::vector<CodeSlot*> without_id;
};

/// For the code that the user names, which must be there whether it is needed or not. Without a path, the listing is
/// empty.
void require_readable(const std::vector<CodeFile>& files);
[[nodiscard]] Listing read_listing(Memory& memory, const std::optional<std::string>& path);

/// Any number of threads may use it at once. A file that cannot be read costs a warning.
class ProcessCode {
 public:
  /// `given` outranks the process's own files, and those the `loose` ones. `trace_name` tells which process of a
  /// results file this is.
  ProcessCode(const Process& process, const std::vector<CodeFile>& given, std::string trace_name,
              std::optional<GpuTarget> target, LlvmTools& tools, Warnings& warnings, const LooseCode* loose = nullptr);

  /// Empty if there is no such file.
  [[nodiscard]] const Results& results();
  /// The GPU: the results' agent with this id, or what the code objects' names say, or the chip that all agents are.
  [[nodiscard]] std::optional<GpuTarget> target_of(std::optional<std::uint64_t> agent);
  [[nodiscard]] const AgentEntry* agent_of(std::optional<std::uint64_t> agent);
  /// Null if it cannot be read.
  [[nodiscard]] CodeImage* image(CodeSlot& slot);

  /// For a PC that names its code object.
  [[nodiscard]] CodePlace place(Pc pc);
  // For a GPU address, by each source of load addresses.
  [[nodiscard]] CodePlace place_in(const CodeObject& object, std::uint64_t address);
  [[nodiscard]] std::optional<CodePlace> place_as_given(std::uint64_t address);
  [[nodiscard]] std::optional<CodePlace> place_by_results(std::uint64_t address);
  /// Takes `entry` for that of the only kernel of the only file with neither id nor address, if that fits.
  [[nodiscard]] std::optional<CodePlace> place_by_entry(std::uint64_t entry, std::uint64_t address);
  [[nodiscard]] bool has_unplaced_file() const { return unplaced_ != nullptr; }

  /// The function that holds the place, or null.
  [[nodiscard]] const Kernel* kernel_at(const CodePlace& place);
  /// The results file's kernel whose entry is there, or null.
  [[nodiscard]] const std::pair<const Pc, KernelSymbol>* listed_kernel(const CodePlace& place);

 private:
  [[nodiscard]] std::optional<CodePlace> place_in(CodeSlot& slot, std::uint64_t base, std::uint64_t address);
  /// Stands for all the agents of the results or else of the agent CSV, if they are one chip.
  [[nodiscard]] std::optional<AgentEntry> find_common_agent();

  std::optional<std::string> results_path_;
  std::optional<std::string> agents_path_;
  std::string trace_name_;
  std::optional<GpuTarget> given_target_;
  std::optional<GpuTarget> named_target_;
  LlvmTools& tools_;
  Warnings& warnings_;
  const LooseCode* loose_;

  std::deque<CodeSlot> slots_;
  std::map<std::uint64_t, CodeSlot*> by_id_;
  std::map<std::uint64_t, CodeSlot*> by_address_;
  CodeSlot* unplaced_ = nullptr;
  Lazy<Results> results_;
  Lazy<std::optional<AgentEntry>> common_agent_;
  Lazy<LoadMap> listed_loads_;

  std::mutex kernels_mutex_;
  std::map<const void*, Kernel> kernels_;  ///< By the Function or the KernelSymbol that it was made from.
};

}  // namespace wavescan::host
