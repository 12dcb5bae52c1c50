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

/// The name of a release of AMD's decoder.
[[nodiscard]] constexpr Result<Quirks> parse_compat(std::string_view release) {
  return release == "0.1.6" ? Result<Quirks>(quirks_of_0_1_6) : fail(Cause::unknown_compat);
}

[[nodiscard]] constexpr Result<ExtensionReading> parse_extension_reading(std::string_view text) {
  if (text == "trailing") return ExtensionReading::trailing_bytes;
  if (text == "alloc") return ExtensionReading::alloc_bit;
  return fail(Cause::unknown_extension_reading);
}

}  // namespace wavescan
