// From a Selector to the traces that it means. Dispatches are numbered through the captures in turn.
#pragma once

#include "host/capture/folder.hpp"
#include "host/capture/selector.hpp"

namespace wavescan::host {

struct SelectedTrace {
  const TraceFile* trace = nullptr;
  /// Dispatches are numbered as in the capture. With neither this nor `kernel`, all of the trace is selected.
  std::optional<Selection> range;
  std::optional<std::string> kernel;

  [[nodiscard]] bool is_all() const { return !range && !kernel; }
};

/// In the folder's order, missing traces included. A kernel without `nth` stands for all its dispatches. If nothing
/// matches, as far as that shows without decoding, it throws a Failure that says what there is instead.
[[nodiscard]] std::vector<SelectedTrace> select_traces(Folder& folder, const Selector& selector, Diagnostics& found);

/// The captures that were not selected but cannot be counted, and so might have been, or have shifted the numbers.
[[nodiscard]] std::vector<std::size_t> doubtful_captures(Folder& folder, const Selector& selector,
                                                         const std::vector<SelectedTrace>& selected);

/// That the folder or trace, which has `count` dispatches, lacks some from `first` on.
[[nodiscard]] Failure no_such_dispatch(const Folder& folder, std::uint64_t first, std::uint64_t count);

/// Calls `work` with each of `selected`'s positions, in parallel and the largest trace first.
void for_each_trace(Folder& folder, const std::vector<SelectedTrace>& selected, FunctionRef<void(std::size_t)> work);

}  // namespace wavescan::host
