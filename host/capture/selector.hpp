#pragma once

#include <optional>
#include <string>

#include "core/cut/locator.hpp"

namespace wavescan::host {

/// Which part of a folder is meant. At most one of `range`, `kernel` and `last_dispatch` is set.
struct Selector {
  /// Dispatches are numbered through the folder; times and bytes are those of each trace.
  std::optional<Selection> range;
  std::optional<std::string> kernel;  ///< See Kernel::matches.
  std::optional<std::uint64_t> nth;   ///< Among that kernel's dispatches, from 0.
  bool last_dispatch = false;

  [[nodiscard]] bool is_all() const { return !range && !kernel && !last_dispatch; }
  [[nodiscard]] bool is_by_time_or_bytes() const { return range && range->unit != Selection::Unit::dispatches; }
};

}  // namespace wavescan::host
