// A part of one trace, as a trace of its own.
#pragma once

#include "host/capture/selection.hpp"

namespace wavescan::host {

struct TraceCut {
  ByteRange range;
  std::uint64_t dispatches = 0;      ///< In the cut. Other queues' dispatches during the selected ones come along.
  std::uint64_t first_dispatch = 0;  ///< The Dispatch::index that the first of them has in the original.
  /// Faults within the range, and waves that the end of the trace cuts off.
  std::vector<Diagnostic> diagnostics;
};

using ByteSink = FunctionRef<void(Bytes)>;

/// Dispatches are numbered as in the trace itself. It reads no further than it must. A selection that matches nothing
/// is a Failure.
TraceCut cut_range(Folder& folder, const TraceFile& trace, const Selection& selection, ByteSink write);

/// All in one pass, which stops at the end of the last. `write` is told the position of the extent.
void cut_extents(Folder& folder, const TraceFile& trace, gsl::span<const ByteRange> extents,
                 FunctionRef<void(std::size_t, Bytes)> write, std::vector<Diagnostic>& diagnostics);

/// In a cut, a kernel without `nth` stands for its first dispatch, and selecting all is an error.
[[nodiscard]] Selector selector_for_cut(Selector selector);

/// For a folder with one trace. The diagnostics go to `found` as well.
TraceCut cut_trace(Folder& folder, const Selector& selector, ByteSink write, Diagnostics& found);

}  // namespace wavescan::host
