// The time of the traced waves, by the marker that they were in.
#pragma once

#include "host/analysis/marker_tally.hpp"
#include "host/analysis/profile.hpp"

namespace wavescan::host {

/// As FolderProfile::add_all, in the same pass.
[[nodiscard]] MarkerTable add_all_by_marker(FolderProfile& profile, const Selector& selector, Diagnostics& found);

}  // namespace wavescan::host
