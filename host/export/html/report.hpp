// One self-contained web page about a capture. docs/report.md describes it.
#pragma once

#include "host/export/export.hpp"

namespace wavescan::host {

ExportSummary write_html(Folder& folder, const ExportRequest& request);

}  // namespace wavescan::host
