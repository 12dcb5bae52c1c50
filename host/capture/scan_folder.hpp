// A scan of every trace of a folder, in order.
#pragma once

#include "host/capture/folder.hpp"
#include "host/capture/scan_file.hpp"

namespace wavescan::host {

/// One engine's view of a dispatch.
struct ListedDispatch {
  /// Its entry names its code object if any source tells which that is.
  Dispatch dispatch;
  std::optional<std::uint64_t> number;  ///< In the folder. None if the engines leave it open.
  const Kernel* kernel = nullptr;
  const DispatchNote* note = nullptr;
};

/// Any may be empty, and any may throw.
struct FolderCallbacks {
  std::function<void(const TraceFile&, const ListedDispatch&)> on_dispatch;
  std::function<void(const TraceFile&, const Event&)> on_event;
  /// After the trace's last record, unless it cannot be read to its end.
  std::function<void(const TraceFile&, const ScanSummary&)> on_trace;
  std::function<void(const DispatchExtent&)> on_extent;  ///< As in ScanCallbacks.
  ScanTimes times = ScanTimes::exact;
};

/// A trace that cannot be read costs a diagnostic, unless none can. So does a folder without data or, if dispatches
/// are wanted, without them.
void scan_folder(Folder& folder, Interest interest, const FolderCallbacks& callbacks, Diagnostics& found);

/// The same, for a list of dispatches. It counts waves, since only those that never end show that a buffer has filled
/// and that later dispatches may be missing. A cut lacks none for that reason: it ends where it was asked to.
void list_dispatches(Folder& folder, const FolderCallbacks& callbacks, Diagnostics& found);

}  // namespace wavescan::host
