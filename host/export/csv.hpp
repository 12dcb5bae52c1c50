#pragma once

#include "host/export/export.hpp"

namespace wavescan::host {

/// The table of rocprofv3's stats_*.csv.
ExportSummary write_csv(Folder& folder, const ExportRequest& request);

}  // namespace wavescan::host
