// Whether each trace of a folder is whole.
#pragma once

#include "host/analysis/origin.hpp"
#include "host/capture/decode.hpp"

namespace wavescan::host {

struct CheckRow : Origin {
  TraceCheck check;
  /// The trace's own, and those about the folder, which bear on every trace.
  std::vector<Diagnostic> diagnostics;

  /// The losses among the trace's own diagnostics, in words.
  [[nodiscard]] std::vector<std::string> findings() const;
};

/// Decodes every trace, and hands over a row for each, in order. Then it throws if none could be read.
void check_folder(Folder& folder, FunctionRef<void(const CheckRow&)> receive, Diagnostics& found);

[[nodiscard]] Table<CheckRow> check_table();

}  // namespace wavescan::host
