#include "core/stitch/record_edits.hpp"

namespace wavescan {

void RecordEdits::apply(OpenWave& wave) {
  const auto [sites, times, stalls, durations] = wave.instructions.columns();
  for (const std::size_t entry : edits_.span()) {
    const std::size_t at = entry / kinds;
    switch (static_cast<Edit>(entry % kinds)) {
      case Edit::scale_load: {
        const Cycles time{times[at]};
        const Cycles free_from = at > 0 ? Cycles{times[at - 1]} + durations[at - 1] : wave.progress.finish;
        const Cycles free_until = at + 1 < times.size() ? Cycles{times[at + 1]} : wave.record.end_time;
        const std::int64_t before = precedes(free_from, time) ? 4 : 0;
        const std::int64_t after = free_until - (time + durations[at]) >= (before != 0 ? 1 : 4) ? 4 : 0;
        times[at] = (time - before).value;
        durations[at] = wrapping_add(durations[at], before + after);
        break;
      }
      case Edit::wide_move:
        if (site::category(sites[at]) == Category::valu) durations[at] = std::max(durations[at], stalls[at] + 2);
        break;
      case Edit::swap:
        std::swap(times[at], times[at + 1]);
        std::swap(stalls[at], stalls[at + 1]);
        std::swap(durations[at], durations[at + 1]);
        break;
    }
  }
  edits_.clear();
}

void RecordEdits::withdraw(OpenWave& wave) {
  const gsl::span<std::uint32_t> sites = wave.instructions.columns().sites;
  for (; !edits_.empty(); edits_.pop()) {
    const std::size_t at = edits_.back() / kinds;
    if (static_cast<Edit>(edits_.back() % kinds) == Edit::swap) std::swap(sites[at], sites[at + 1]);
  }
}

}  // namespace wavescan
