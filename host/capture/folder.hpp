// What one profiler run wrote, open: its traces, and the code that ran. docs/inputs.md has the rules.
#pragma once

#include <functional>

#include "host/capture/dispatch_index.hpp"
#include "host/code/code_map.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {

struct FolderOptions {
  TraceOptions trace;
  GivenCode code;
  std::optional<std::string> objdump;
  std::size_t threads = 0;                            ///< 0 stands for as many as there are CPUs.
  std::optional<ScanBackend> backend;                 ///< By default the environment's choice.
  std::size_t memory_budget = default_memory_budget;  ///< For decoding one trace, and again for its profile.
};

/// A PC as the traces of one capture have it.
struct CapturedPc {
  std::size_t capture = 0;
  Pc pc;
};

struct ShownInstruction {
  std::string text;  ///< The listing's, or else as CodeText::text gives it.
  InstructionTraits traits;
  SourceChain source;
  std::string_view assembly;  ///< If `text` was made from LLVM's.

  /// For rocprofv3's formats, whose readers expect a branch to have its distance.
  [[nodiscard]] std::string as_printed() const { return assembly.empty() ? text : std::string(assembly); }
};

/// Traces and code are read when they are needed. Any number of threads may use a folder at once, and what it returns
/// lasts as long as it does.
class Folder {
 public:
  Folder(Manifest manifest, FolderOptions options);
  /// One trace of `whole` on its own or, if `cut` is not null, that cut of it. It has the code, the GPU and the
  /// `diagnostics` of `whole`, which it may outlive.
  Folder(Folder& whole, const TraceFile& trace, const Source& cut);

  [[nodiscard]] const std::string& name() const { return manifest_.name; }
  [[nodiscard]] const Manifest& manifest() const { return manifest_; }
  /// Manifest::paths, of the whole if this is a part.
  [[nodiscard]] const std::vector<std::string>& paths() const { return shared_->paths; }
  [[nodiscard]] const FolderOptions& options() const { return options_; }
  [[nodiscard]] ScanBackend backend() const { return backend_; }
  /// Those that bear on every answer: files that were left out, and what went wrong in the search for code.
  [[nodiscard]] Diagnostics& diagnostics() { return diagnostics_; }
  [[nodiscard]] const Capture& capture_of(const TraceFile& trace) const { return manifest_.captures[trace.capture]; }
  [[nodiscard]] CodeMap& code_of(std::size_t capture) {
    return shared_->maps[first_process_ + manifest_.captures[capture].process];
  }

  /// The options that were given. If they name no GPU, the agent does or else the code, if that fits the header.
  [[nodiscard]] TraceOptions options_for(const TraceFile& trace);
  /// What the options or the agent say, unchecked.
  [[nodiscard]] std::optional<GpuTarget> named_target(std::size_t capture);
  /// By the first header that can be read.
  [[nodiscard]] std::optional<Generation> generation_of(std::size_t capture) const;
  /// False for a stream, unless it is kept.
  [[nodiscard]] bool can_read_again(std::size_t capture) const;
  /// Its reads count towards `on_progress`, each byte once however often the trace is opened.
  [[nodiscard]] Input open(const TraceFile& trace);

  [[nodiscard]] const DispatchIndex& index(std::size_t capture);
  /// Makes the index of every capture, in parallel.
  void index_all();
  /// Null for the only engine of a capture, which needs no index to be numbered.
  [[nodiscard]] const EngineDispatches* dispatches_of(const TraceFile& trace);
  /// For the dispatch with this Dispatch::index in the trace. None if the engines leave it open.
  [[nodiscard]] std::optional<std::uint64_t> number_in_capture(const TraceFile& trace, std::uint64_t own_index);
  [[nodiscard]] std::optional<std::uint64_t> number_in_folder(const TraceFile& trace, std::uint64_t own_index);
  /// By the number in the capture.
  [[nodiscard]] DispatchNotes notes_of(std::size_t capture);

