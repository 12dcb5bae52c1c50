// snapshots.json, and copies of the source files that it names.
#pragma once

#include <set>

#include "host/export/viewer/json_file.hpp"
#include "host/sys/warnings.hpp"

namespace wavescan::host::viewer {

/// The paths come from a code object, and so from anyone. Only what looks like source code is read, within limits; any
/// other file costs a warning.
void write_snapshots(Destination& folder, const std::set<std::string_view>& paths, Warnings& warnings);

}  // namespace wavescan::host::viewer
