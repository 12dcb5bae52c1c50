// Decoding just the selected part of a trace.
#pragma once

#include "host/capture/decode.hpp"
#include "host/capture/selection.hpp"

namespace wavescan::host {

/// As `decode_trace`, but the visitor hears only what is selected:
///
/// - Waves, and their occupancy records, of the selected dispatches. By time or bytes, those that live at some moment
///   of the range, whole. The dispatches in it come after up to 4,096 before it, which may or may not have such waves.
///   If waves come in pieces, all of a wave's pieces are selected or none; knowing which may take a pass of its own.
/// - Events, shader data, the other SIMD's instructions and perf samples within the range, or else from the first
///   selected dispatch to the end of the last selected wave. Finding those times may take a pass of its own.
/// - Every realtime pair.
/// - The markers of the selected dispatches. By time or bytes, the spans that meet the range, and the words of all.
///
/// A trace that is cut short only outside the selection gives notes in place of losses. Any number of threads may
/// decode different traces at once.
[[nodiscard]] TraceCheck decode_selected(Folder& folder, const SelectedTrace& selected, const Wanted& wanted,
                                         TraceVisitor& visitor);

/// For a trace that has all of the selection: a partial wave of another dispatch does not make that incomplete.
void excuse_being_cut_short(std::vector<Diagnostic>& diagnostics);

/// Adds the diagnostics of all selected traces, and one if nothing was captured. Throws if none could be read, or if
/// the selection has turned out to match nothing.
void conclude_decoding(const Folder& folder, const Selector& selector, const std::vector<TraceCheck>& checks,
                       Diagnostics& found);

}  // namespace wavescan::host
