// One self-contained web page about a capture. docs/report.md describes it.
#pragma once

#include "host/export/export.hpp"

namespace wavescan::host {

std::uint64_t write_html(Folder& folder, const ExportRequest& request, Diagnostics& found);

}  // namespace wavescan::host
