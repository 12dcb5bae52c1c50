#pragma once

#include "host/export/export.hpp"

namespace wavescan::host {

/// The table of rocprofv3's stats_*.csv.
std::uint64_t write_csv(Folder& folder, const ExportRequest& request, Diagnostics& found);

}  // namespace wavescan::host
