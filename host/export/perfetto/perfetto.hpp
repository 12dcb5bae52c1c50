#pragma once

#include "host/export/export.hpp"

namespace wavescan::host {

std::uint64_t write_perfetto(Folder& folder, const ExportRequest& request, Diagnostics& found);

}  // namespace wavescan::host
