// How large a Perfetto file will be, before it is written.
#pragma once

#include "host/export/export.hpp"

namespace wavescan::host::perfetto {

/// Perfetto's page holds a file several times over, in the 2 to 4 GB that a browser gives it.
inline constexpr std::uint64_t largest_file = 1'000'000'000;
inline constexpr std::uint64_t comfortable_file = largest_file / 4;

/// Only a narrow selection gets a slice for each instruction.
[[nodiscard]] inline bool has_instruction_slices(const Selector& selector) {
  return selector.range || selector.nth || selector.last_dispatch;
}

/// Throws a Failure, which names a selection that fits, if the file would take more than the request allows.
void require_loadable(Folder& folder, const ExportRequest& request, const std::vector<SelectedTrace>& traces);

}  // namespace wavescan::host::perfetto
