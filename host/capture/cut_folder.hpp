// A part of a folder, as a folder of its own.
#pragma once

#include "host/capture/selection.hpp"

namespace wavescan::host {

struct FolderCut {
  std::uint64_t traces = 0;
  std::uint64_t code_objects = 0;
  std::uint64_t bytes = 0;
};

/// Writes the selection from every shader engine under rocprofv3's names, the code objects that it runs, and a results
/// file with their load addresses and kernel names. The folder `path` appears whole or not at all.
FolderCut cut_folder(Folder& folder, const Selector& selector, const std::string& path, bool replace,
                     Diagnostics& found);

}  // namespace wavescan::host
