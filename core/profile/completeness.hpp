// A verdict's numbers, in one word.
#pragma once

#include "core/wave/verdict.hpp"

namespace wavescan {

/// From good to bad.
enum class Completeness : std::uint8_t {
  whole,
  empty,       ///< It has no dispatch and no wave, as happens to an engine that was given no work.
  wrong_code,  ///< The waves ran other instructions than the code has.
  cut_short,   ///< Waves lack their start or their end.
  data_lost,   ///< The GPU says that it dropped tokens.
  damaged,     ///< It has tokens that no GPU writes, or cannot be read to its end.
  missing,     ///< The profiler wrote it, but it is not there.
};

[[nodiscard]] constexpr std::string_view name(Completeness completeness) {
  constexpr std::array<std::string_view, 7> names{"whole",     "empty",   "wrong_code", "cut_short",
                                                  "data_lost", "damaged", "missing"};
  return names[static_cast<std::size_t>(completeness)];
}

[[nodiscard]] constexpr bool is_loss(Completeness completeness) { return completeness > Completeness::empty; }

/// Code that is not at hand is no fault of the trace.
[[nodiscard]] constexpr Completeness judge(const Verdict& verdict) {
  using enum Completeness;
  // What follows a loss can read as anything.
  if (verdict.packet_losses.count != 0) return data_lost;
  if (verdict.unknown_tokens.count != 0) return damaged;
  if (verdict.waves_without_start != 0 || verdict.waves_without_end != 0 || verdict.incomplete_traced_waves != 0) {
    return cut_short;
  }
  if (const std::optional<StitchFailure>& failure = verdict.first_stitch_failure) {
    if (failure->problem == StitchProblem::tokens_lost) return cut_short;
    if (failure->problem == StitchProblem::mismatch) return wrong_code;
  }
  return verdict.dispatches == 0 && verdict.waves_started == 0 ? empty : whole;
}

}  // namespace wavescan
