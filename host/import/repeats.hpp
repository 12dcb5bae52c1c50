// Traces that would count the same waves a second time: stray copies, and cuts that were saved beside their original.
#pragma once

#include "host/import/profiler_folder.hpp"

namespace wavescan::host {

/// Takes them out, with a diagnostic for each.
void drop_repeats(std::vector<ProfilerFolder>& folders, std::vector<Diagnostic>& diagnostics);

}  // namespace wavescan::host
