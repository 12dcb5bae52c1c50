#include "core/wave/timeline.hpp"

namespace wavescan {

Result<> Timeline::add_pauses(const RecordScratch& made, const RecordJob& job, Waits waits) {
  TRY(enter(WaveState::exec, job.epoch + job.first_change));
  if (job.entry_count != 0) {
    advance(job.epoch + made.pauses.from[0]);
    TRY(flush());
    const std::int32_t end = made.pauses.wait_end[job.pause_count - 1];
    const gsl::span<const std::int32_t> listed = gsl::span(made.entries).first(job.entry_count);
    const auto state_of = [](std::int32_t entry) { return static_cast<WaveState>(entry & ((1 << state_bits) - 1)); };
    const WaveState first = state_of(listed[0]);
    const bool joins = first == last_written_ && (first != WaveState::wait || waits == Waits::joined);
    const std::int64_t before = joins ? entries.back().duration : 0;
    const std::size_t kept = entries.size() - (joins ? 1 : 0);
    TRY(entries.resize_for_overwrite(kept + listed.size()));
    const gsl::span<TimelineEntry> added = entries.span().subspan(kept, listed.size());
    if (waits == Waits::joined) {
      std::int32_t until = end;
#pragma GCC unroll 4
      for (std::size_t left = listed.size(); left > 0; --left) {
        const std::size_t at = left - 1;
        const std::int32_t start = listed[at] >> state_bits;
        added[at] = {state_of(listed[at]), std::exchange(until, start) - start};
      }
    } else {
#pragma GCC unroll 4
      for (std::size_t at = 0; at < listed.size(); ++at) added[at] = {state_of(listed[at]), listed[at] >> state_bits};
    }
    added[0].duration = wrapping_add(added[0].duration, before);
    since_ = written_ = job.epoch + end;
    last_written_ = added.back().state;
  }
  advance(job.epoch + job.last_change);
  return {};
}

}  // namespace wavescan
