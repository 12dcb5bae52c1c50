// Decoding a trace with its shader markers.
#pragma once

#include "host/capture/decode.hpp"

namespace wavescan::host {

/// As `decode_trace`, and the visitor hears `on_marker_word` and `on_marker_span` too. A word comes before the
/// instructions that follow it, unless its token is very late. A span that has no exit may come after all else.
[[nodiscard]] TraceCheck decode_with_markers(Folder& folder, const TraceFile& trace, const Wanted& wanted,
                                             TraceVisitor& visitor);

}  // namespace wavescan::host
