// The mistakes of AMD's decoder 0.1.6, each of which can be switched on.
#pragma once

namespace wavescan {

/// All false gives the right answer. docs/compatibility.md has one row for each.
struct Quirks {
  /// Believe a code-object size whose high half repeats its low half, as rocprofv2 writes them.
  bool marker_sizes_as_written = false;
  /// Ignore a code object that overlaps one loaded earlier, where the later one should replace it.
  bool first_overlap_wins = false;
  /// On gfx9 know only the realtime packet that opens with the word 5, and read other packets' payloads as openers.
  bool only_plain_realtime_packets = false;
};

/// What gives the answers of release 0.1.6.
inline constexpr Quirks quirks_of_0_1_6{
    .marker_sizes_as_written = true,
    .first_overlap_wins = true,
    .only_plain_realtime_packets = true,
};

}  // namespace wavescan