  /// A GPU address is resolved by the addresses that were given, else by the markers of the capture's other engines,
  /// else by the results file.
  [[nodiscard]] CodeLocation locate_as_known(std::size_t capture, Pc pc);
  /// The same, once the files without an id or an address have been tried.
  [[nodiscard]] CodeLocation locate(std::size_t capture, Pc pc);
  /// The same, but the address of an entry stub stands for the kernel that it jumps to.
  [[nodiscard]] CodeLocation resolve(std::size_t capture, Pc pc);
  /// On the first call, tries the files that have no id or address on the waves. Each diagnostic names a file from the
  /// user that fits nowhere.
  const std::vector<Diagnostic>& misfits();
  /// The function that holds the PC, or null.
  [[nodiscard]] const Kernel* kernel_at(std::size_t capture, Pc pc);
  [[nodiscard]] const Kernel* kernel_at(std::size_t capture, const CodeLocation& location);

  // The facts about an instruction. They need no LLVM.
  /// The bytes of the code object from the PC on. Empty where the listing has the instruction, since that outranks
  /// them.
  [[nodiscard]] MachineCode code_at(std::size_t capture, Pc pc);
  [[nodiscard]] std::optional<InstructionText> listed_instruction(std::size_t capture, Pc pc);
  [[nodiscard]] std::optional<InstructionTraits> traits_at(std::size_t capture, Pc pc);

  // What people read of an instruction. LLVM is asked about its whole function, unless it has been prepared.
  enum class Shown : std::uint8_t { lines, text_and_lines };
  /// Lets LLVM's tools load while the traces are decoded. No other thread may be using the folder.
  void expect_shown(bool with_text, bool with_kernel_names);
  void prepare_shown(gsl::span<const CapturedPc> shown, Shown what);
  /// There is one wherever there are traits.
  [[nodiscard]] std::optional<ShownInstruction> instruction_at(std::size_t capture, Pc pc);
  [[nodiscard]] SourceChain source_at(std::size_t capture, Pc pc);
  /// Text that a decoder can read: the listing's, or LLVM's as it prints it.
  [[nodiscard]] std::optional<InstructionText> assembly_at(std::size_t capture, Pc pc);

  /// Called with the bytes of traces that have been read so far, by one thread at a time.
  std::function<void(std::uint64_t)> on_progress;

 private:
  /// It holds no trace, so that a cut does not keep its original open.
  struct Shared {
    Shared(const Manifest& manifest, const FolderOptions& options);

    Diagnostics diagnostics;
    std::vector<std::string> paths;
    std::vector<Process> processes;
    SharedCode code;
    std::deque<CodeSlots> loose;
    std::deque<CodeMap> maps;
  };

  [[nodiscard]] bool has_code_files() const;
  [[nodiscard]] std::optional<GpuTarget> find_target(const TraceFile& trace, Generation generation);
  [[nodiscard]] std::optional<Isa> isa_of(std::size_t capture);
  [[nodiscard]] std::optional<CodeInstruction> coded_instruction(std::size_t capture, Pc pc);

  Manifest manifest_;
  FolderOptions options_;
  ScanBackend backend_;
  std::shared_ptr<Shared> shared_;
  Diagnostics& diagnostics_ = shared_->diagnostics;
  SharedCode& shared_code_ = shared_->code;
  std::size_t first_process_ = 0;  ///< Where the manifest's processes begin among the shared ones.
  bool keeps_streams_ = false;
  LoadMap loads_of_whole_;  ///< For a trace on its own: from the markers of the other engines.
  std::vector<Lazy<DispatchIndex>> indexes_;
  /// What is found out about a capture's code when it is first needed.
  struct CaptureFacts {
    Lazy<std::optional<Isa>> isa;
    Lazy<std::map<std::uint64_t, Pc>> entry_stubs;
  };
  std::vector<CaptureFacts> facts_ = std::vector<CaptureFacts>(manifest_.captures.size());
  Lazy<std::vector<std::uint64_t>> first_numbers_;
  std::mutex progress_mutex_;
  std::map<const TraceFile*, std::uint64_t> offsets_reached_;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace wavescan::host
