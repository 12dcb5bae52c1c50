// What the scalar walk and the SIMD kernels work on, and what they yield.
#pragma once

#include <utility>

#include "core/base/function_ref.hpp"
#include "core/scan/plan.hpp"
#include "core/token/token.hpp"

namespace wavescan {

/// A token that the scan wants.
struct Hit {
  std::uint64_t first_bits = 0;
  NibbleOffset offset;
  std::uint64_t elapsed = 0;  ///< The sum of deltas, this token's included; 0 in a scan without times.
  constexpr bool operator==(const Hit&) const = default;
};

/// Takes hits in stream order. Returns false to end the search.
using HitSink = FunctionRef<bool(gsl::span<const Hit>)>;

/// Hits are handed on in batches, so memory is bounded however dense they are.
inline constexpr std::size_t hit_batch_size = 1280;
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

  gsl::span<Hit, hit_batch_size> hits;
  HitSink sink;
  std::size_t hit_count = 0;
  bool stopped = false;  ///< By the sink. The state above then means nothing.
  /// About how many nibbles a kernel has saved nothing on: they lie in hits, or were left to the scalar walk.
  std::size_t unsaved = 0;

  void flush() {
    constexpr std::size_t sample = 16;
    for (std::size_t index = sample - 1; index < hit_count; index += sample)
      unsaved += sample * plan.rules.nibbles[hits[index].first_bits & 0xFFU];
    if (hit_count != 0 && !stopped) stopped = !sink(hits.first(hit_count));
    hit_count = 0;
  }

  /// Also flushes a batch that is growing out of the first-level cache.
  void make_room(std::size_t count) {
    if (hit_count > std::min<std::size_t>(hit_batch_size - count, 256)) flush();
  }
};

/// Tells a kernel to give up on input that is nearly all hits, or on which its guesses keep failing.
class KernelReview {
 public:
  explicit KernelReview(ScanJob& job) : job_(job), since_(job.position) { job.unsaved = 0; }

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
/// definition of what every kernel must yield, and does for them the ends of a window and whatever they get wrong.
void walk(ScanJob& job, std::size_t stop);

}  // namespace wavescan
