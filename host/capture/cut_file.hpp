// A part of one trace, as a trace of its own.
#pragma once

#include "host/capture/selection.hpp"

namespace wavescan::host {

struct TraceCut {
  ByteRange range;
  std::uint64_t dispatches = 0;  ///< In the cut. Other queues' dispatches during the selected ones come along.
  /// Faults within the range, and waves that the end of the trace cuts off.
  std::vector<Diagnostic> diagnostics;
};

using ByteSink = FunctionRef<void(Bytes)>;

/// Dispatches are numbered as in the trace itself. It reads no further than it must. A selection that matches nothing
/// is a Failure.
TraceCut cut_range(Folder& folder, const TraceFile& trace, const Selection& selection, ByteSink write);

/// In a cut, a kernel without `nth` stands for its first dispatch, and selecting all is an error.
[[nodiscard]] Selector selector_for_cut(Selector selector);

/// For a folder with one trace. The diagnostics go to `found` as well.
TraceCut cut_trace(Folder& folder, const Selector& selector, ByteSink write, Diagnostics& found);

}  // namespace wavescan::host
