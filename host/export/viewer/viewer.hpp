// The folder that ROCprof Compute Viewer opens. docs/viewer.md describes it.
#pragma once

#include "host/export/export.hpp"

namespace wavescan::host {

/// A viewer folder holds one capture. If the selection spans several, the output is a folder of viewer folders.
std::uint64_t write_viewer(Folder& folder, const ExportRequest& request, Diagnostics& found);

}  // namespace wavescan::host
