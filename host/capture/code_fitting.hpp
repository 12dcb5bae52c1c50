// Finds where the code files belong whose names do not say: each is tried on the waves, and kept where it fits.
#pragma once

#include "host/capture/folder.hpp"

namespace wavescan::host {

/// Adds what fits to the folder's code maps, and reports the rest in its diagnostics. Returns the losses among those:
/// the files that the user gave, and that fit nowhere. Without a file to try, it reads no trace.
[[nodiscard]] std::vector<Diagnostic> fit_code(Folder& folder);

}  // namespace wavescan::host
