#include "host/export/html/trace_digest.hpp"

#include <numeric>

#include "host/export/html/budget.hpp"
#include "host/export/html/encoding.hpp"

namespace wavescan::host::html {
namespace {

/// More than fit the page's table, even after 4,096 that precede a selected range.
constexpr std::size_t most_digested_dispatches = 1U << 15U;

void extend(DispatchDigest& digest, std::uint64_t end) {
  digest.duration = std::max(digest.duration, saturating_subtract(end, moment(digest.dispatch.time)));
}

}  // namespace

TraceDigest::TraceDigest(Folder& folder, const SelectedTrace& selected, std::size_t rank)
    : folder_(folder),
      selected_(selected),
      has_timeline(rank <= budget::traces),
      curves(budget::steps(rank)),
      packer(folder, *selected.trace, rank),
      launches(budget::launches / rank) {}

TraceCheck TraceDigest::gather(FolderStudy& study) {
  TraceCheck result = study.add(selected_, {.markers = true}, *this);
  finish(moment(result.verdict.end_time));
  return result;
}

void TraceDigest::on_time_range(Cycles first, Cycles last) {
  period_.begin = std::min(first.value, latest_moment);
  period_.end = std::max(period_.begin, std::min(last.value, latest_moment - 1) + 1);
  packer.period = period_;
}

void TraceDigest::on_dispatch(const Dispatch& dispatch) {
  if (dispatches.size() < most_digested_dispatches) {
    dispatches.push_back({dispatch, folder_.number_in_folder(*selected_.trace, dispatch.index)});
  } else if (++later_dispatches == 1) {
    launches.drop_from(moment(dispatch.time));
  }
}

DispatchDigest* TraceDigest::find(std::uint64_t dispatch) {
  const auto index_of = [](const DispatchDigest& digest) { return digest.dispatch.index; };
  const auto found = std::ranges::lower_bound(dispatches, dispatch, {}, index_of);
  return found != dispatches.end() && index_of(*found) == dispatch ? &*found : nullptr;
}

void TraceDigest::on_occupancy(gsl::span<const Occupancy> records) {
  for (const Occupancy& record : records) {
    const std::uint64_t count = record.cause == Occupancy::Cause::context_switch ? 0 : 1;
    (record.start ? waves : ended_waves_) += count;
    curves.change(0, period_.clamp(moment(record.time)), record.start ? 1 : -1);
    if (DispatchDigest* const digest = find(record.dispatch)) {
      (record.start ? digest->waves : digest->ended_waves) += count;
      extend(*digest, moment(record.time));
    }
  }
}

void TraceDigest::on_wave(const Wave& wave, std::optional<Cycles> /*earliest_open*/) {
  if (wave.is_first_piece() && wave.instructions.empty()) return;
  const auto earlier = states_so_far_.extract(wave.number);
  StateCycles states = earlier ? earlier.mapped() : StateCycles{};
  std::uint64_t time = std::accumulate(states.begin(), states.end(), moment(wave.begin_time));
  for (const TimelineEntry& entry : wave.timeline) {
    const std::size_t state = state_index(entry);
    states[state] += cycles_of(entry);
    if (!has_timeline) continue;
    curves.change(1 + state, period_.clamp(time), 1);
    time += cycles_of(entry);
    curves.change(1 + state, period_.clamp(time), -1);
  }
  if (has_timeline) packer.add(wave, states);
  if (wave.goes_on) {
    states_so_far_.emplace(wave.number, states);
    return;
  }

  ++traced_waves;
  if (DispatchDigest* const digest = find(wave.dispatch)) {
    ++digest->traced_waves;
    digest->traced_cycles = saturating_add(digest->traced_cycles, life_of(wave));
    add_to(digest->states, states);
  }
}

void TraceDigest::on_marker_span(const MarkerSpan& span) {
  const std::size_t row = markers.add(span);
  if (has_timeline && span.wave.is_traced) packer.add(span, row);
}

bool TraceDigest::is_before_range(const DispatchDigest& digest) const {
  const std::optional<Selection>& range = selected_.range;
  if (!range || range->unit == Selection::Unit::dispatches || digest.waves != 0) return false;
  const Dispatch& dispatch = digest.dispatch;
  return (range->unit == Selection::Unit::bytes ? dispatch.offset.byte().value : dispatch.time.value) < range->begin;
}

void TraceDigest::finish(std::uint64_t end) {
  if (waves > ended_waves_) curves.reach(period_.clamp(end));
  std::erase_if(dispatches, [&](const DispatchDigest& digest) { return is_before_range(digest); });
  for (DispatchDigest& digest : dispatches) {
    if (digest.waves > digest.ended_waves) extend(digest, end);
    const std::uint64_t time = moment(digest.dispatch.time);
    curves.reach(period_.clamp(time));
    launches.add(time, varints({digest.number ? *digest.number + 1 : 0, time, digest.duration}));
  }
}

}  // namespace wavescan::host::html
