// Waves, packed for the page's timeline. All numbers are varints; page/records.js reads them.
//
// A wave:        serial, begin, life, SIMD, slot, whether it is complete, dispatch + 1 or 0, instructions, and its
//                cycles idle, executing, waiting and stalled.
// A run of its   serial, time, 1, count; then for each 4 * duration + state - 1.
// states:
// A run of its   serial, time, 0, count, code object, address; then for each a byte with its category in the low half.
// instructions:  Each bit of the high half says that a signed field follows, which otherwise is as in the run's latest
//                instruction of that category: the step in address, the gap since the one before finished, the stall,
//                and the rest of the duration.
// A marker's     SIMD * 256 + slot, time, 2, length, the wave's begin, depth, the marker's row in its trace's list,
// span:          and its MarkerSpan::Ending.
#pragma once

#include <array>

#include "core/profile/marker_reader.hpp"
#include "host/capture/folder.hpp"
#include "host/export/html/piece_store.hpp"

namespace wavescan::host::html {

/// Scripts count exactly up to 2^53.
inline constexpr std::uint64_t latest_moment = std::uint64_t{1} << 50U;

/// A time as the page has it. Only a damaged trace has any that this changes.
[[nodiscard]] constexpr std::uint64_t moment(Cycles time) {
  return precedes(time, Cycles{}) ? 0 : std::min(time.value, latest_moment);
}

/// The times that were asked for.
struct Period {
  std::uint64_t begin = 0;
  std::uint64_t end = latest_moment;

  [[nodiscard]] std::uint64_t clamp(std::uint64_t time) const { return std::clamp(time, begin, end); }
  [[nodiscard]] bool meets(std::uint64_t from, std::uint64_t to) const { return from <= end && to >= begin; }
};

/// Idle, executing, waiting and stalled.
using StateCycles = std::array<std::uint64_t, 4>;

constexpr void add_to(StateCycles& sum, const StateCycles& more) {
  for (std::size_t state = 0; state < sum.size(); ++state) sum[state] = saturating_add(sum[state], more[state]);
}
[[nodiscard]] constexpr std::size_t state_index(const TimelineEntry& entry) {
  return static_cast<std::size_t>(std::clamp(std::to_underlying(entry.state), 1, 4) - 1);
}
[[nodiscard]] constexpr std::uint64_t cycles_of(const TimelineEntry& entry) { return cycles_or_zero(entry.duration); }
[[nodiscard]] constexpr std::uint64_t life_of(const Wave& wave) {
  return saturating_subtract(moment(wave.end_time), moment(wave.begin_time));
}

/// Packs the waves of one trace.
class WavePacker {
 public:
  /// The stores get the budgets of all traces, divided by `weight`.
  WavePacker(Folder& folder, const TraceFile& trace, std::size_t weight);

  /// A long wave comes in the decoder's pieces, and `states` are the sums up to the end of each.
  void add(const Wave& wave, const StateCycles& states);
  void add(const MarkerSpan& span, std::size_t row);

  PieceStore waves;
  PieceStore detail;
  Period period;  ///< Runs outside it are passed over.

 private:
  /// The part of a long wave that does not fill a run yet. Keeping it makes the runs independent of the decoder's
  /// pieces.
  struct Rest {
    std::uint64_t serial = 0;
    std::uint64_t state_time = 0;
    std::uint64_t run_time = 0;
    bool takes_instructions = true;
    std::vector<TimelineEntry> states;
    std::vector<Instruction> instructions;
  };

  void add_states(const Wave& wave, Rest& rest);
  void add_instructions(const Wave& wave, Rest& rest);
  /// Takes a run off the front.
  [[nodiscard]] std::string pack_run(gsl::span<const Instruction>& instructions, std::uint64_t serial);
  [[nodiscard]] Pc resolved(Pc pc);

  Folder& folder_;
  const TraceFile& trace_;
  std::map<std::uint64_t, Rest> rests_;               ///< By Wave::number.
  std::vector<std::pair<std::uint64_t, Pc>> places_;  ///< A cache, by GPU address.
};

}  // namespace wavescan::host::html
