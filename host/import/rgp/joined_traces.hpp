// tinygrad joins the traces of successive kernels in one chunk. Each can end inside a token, which would swallow the
// header of the next.
#pragma once

#include "host/sys/byte_source.hpp"

namespace wavescan::host {

/// The same bytes, but with padding in place of those unfinished tokens and of gfx9's repeated prefixes.
[[nodiscard]] Source with_mended_joints(const Source& trace);

}  // namespace wavescan::host
