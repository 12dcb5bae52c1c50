// What the driver's markers in one trace say of its dispatches.
#pragma once

#include <map>
#include <set>

#include "host/import/manifest.hpp"

namespace wavescan::host {

struct MarkerScan {
  DispatchNotes notes;
  std::set<std::uint64_t> entries;  ///< The GPU addresses at which the dispatches begin.
  bool has_draws = false;
  bool has_lost_track = false;
  bool has_too_much_text = false;
};

/// `pipelines` has names by API hash. Unless all entries are wanted, a trace whose first dispatch follows no marker is
/// read no further. Damage ends the scan in silence: it is reported when the trace is decoded.
[[nodiscard]] MarkerScan scan_markers(const Source& trace, const std::map<std::uint64_t, std::string>& pipelines,
                                      bool wants_all_entries);

/// As 16 hexadecimal digits.
[[nodiscard]] std::string hash_text(std::uint64_t hash);

}  // namespace wavescan::host
