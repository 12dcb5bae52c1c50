// Which files of one folder belong together, by their names and by what its results files list.
#pragma once

#include "host/import/file_names.hpp"
#include "host/import/folder_search.hpp"
#include "host/import/manifest.hpp"

namespace wavescan::host {

struct NamedTrace {
  TraceName parts;
  TraceFile file;
  std::string prefix;  ///< Of its process.
};

struct ProfilerFolder {
  std::string path;
  std::string relative;
  std::map<std::string, Process> processes;  ///< By prefix.
  std::vector<CodeFile> loose_code;
  std::vector<NamedTrace> traces;  ///< In the order of their captures and engines. Missing ones are among them.
};

/// These two add to the manifest's `paths` and `diagnostics`.
[[nodiscard]] ProfilerFolder read_profiler_folder(const FoundFolder& found, Manifest& manifest);
/// As if the folder had no other trace.
[[nodiscard]] ProfilerFolder read_trace_in_folder(const Source& trace, const FoundFolder& found, Manifest& manifest);

/// Groups the traces into captures.
void add_to_manifest(ProfilerFolder folder, Manifest& manifest);

/// Takes out the traces that would count the same waves again: stray copies, and cuts saved beside their original.
void drop_repeats(std::vector<ProfilerFolder>& folders, std::vector<Diagnostic>& diagnostics);

}  // namespace wavescan::host
