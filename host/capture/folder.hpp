// What a user holds: a profiler's output folder, or one trace, and the code that ran. docs/folders.md has the rules.
#pragma once

#include <functional>

#include "core/code/listing.hpp"
#include "core/scan/backend.hpp"
#include "core/state/options.hpp"
#include "host/code/process_code.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {

struct FolderOptions {
  TraceOptions trace;
  std::vector<CodeFile> code;  ///< These outrank the folder's, in every process.
  std::optional<std::string> listing;
  std::optional<std::string> objdump;
  std::size_t threads = 0;                            ///< 0 stands for as many as there are CPUs.
  std::optional<ScanBackend> scan_backend;            ///< By default the environment's choice.
  std::size_t memory_budget = default_memory_budget;  ///< For decoding one trace, and again for its profile.
};

/// What a quick scan of a capture's traces shows. Of one that is damaged, what precedes the damage counts.
struct Survey {
  /// Of each dispatch, by the engine that saw the most.
  std::vector<Pc> entries;
  std::map<std::uint64_t, std::uint64_t> load_addresses;  ///< By id.
  LoadMap loads;
  std::optional<std::uint64_t> only_entry;  ///< If every dispatch begins at this GPU address.
  std::vector<std::string> failures;        ///< Printable. For each trace that cannot be read to its end, why.
  /// No engine that could be read to its end saw all of `entries`, so there may have been more.
  bool is_doubtful = false;
};

/// Opening reads nothing but names and a listing. Any number of threads may use it at once, and what it returns lasts
/// as long as it does.
class Folder {
 public:
  Folder(std::string path, FolderOptions options);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const FolderOptions& options() const { return options_; }
  [[nodiscard]] ScanBackend scan_backend() const { return scan_backend_; }
  [[nodiscard]] Warnings& warnings() { return warnings_; }
  [[nodiscard]] const Capture& capture_of(const TraceFile& trace) const { return layout_.captures[trace.capture]; }
  [[nodiscard]] ProcessCode& code_of(std::size_t capture) { return code_[layout_.captures[capture].process]; }
  [[nodiscard]] ProcessCode& code_of_process(std::size_t process) { return code_[process]; }

  /// The options that were given, with the GPU that the folder names if they name none.
  [[nodiscard]] TraceOptions options_for(const TraceFile& trace);
  /// Its reads count towards `on_progress`, each byte once however often the trace is opened.
  [[nodiscard]] Input open(const TraceFile& trace);

  /// A stream has an empty one.
  [[nodiscard]] const Survey& survey(std::size_t capture);
  /// Surveys every capture, in parallel.
  void survey_all();

  /// A GPU address is placed by the addresses that were given, else by the markers of the capture's other engines, else
  /// by the results file.
  [[nodiscard]] CodePlace place(std::size_t capture, Pc pc);
  /// The function that holds the PC, or null.
  [[nodiscard]] const Kernel* kernel_at(std::size_t capture, Pc pc);
  /// From the listing or, failing that, the code object.
  [[nodiscard]] std::optional<DisassembledInstruction> instruction_at(std::size_t capture, Pc pc);

  /// Called with the bytes of traces that have been read so far, by one thread at a time.
  std::function<void(std::uint64_t)> on_progress;

 private:
  [[nodiscard]] Survey make_survey(const Capture& capture);
  [[nodiscard]] std::optional<InstructionText> listed_instruction(std::size_t capture, Pc pc);

  std::string path_;
  FolderOptions options_;
  ScanBackend scan_backend_;
  Warnings warnings_;
  LlvmTools tools_;
  Layout layout_;
  std::deque<LooseCode> loose_code_;
  std::deque<ProcessCode> code_;
  std::vector<Lazy<Survey>> surveys_;
  Memory listing_memory_{heap, default_memory_budget};
  Listing listing_{listing_memory_};
  std::mutex progress_mutex_;
  std::map<const TraceFile*, std::uint64_t> offsets_reached_;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace wavescan::host
