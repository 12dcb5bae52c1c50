#include "host/export/viewer/wave_states.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <queue>

#include "host/sys/failure.hpp"

namespace wavescan::host::viewer {
namespace {

constexpr std::size_t state_count = 5;
constexpr std::string_view runs_name = "a temporary file (set TMPDIR)";

}  // namespace

WaveState WaveStates::add(const Wave& wave, WaveState state) {
  Cycles time = wave.is_first_piece() ? wave.begin_time : wave.timeline_start;
  for (const TimelineEntry& entry : wave.timeline) {
    add({wrapping_cast<std::int64_t>(time.value), state, entry.state});
    state = entry.state;
    time = time + entry.duration;
  }
  if (!wave.goes_on) add({wrapping_cast<std::int64_t>(time.value), state, WaveState::empty});
  return state;
}

void WaveStates::add(Change change) {
  if (changes_.size() == run_size_) spill();
  changes_.push_back(change);
}

void WaveStates::spill() {
  if (!runs_.is_open()) runs_ = Descriptor::temporary();
  std::ranges::sort(changes_, {}, &Change::time);
  runs_.write(gsl::as_bytes(gsl::span(changes_)), runs_name);
  spilled_ += changes_.size();
  changes_.clear();
}

void WaveStates::for_each_in_order(FunctionRef<void(const Change&)> visit) const {
  for (const Change& change : changes_) visit(change);
  if (spilled_ == 0) return;

  struct Run {
    std::size_t unread = 0;  ///< Where in the file, in changes.
    std::size_t end = 0;
    std::vector<Change> window;
    std::size_t next = 0;
  };
  std::vector<Run> runs;
  for (std::size_t start = 0; start < spilled_; start += run_size_) {
    runs.push_back({start, std::min(start + run_size_, spilled_)});
  }
  const std::size_t window_size = std::max<std::size_t>(run_size_ / runs.size(), 64);

  using Head = std::pair<std::int64_t, std::size_t>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  const auto offer = [&](std::size_t index) {
    Run& run = runs[index];
    if (run.next == run.window.size()) {
      if (run.unread == run.end) return;
      run.window.resize(std::min(window_size, run.end - run.unread));
      const MutableBytes bytes = gsl::as_writable_bytes(gsl::span(run.window));
      if (runs_.read_at(run.unread * sizeof(Change), bytes, runs_name) != bytes.size()) {
        throw_errno(Failure::Kind::output, runs_name, "cannot read");
      }
      run.unread += run.window.size();
      run.next = 0;
    }
    heads.emplace(run.window[run.next].time, index);
  };
  for (std::size_t index = 0; index < runs.size(); ++index) offer(index);
  while (!heads.empty()) {
    const std::size_t index = heads.top().second;
    heads.pop();
    visit(runs[index].window[runs[index].next++]);
    offer(index);
  }
}

void WaveStates::write(Destination& folder) {
  if (spilled_ != 0) {
    spill();
    changes_.shrink_to_fit();
  }
  std::ranges::sort(changes_, {}, &Change::time);

  std::deque<JsonFile> files;
  for (std::size_t state = 1; state < state_count; ++state) {
    const std::string name = "wstates" + std::to_string(state) + ".json";
    files.emplace_back(folder, name).open('{').key("name").text(name);
  }
  // A file has all its counts and then all its times, so it takes a pass for each.
  for (const bool is_time : {false, true}) {
    for (JsonFile& file : files) file.key(is_time ? "time" : "state").open('[');
    std::array<std::int64_t, state_count> waves{};
    std::array<bool, state_count> has_change{};
    std::int64_t now = 0;
    const auto end_moment = [&] {
      for (std::size_t state = 1; state < state_count; ++state) {
        if (has_change[state]) files[state - 1].number(is_time ? now : waves[state]);
      }
      has_change = {};
    };
    for_each_in_order([&](const Change& change) {
      if (change.time != now) end_moment();
      now = change.time;
      for (const auto& [state, step] : {std::pair(change.from, -1), std::pair(change.to, 1)}) {
        waves[static_cast<std::size_t>(state)] += step;
        has_change[static_cast<std::size_t>(state)] = true;
      }
    });
    end_moment();
    for (JsonFile& file : files) file.close(']');
  }
  for (JsonFile& file : files) file.finish();
}

}  // namespace wavescan::host::viewer
