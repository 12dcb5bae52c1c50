#include "core/profile/engine_runs.hpp"

#include "core/profile/slot_index.hpp"

namespace wavescan {

Result<> EngineRuns::add(const Dispatch& dispatch, Generation generation) {
  return launched_.insert({dispatch.queue.index(), dispatch.index},
                          {dispatch.time, Footprint::of(dispatch, generation)});
}

Result<EngineRuns::Handle> EngineRuns::running_for(const Occupancy& start) {
  const std::size_t queue = start.tags.queue.index() % Queue::count;
  Handle& latest = latest_[queue];
  if (latest != 0 && running_[latest - 1].run.dispatch == start.dispatch) return latest;
  const Launch* const found = launched_.find({queue, start.dispatch});
  if (found == nullptr) return 0;
  const Launch launch = *found;
  // A wave belongs to the latest dispatch of its queue, so the earlier ones get no more.
  for (auto old = launched_.at_or_before({queue, start.dispatch}); old && old->key[0] == queue;
       old = launched_.at_or_before({queue, start.dispatch})) {
    launched_.erase(old->key);
  }
  if (latest != 0) TRY(release(latest));
  std::size_t index = 0;
  while (index < running_.size() && running_[index].users != 0) ++index;
  if (index == running_.size()) TRY(running_.push({}));
  running_[index] = {{start.dispatch, start.entry, launch.footprint}, launch.time, launch.time, 1};
  running_[index].run.delay = saturating_subtract(start.time.value, launch.time.value);
  return latest = static_cast<Handle>(index + 1);
}

Result<std::uint32_t> EngineRuns::add(const Occupancy& record) {
  if (places_.empty()) TRY(places_.resize(WavePlace::count));
  Handle& place = places_[slot_index(record)];
  // In CU mode, SIMDs 0 and 2 form one unit, and SIMDs 1 and 3 the other.
  const auto unit_in = [&](const Running& running) {
    return running.run.footprint.unit_simds == 2 ? record.simd % 2U : 0U;
  };
  const auto is_empty = [](const Cu& cu) { return cu.resident[0] == 0 && cu.resident[1] == 0; };
  const bool is_switch = record.cause == Occupancy::Cause::context_switch;

  if (place != 0) {
    Running& running = running_[place - 1];
    Cu& cu = running.cus[cu_index(record)];
    if (record.start || record.cause == Occupancy::Cause::lost_end) running.run.is_whole = false;
    if (!record.start && is_switch) ++running.saved;
    running.latest = std::max(running.latest, record.time);
    --cu.resident[unit_in(running)];
    if (is_empty(cu)) {
      running.run.busy = saturating_add(running.run.busy, saturating_subtract(record.time.value, cu.since.value));
      cu.since = std::max(cu.since, record.time);
    }
    TRY(release(std::exchange(place, 0)));
  }
  if (record.start) place = TRY(running_for(record));
  if (place == 0) return 0;
  Running& running = running_[place - 1];
  Cu& cu = running.cus[cu_index(record)];
  if (is_empty(cu)) cu.since = std::max({cu.since, record.time, running.launch});
  running.run.most_resident = std::max(running.run.most_resident, ++cu.resident[unit_in(running)]);
  if (is_switch) {
    --running.saved;
  } else {
    cu.waves = saturating_add(cu.waves, 1);
  }
  ++running.users;
  return running.run.footprint.waves;
}

Result<> EngineRuns::release(Handle handle) {
  Running& running = running_[handle - 1];
  if (--running.users != 0) return {};
  EngineRun run = running.run;
  if (running.saved != 0) run.is_whole = false;
  Cycles last_end = running.latest;
  for (const Cu& cu : running.cus) {
    last_end = std::max(last_end, cu.since);
    run.most_waves = std::max(run.most_waves, cu.waves);
  }
  run.duration = last_end.value - running.launch.value;
  run.fewest_waves = run.most_waves;
  for (const Cu& cu : running.cus) {
    if (cu.waves == 0) continue;
    ++run.cus;
    if (cu.waves == run.most_waves) ++run.cus_with_most;
    run.fewest_waves = std::min(run.fewest_waves, cu.waves);
    run.tail = std::max(run.tail, last_end.value - cu.since.value);
    run.idle_in_tail = saturating_add(run.idle_in_tail, last_end.value - cu.since.value);
  }
  return runs_.push(run);
}

Result<> EngineRuns::finish() {
  for (Handle& place : places_.span()) {
    if (place == 0) continue;
    running_[place - 1].run.is_whole = false;
    TRY(release(std::exchange(place, 0)));
  }
  for (Handle& latest : latest_) {
    if (latest != 0) TRY(release(std::exchange(latest, 0)));
  }
  return {};
}

}  // namespace wavescan
