// Finds the files of PC samples in what the user names.
#pragma once

#include "host/import/formats.hpp"
#include "host/import/manifest.hpp"

namespace wavescan::host {

/// What one process wrote, or one file that the user named.
struct SampleRun {
  std::string name;
  /// Its results file and its database. All forms hold the same samples, so only the first that has any is read.
  std::multimap<const Format*, Source> with_addresses;
  std::vector<Source> files;  ///< Read if none of those has samples.
  Source kernel_trace;        ///< May be null.
  std::vector<CodeFile> code;
};

/// Each path is a folder, an archive, a file or "-". Throws if one has no file of samples. If the files' form
/// `is_given`, their first bytes can be anything, and only their names tell that they are compressed.
[[nodiscard]] std::vector<SampleRun> import_sample_runs(const std::vector<std::string>& paths, bool is_given,
                                                        Diagnostics& found);

}  // namespace wavescan::host
