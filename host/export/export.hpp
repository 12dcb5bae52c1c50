// Writing a folder in another tool's format. docs/export.md describes each.
#pragma once

#include "host/capture/selected.hpp"
#include "host/import/source_text.hpp"

namespace wavescan::host {

struct ExportRequest {
  Selector selector;
  std::string path;           ///< "-" is the standard output, for the formats that are one file.
  bool replace = false;       ///< What is at `path` may be replaced.
  bool with_sources = false;  ///< Source files that the code names may be read, and copied into the output.
  bool as_cycles = false;     ///< For Perfetto: a nanosecond stands for a cycle, even where the real time is known.
  std::vector<PathMapping> source_map;  ///< It needs `with_sources`.
  std::uint64_t max_size = 0;  ///< For Perfetto: the most bytes, by an estimate. 0 stands for what a browser can load.
};

/// The output appears whole or not at all. Returns its size. Throws a Failure if `format` is unknown, or nothing
/// matches the selector.
std::uint64_t export_folder(Folder& folder, std::string_view format, const ExportRequest& request, Diagnostics& found);

// One for each format. `export_folder` has checked the request.
std::uint64_t write_csv(Folder& folder, const ExportRequest& request, Diagnostics& found);
std::uint64_t write_html(Folder& folder, const ExportRequest& request, Diagnostics& found);
std::uint64_t write_perfetto(Folder& folder, const ExportRequest& request, Diagnostics& found);
/// A viewer folder holds one capture. If the selection spans several, the output is a folder of viewer folders.
std::uint64_t write_viewer(Folder& folder, const ExportRequest& request, Diagnostics& found);

/// What an export says of itself.
struct ExportedVerdict {
  Judgement judgement;
  std::vector<std::string> messages;  ///< Printable, and without the folders that the files lay in.
};

/// Of what was `found`, together with the folder's own diagnostics.
[[nodiscard]] ExportedVerdict verdict_to_export(Folder& folder, std::vector<Diagnostic> found);
/// Of one trace.
[[nodiscard]] std::vector<std::string> messages_to_export(gsl::span<const Diagnostic> diagnostics);

}  // namespace wavescan::host
