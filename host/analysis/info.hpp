// What was captured, in numbers.
#pragma once

#include "host/analysis/origin.hpp"
#include "host/capture/scan_folder.hpp"

namespace wavescan::host {

struct InfoRow : Origin {
  const ScanSummary* scan = nullptr;
};

/// The help of these columns is short enough to label a line.
[[nodiscard]] Table<InfoRow> info_table();

}  // namespace wavescan::host
