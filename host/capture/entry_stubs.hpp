// Some runtimes launch a kernel through a stub that lies in no code object, and jumps to the kernel at once.
#pragma once

#include "host/capture/folder.hpp"

namespace wavescan::host {

/// By the GPU address of each such stub, where its waves went. Only a decode can tell, so this decodes the capture
/// until it has seen a wave of every entry that lies in no code object.
[[nodiscard]] std::map<std::uint64_t, Pc> find_entry_stubs(Folder& folder, std::size_t capture);

}  // namespace wavescan::host
