// Synthetic captures with the shape of real ones: several dispatches, queues and code objects.
#pragma once

#include <vector>

#include "core/cut/extents.hpp"
#include "tests/support/trace_builder.hpp"

namespace wavescan::support {

struct Capture {
  /// What was written, recorded as it was written.
  struct Launched {
    NibbleOffset offset;
    Cycles time;
    Queue queue;
    Pc entry;
    DispatchExtent extent;
  };
  ByteVector bytes;
  std::vector<Launched> dispatches;
};

struct CaptureShape {
  std::size_t dispatches = 6;
  std::size_t instructions = 40;  ///< Per turn of a traced wave.
  bool events = true;
};

/// Dispatches on two queues, which overlap, from three code objects, one of which replaces another part of the way.
Capture synthetic_capture(Generation generation, std::uint64_t seed, const CaptureShape& shape = {});

}  // namespace wavescan::support
