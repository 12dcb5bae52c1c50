#pragma once

#include "host/export/export.hpp"

namespace wavescan::host {

ExportSummary write_perfetto(Folder& folder, const ExportRequest& request);

}  // namespace wavescan::host
