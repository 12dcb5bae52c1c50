// Decoding a folder's traces.
#pragma once

#include "host/capture/check.hpp"
#include "host/capture/trace_visitor.hpp"

namespace wavescan::host {

/// Decodes one trace with the folder's code. In a folder, a trace that cannot be read is a finding; alone it throws.
[[nodiscard]] TraceCheck decode_trace(Folder& folder, const TraceFile& trace, const Wanted& wanted,
                                      TraceVisitor& visitor);

/// Calls `work` with each of `traces`' positions, in parallel and the largest first.
void for_each_trace(const Folder& folder, const std::vector<const TraceFile*>& traces,
                    FunctionRef<void(std::size_t)> work);

/// Every trace, in order; then those that a results file lists and the folder lacks.
[[nodiscard]] std::vector<TraceCheck> check_folder(Folder& folder);

}  // namespace wavescan::host
