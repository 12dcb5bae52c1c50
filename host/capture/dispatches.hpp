// The dispatches of a folder. They are numbered through its captures in turn, and a capture's engines share numbers.
#pragma once

#include "host/capture/choice.hpp"
#include "host/capture/folder.hpp"
#include "host/capture/scan_file.hpp"

namespace wavescan::host {

/// One engine's view of a dispatch.
struct ListedDispatch {
  const TraceFile& trace;
  /// Its index is the folder's, and its entry names its code object if any source tells which that is.
  Dispatch dispatch;
  const Kernel* kernel = nullptr;
};

/// Any may be empty, and any may throw.
struct FolderCallbacks {
  std::function<void(const ListedDispatch&)> on_dispatch;
  std::function<void(const TraceFile&, const Event&)> on_event;
  /// After the trace's last record, unless it cannot be read to its end.
  std::function<void(const TraceFile&, const ScanSummary&)> on_trace;
};

struct FolderScan {
  std::uint64_t dispatches = 0;  ///< Each engine's count apart.
  bool has_data = false;
  std::size_t unreadable_traces = 0;
  std::vector<std::string> faults;  ///< Printable.

  [[nodiscard]] bool is_clean() const { return faults.empty() && unreadable_traces == 0; }
};

/// Scans the traces in order. One that cannot be read costs a warning, unless none can.
FolderScan scan_folder(Folder& folder, Interest interest, const FolderCallbacks& callbacks);

struct ChosenCapture {
  std::size_t capture = 0;
  /// Dispatches are numbered as in the capture's own traces. None stands for all of it.
  std::optional<Selection> range;
};

/// Throws a Failure that says what there is instead if nothing matches, as far as that shows without decoding. A kernel
/// without `nth` gives each capture that may hold it, whole.
[[nodiscard]] std::vector<ChosenCapture> choose(Folder& folder, const Choice& choice);

/// Throws that no dispatch fits the pattern.
[[noreturn]] void throw_no_such_kernel(Folder& folder, const std::string& pattern);

}  // namespace wavescan::host
