// What the scalar walk and the SIMD backends work on, and what they yield.
#pragma once

#include <utility>

#include "core/base/function_ref.hpp"
#include "core/scan/plan.hpp"
#include "core/token/token.hpp"

namespace wavescan {

/// A token that the scan wants.
struct Match {
  std::uint64_t first_bits = 0;
  NibbleOffset offset;
  std::uint64_t elapsed = 0;  ///< The sum of deltas, this token's included; 0 in a scan without times.
  constexpr bool operator==(const Match&) const = default;
};

/// Takes matches in stream order. Returns false to end the search.
using MatchSink = FunctionRef<bool(gsl::span<const Match>)>;

/// Matches are handed on in batches, so memory is bounded however dense they are.
inline constexpr std::size_t match_batch_size = 1280;
inline constexpr std::size_t scratch_size = std::size_t{104} << 10U;
using Scratch = gsl::span<std::uint8_t, scratch_size>;

/// One search through one window. Positions count nibbles from the window's start.
struct ScanJob {
  const ScanPlan& plan;
  ExtensionReading reading;
  Bytes bytes;
  NibbleOffset origin;  ///< Of the window.

  // The true state: the next token, and what came before it.
  std::size_t position;
  std::uint64_t elapsed;
  bool extension_open;

  gsl::span<Match, match_batch_size> matches;
  MatchSink sink;
  std::size_t match_count = 0;
  bool stopped = false;  ///< By the sink. The state above then means nothing.
  /// An estimate of the nibbles on which a backend was no faster than the scalar walk: those in matches, and those that
  /// it left to the walk.
  std::size_t unsaved = 0;

  void flush() {
    constexpr std::size_t sample = 16;
    for (std::size_t index = sample - 1; index < match_count; index += sample)
      unsaved += sample * plan.rules.nibbles[matches[index].first_bits & 0xFFU];
    if (match_count != 0 && !stopped) stopped = !sink(matches.first(match_count));
    match_count = 0;
  }

  /// Also flushes a batch that is growing out of the first-level cache.
  void make_room(std::size_t count) {
    if (match_count > std::min<std::size_t>(match_batch_size - count, 256)) flush();
  }
};

/// Tells a backend to give up on input that is nearly all matches, or on which its guesses keep failing.
class BackendReview {
 public:
  explicit BackendReview(ScanJob& job) : job_(job), since_(job.position) { job.unsaved = 0; }

  /// Whether the scalar walk would have been faster over the last period, if one ends at `position`.
  [[nodiscard]] bool walk_is_faster(std::size_t position) {
    constexpr std::size_t period = std::size_t{32} << 10U;  // Far longer than the set-up of a dispatch.
    if (position < since_ + period) return false;
    return std::exchange(job_.unsaved, 0) > (position - std::exchange(since_, position)) / 4 * 3;
  }

 private:
  ScanJob& job_;
  std::size_t since_;
};

/// A quicker load_at_nibble, for a place at least 9 bytes before the end.
[[nodiscard]] inline std::uint64_t load_whole_at_nibble(Bytes data, std::size_t at) {
  const Bytes window = data.subspan(at / 2, 9);
  const auto low = load<std::uint64_t>(window, 0);
  if (at % 2 == 0) return low;
  return low >> 4U | wrapping_shift_left(std::to_integer<std::uint64_t>(window[8]), 60);
}

/// The scalar walk: one table look-up per token, over the complete tokens that start before `stop`. It is the
/// definition of what every backend must yield, and does for them the ends of a window and whatever they get wrong.
void walk(ScanJob& job, std::size_t stop);

}  // namespace wavescan
