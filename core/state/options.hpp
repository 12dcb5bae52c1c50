#pragma once

#include <optional>

#include "core/base/limits.hpp"
#include "core/base/quirks.hpp"
#include "core/token/token.hpp"

namespace wavescan {

/// How to read a trace. Scanning, cutting and decoding all take these.
struct TraceOptions {
  /// The GPU that wrote the trace, whose granules then replace the header's guess.
  std::optional<GpuTarget> target;
  Quirks quirks;
  ExtensionReading extension_reading = ExtensionReading::trailing_bytes;
  Limits limits;
};

}  // namespace wavescan
