#pragma once

#include <optional>
#include <string>

#include "core/cut/locator.hpp"

namespace wavescan::host {

/// Which part of a folder is meant. At most one of `range` and `kernel` is set.
struct Choice {
  /// Dispatches are numbered through the folder; times and bytes are those of each trace.
  std::optional<Selection> range;
  std::optional<std::string> kernel;  ///< See Kernel::matches.
  std::optional<std::uint64_t> nth;   ///< Among that kernel's dispatches, from 0.
};

}  // namespace wavescan::host
