// What only rocprofv3's ui_output folder of a capture keeps: the counters' names, and copies of the source files.
#pragma once

#include <map>

#include "host/import/manifest.hpp"

namespace wavescan::host {

/// Whether a file of this name in such a folder may be read.
[[nodiscard]] bool is_used_viewer_file(std::string_view name);

/// In the order of the trace's counters. Empty if the capture has no such folder, or that names none.
[[nodiscard]] std::vector<std::string> counter_names_of(const Manifest& manifest, std::size_t capture,
                                                        Diagnostics& found);

/// By the path of the original.
[[nodiscard]] std::map<std::string, Source> source_copies_of(const Manifest& manifest, std::size_t capture,
                                                             Diagnostics& found);

// The parsers of filenames.json and snapshots.json. They throw a Failure that names the file.
[[nodiscard]] std::vector<std::string> parse_counter_names(Bytes json, std::string_view name);
/// The name of a copy begins with "source_", and has no slash.
[[nodiscard]] std::map<std::string, std::string> parse_snapshots(Bytes json, std::string_view name);

}  // namespace wavescan::host
