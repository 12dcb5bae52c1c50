// snapshots.json, and copies of the source files that it names.
#pragma once

#include "host/export/viewer/code_table.hpp"
#include "host/import/source_text.hpp"

namespace wavescan::host::viewer {

void write_snapshots(Destination& folder, CodeTable& code, SourceReader& reader);

}  // namespace wavescan::host::viewer
