// One cut of a file or a pipe.
#pragma once

#include "core/cut/locator.hpp"
#include "host/capture/fault_log.hpp"
#include "host/sys/input.hpp"
#include "host/sys/output.hpp"

namespace wavescan::host {

struct CutSummary {
  ByteRange range;
  std::uint64_t dispatches = 0;     ///< In the cut. Other queues' dispatches during the selected ones come along.
  FaultLog faults;                  ///< Within the range.
  std::optional<std::string> note;  ///< Printable. If the trace ends before the selected dispatches do.
};

/// Reads no further than it must, and does not commit the output. A selection that matches nothing is a Failure.
CutSummary cut_file(Input& input, const Selection& selection, const TraceOptions& options, ScanBackend backend,
                    Output& output);

}  // namespace wavescan::host
