// A part of a folder, as a folder of its own.
#pragma once

#include "host/capture/dispatches.hpp"

namespace wavescan::host {

struct FolderCut {
  std::uint64_t traces = 0;
  std::uint64_t code_objects = 0;
  std::uint64_t bytes = 0;
  /// Printable. Packets that were lost within the cut, and engines that it lacks.
  std::vector<std::string> findings;
  std::vector<std::string> notes;  ///< Printable. What else its reader should know.
};

/// What `choose` gives, but a kernel without `nth` stands for its first dispatch. Choosing nothing is an error.
[[nodiscard]] std::vector<ChosenCapture> choose_for_cut(Folder& folder, const Choice& choice);

/// Writes the choice from every shader engine under rocprofv3's names, the code objects that it runs, and a results
/// file with their load addresses and kernel names. The folder `path` appears whole or not at all.
FolderCut cut_folder(Folder& folder, const Choice& choice, const std::string& path, bool replace);

}  // namespace wavescan::host
