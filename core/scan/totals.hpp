// What a scan has seen, in all.
#pragma once

#include "core/scan/scanner.hpp"
#include "core/scan/tally.hpp"

namespace wavescan {

/// The scan's listener fills the tally, `packet_losses` and `unknown_tokens`. `read_from` fills the rest.
struct ScanTotals : ScanTally {
  std::uint64_t packet_losses = 0;
  std::uint64_t unknown_tokens = 0;
  std::uint64_t size = 0;
  Cycles duration;  ///< 0 without ScanTimes::exact.
  std::uint64_t leftover_bits = 0;
  std::uint64_t realtime_hz = 0;  ///< These two are 0 if they are not known.
  std::uint32_t counter_interval = 0;
  std::uint64_t unknown_clock_gaps = 0;
  std::uint64_t ignored_code_objects = 0;

  void read_from(const Scanner& scanner) {
    const Markers& markers = scanner.state.latched.markers;
    size = scanner.joiner.size().value;
    if (scanner.progress.has_header && scanner.options().times == ScanTimes::exact)
      duration = scanner.progress.reader.time();
    leftover_bits = scanner.leftover_bits();
    realtime_hz = std::uint64_t{markers.realtime_khz.value_or(0)} * 1000;
    counter_interval = markers.counter_interval.value_or(0);
    unknown_clock_gaps = scanner.unknown_clock_gaps();
    ignored_code_objects = scanner.ignored_code_objects();
  }
};

}  // namespace wavescan
