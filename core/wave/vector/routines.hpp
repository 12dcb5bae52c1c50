// The decoder's vector routines. docs/contributing/architecture.md says how they fit together.
#pragma once

#include "core/scan/backend.hpp"
#include "core/wave/vector/gfx9_block.hpp"
#include "core/wave/vector/rdna_block.hpp"

namespace wavescan {

/// Null unless the backend is a SIMD one that is both built in and within this CPU's reach.
[[nodiscard]] const Gfx9Routines* gfx9_routines(ScanBackend backend);
[[nodiscard]] const RdnaRoutines* rdna_routines(ScanBackend backend, Generation generation);

}  // namespace wavescan
