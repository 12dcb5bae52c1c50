// A capture of Radeon GPU Profiler, as if it were a folder with a trace for each shader engine.
#pragma once

#include "host/import/archive.hpp"
#include "host/import/profiler_folder.hpp"

namespace wavescan::host {

/// `relative` is the file's folder, below the one that was opened. Throws if the file has no trace that can be read.
[[nodiscard]] ProfilerFolder read_rgp_file(const Source& file, const std::string& relative, Unpacker& unpacker,
                                           std::vector<Diagnostic>& diagnostics);

}  // namespace wavescan::host
