// The dispatches of a folder, and the events between them.
#pragma once

#include "host/analysis/origin.hpp"
#include "host/capture/scan_folder.hpp"

namespace wavescan::host {

/// Has one of the two.
struct DispatchRow : Origin {
  const ListedDispatch* listed = nullptr;
  const Event* event = nullptr;
};

[[nodiscard]] Table<DispatchRow> dispatch_table(bool in_folder, bool with_events);

}  // namespace wavescan::host
