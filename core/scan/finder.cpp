#include "core/scan/finder.hpp"

#include <algorithm>
#include <bit>

namespace wavescan {

Result<> MatchFinder::find(const ScanPlan& plan, ExtensionReading reading, const Window& window, Cursor& cursor,
                           NibbleOffset stop, MatchSink sink) {
  if (stop <= cursor.position) return {};
  const std::size_t end = std::min(window.index_of(stop), 2 * window.bytes.size());
  TRY(matches_.resize_for_overwrite(match_batch_size));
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
  if (simd_ != nullptr && suits_backends) TRY(run_backends(job, end));
  walk(job, end);
  job.flush();
  if (!job.stopped)
    cursor = {{job.origin.value + job.position}, plan.with_times ? job.elapsed : cursor.elapsed, job.extension_open};
  return {};
}

Result<> MatchFinder::run_backends(ScanJob& job, std::size_t end) {
  // In nibbles. Less than `fewest` is not worth a backend's set-up. Wide doubling is tried again after each `stint`.
  constexpr std::size_t fewest = 512;
  constexpr std::size_t stint = std::size_t{1} << 20U;
  constexpr std::size_t alignment = 64;
  const bool takes_turns = wide_ != nullptr && !job.plan.with_times && job.plan.rules.table->traits().has_word_tokens;
  for (std::size_t stop = 0; stop < end;) {
    if (wide_ != nullptr) wide_(job, end);
    if (job.stopped || job.position + fewest > end) break;
    stop = takes_turns ? std::min(end, job.position + stint) : end;
    TRY(scratch_.resize_for_overwrite(scratch_size + alignment));
    const std::size_t skipped = alignment - std::bit_cast<std::uintptr_t>(scratch_.span().data()) % alignment;
    simd_(job, stop, scratch_.span().subspan(skipped).first<scratch_size>());
  }
  return {};
}

}  // namespace wavescan
