// Decoding just the chosen part of a folder.
#pragma once

#include "host/capture/decode.hpp"
#include "host/capture/dispatches.hpp"

namespace wavescan::host {

struct ChosenTrace {
  const TraceFile* trace = nullptr;
  /// Dispatches are numbered as in the trace itself. With neither this nor `kernel`, all of the trace is chosen.
  std::optional<Selection> range;
  std::optional<std::string> kernel;

  [[nodiscard]] bool is_all() const { return !range && !kernel; }
};

/// In the folder's order. A kernel without `nth` stands for all its dispatches. Throws as `choose` does.
[[nodiscard]] std::vector<ChosenTrace> choose_traces(Folder& folder, const Choice& choice);

/// For each capture, what to add to its traces' dispatch numbers to get the folder's.
[[nodiscard]] std::vector<std::uint64_t> first_dispatch_numbers(Folder& folder);

/// As `decode_trace`, but the visitor hears only what is chosen:
///
/// - Waves, and their occupancy records, of the chosen dispatches. By time or bytes, those that live at some moment of
///   the range, whole. The dispatches in it come after up to 4,096 before it, which may or may not have such waves.
/// - Shader data, the other SIMD's instructions and perf samples within the range, or else from the first
///   chosen dispatch to the end of the last chosen wave. Finding those times may take a pass of its own.
/// - Every realtime pair.
///
/// Any number of threads may decode different traces at once.
[[nodiscard]] TraceCheck decode_chosen(Folder& folder, const ChosenTrace& chosen, const Wanted& wanted,
                                       TraceVisitor& visitor);

/// Calls `work` with each of `chosen`'s positions, in parallel and the largest trace first.
void for_each_trace(const Folder& folder, const std::vector<ChosenTrace>& chosen, FunctionRef<void(std::size_t)> work);

struct ChoiceVerdict {
  std::vector<std::string> notes;  ///< Printable.
  bool is_complete = false;  ///< Nothing of the chosen part is known to be missing, and no other can have been meant.
};

/// For the checks of all chosen traces, which those of `find_gaps` then join. Throws if none could be read, or if the
/// choice has turned out to match nothing.
[[nodiscard]] ChoiceVerdict judge_choice(Folder& folder, const Choice& choice, std::vector<TraceCheck>& checks);

}  // namespace wavescan::host
