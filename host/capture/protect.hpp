// Even --force must not cost the capture, which may be the only one of its run.
#pragma once

#include "host/capture/folder.hpp"

namespace wavescan::host {

/// Throws if the output `path` is, or is a folder that holds, a file of the capture or one that was given with it.
void protect_inputs(const Folder& folder, const std::string& path);

}  // namespace wavescan::host
