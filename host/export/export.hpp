// Writing a folder in another tool's format. docs/export.md describes each.
#pragma once

#include "host/capture/chosen.hpp"

namespace wavescan::host {

struct ExportRequest {
  Choice choice;
  std::string path;           ///< "-" is the standard output, for the formats that are one file.
  bool replace = false;       ///< What is at `path` may be replaced.
  bool with_sources = false;  ///< Source files that the code names may be read, and copied into the output.
  bool as_cycles = false;     ///< For Perfetto: a nanosecond stands for a cycle, even where the real time is known.
};

struct ExportSummary {
  std::vector<std::string> notes;  ///< Printable.
  bool is_complete = false;        ///< Nothing of the chosen part is known to be missing.
  std::uint64_t bytes = 0;
};

/// The output appears whole or not at all. Throws a Failure if `format` is unknown, or nothing matches the choice.
ExportSummary export_folder(Folder& folder, std::string_view format, const ExportRequest& request);

/// For a format's writer, before it commits its output: `judge_choice`, for which an empty capture is a finding too.
[[nodiscard]] ExportSummary judge_export(Folder& folder, const Choice& choice, std::vector<TraceCheck>& checks);

}  // namespace wavescan::host
