#pragma once

#include "core/cut/locator.hpp"
#include "wavescan.h"

namespace wavescan::ffi {

/// From a wavescan_unit.
[[nodiscard]] inline Result<Selection::Unit> unit_of(std::uint32_t unit) {
  switch (unit) {
    case WAVESCAN_UNIT_DISPATCHES: return Selection::Unit::dispatches;
    case WAVESCAN_UNIT_CYCLES: return Selection::Unit::cycles;
    case WAVESCAN_UNIT_BYTES: return Selection::Unit::bytes;
    default: return fail(Cause::unknown_request);
  }
}

}  // namespace wavescan::ffi
