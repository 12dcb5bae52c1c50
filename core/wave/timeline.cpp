#include "core/wave/timeline.hpp"

#include "core/base/short_vectors.hpp"

namespace wavescan {
namespace {

constexpr std::int32_t state_mask = (1 << state_bits) - 1;

/// Both have four spare elements.
[[gnu::flatten]] void widen(gsl::span<const std::int32_t> narrow, gsl::span<TimelineEntry> all) {
  static_assert(offsetof(TimelineEntry, duration) == 8);
  const gsl::span<TimelineEntry> wide = all.first(narrow.size());
  for (std::size_t at = 0; at + 4 < narrow.size(); at += 4) {
    const auto entries = vector_at<Uint32x4>(narrow, at);
    const Uint32x4 states = entries & state_mask;
    const Uint32x4 durations = entries >> state_bits;
    const Uint32x4 front = __builtin_shufflevector(states, durations, 0, 4, 1, 5);
    const Uint32x4 back = __builtin_shufflevector(states, durations, 2, 6, 3, 7);
    put_vector(__builtin_shufflevector(back, Uint32x4{}, 2, 6, 3, 7), wide, at + 3);
    put_vector(__builtin_shufflevector(back, Uint32x4{}, 0, 4, 1, 5), wide, at + 2);
    put_vector(__builtin_shufflevector(front, Uint32x4{}, 2, 6, 3, 7), wide, at + 1);
    put_vector(__builtin_shufflevector(front, Uint32x4{}, 0, 4, 1, 5), wide, at);
  }
}

}  // namespace

Result<> Timeline::add_pauses(const RecordScratch& made, const RecordJob& job, Waits waits) {
  TRY(enter(WaveState::exec, job.epoch + job.first_change));
  if (job.entry_count != 0) {
    advance(job.epoch + made.pauses.from[0]);
    TRY(flush());
    const std::int32_t end = made.pauses.wait_end[job.pause_count - 1];
    const auto first = static_cast<WaveState>(made.entries[0] & state_mask);
    const bool joins = first == last_written_ && (first != WaveState::wait || waits == Waits::joined);
    const std::int64_t before = joins ? entries.back().duration : 0;
    const std::size_t kept = entries.size() - (joins ? 1 : 0);
    TRY(entries.resize_for_overwrite(kept + job.entry_count + 4));
    const gsl::span<TimelineEntry> added = entries.span().subspan(kept);
    widen(gsl::span(made.entries).first(job.entry_count + 4), added);
    entries.truncate(kept + job.entry_count);
    added[0].duration = wrapping_add(added[0].duration, before);
    since_ = written_ = job.epoch + end;
    last_written_ = entries.back().state;
  }
  advance(job.epoch + job.last_change);
  return {};
}

}  // namespace wavescan
