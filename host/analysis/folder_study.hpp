// One pass over a selection, which gives its profile and an explanation of each kernel.
#pragma once

#include "host/analysis/explanation.hpp"

namespace wavescan::host {

/// It points into the Folder.
class FolderStudy {
 public:
  explicit FolderStudy(Folder& folder);
  /// Selects, decodes in parallel, and concludes.
  FolderStudy(Folder& folder, const Selector& selector, Diagnostics& found);

  // As those of FolderProfile.
  [[nodiscard]] TraceCheck add(const SelectedTrace& selected, const Wanted& wanted, TraceVisitor& visitor);
  void conclude(const Selector& selector, const std::vector<TraceCheck>& checks, Diagnostics& found);

  FolderProfile profile;
  /// The kernel with the most time comes first. Empty until `conclude`.
  std::vector<Explanation> explanations;

 private:
  /// A kernel lies at another address in each process, so PCs in its code object count from its entry.
  struct Gathered {
    explicit Gathered(Memory& memory) : study(memory, {}) {}

    KernelStudy study;
    std::map<Pc, CodeLine> lines;
    std::map<std::pair<std::size_t, Pc>, CodeLine*> by_process_and_pc;
    std::vector<EngineReport> runs;
  };

  [[nodiscard]] Gathered& gathered_for(std::size_t capture, Pc entry);
  void merge(const TraceFile& trace, const Study& study, bool has_whole_dispatches);
  void merge(std::size_t capture, const KernelStudy& study);
  void explain(Diagnostics& found);

  Folder& folder_;
  Memory memory_;
  std::mutex mutex_;
  std::map<KernelKey, Gathered> kernels_;
  std::map<const TraceFile*, Header> headers_;
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace wavescan::host
