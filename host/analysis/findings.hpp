// What costs a kernel the most, and what to try. A finding claims nothing that a trace cannot show.
#pragma once

#include "host/analysis/explanation.hpp"

namespace wavescan::host {

struct KernelFinding {
  std::string_view kind;  ///< Static.
  std::uint64_t cycles = 0;
  /// Of the traced waves' time; for a finding about the dispatch, of the time of its CUs.
  double share = 0;
  const CodeLine* line = nullptr;  ///< Where its evidence lies, if that is in the code.
  std::string evidence;
  std::string advice;
};

/// At most five, the largest share first. That the traced waves are not typical comes before all others.
[[nodiscard]] std::vector<KernelFinding> findings_of(const Explanation& explanation);

}  // namespace wavescan::host
