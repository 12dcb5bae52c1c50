#include "core/scan/finder.hpp"

#include <algorithm>
#include <bit>

namespace wavescan {

Result<> MatchFinder::find(const ScanPlan& plan, ExtensionReading reading, const Window& window, Cursor& cursor,
                           NibbleOffset stop, MatchSink sink) {
  if (stop <= cursor.position) return {};
  const std::size_t end = std::min(window.index_of(stop), 2 * window.bytes.size());
  TRY(matches_.resize(match_batch_size));
  ScanJob job{.plan = plan,
              .reading = reading,
              .bytes = window.bytes,
              .origin = first_nibble(window.start),
              .position = window.index_of(cursor.position),
              .elapsed = plan.with_times ? cursor.elapsed : 0,
              .extension_open = cursor.extension_open,
              .matches = matches_.span().first<match_batch_size>(),
              .sink = sink};

  // The backends know a token's length from its first byte, which the other reading of WAVE_START_EXT does not allow.
  const bool suits_backends = reading == ExtensionReading::trailing_bytes || !plan.rules.table->has_extensions();
  constexpr std::size_t fewest_nibbles = 512;
  if (simd_ != nullptr && suits_backends && job.position + fewest_nibbles <= end) {
    constexpr std::size_t alignment = 64;
    TRY(scratch_.resize(scratch_size + alignment));
    const std::size_t skipped = alignment - std::bit_cast<std::uintptr_t>(scratch_.span().data()) % alignment;
    simd_(job, end, scratch_.span().subspan(skipped).first<scratch_size>());
  }
  walk(job, end);
  job.flush();
  if (!job.stopped)
    cursor = {{job.origin.value + job.position}, plan.with_times ? job.elapsed : cursor.elapsed, job.extension_open};
  return {};
}

}  // namespace wavescan
