// Counts of what a scan reports.
#pragma once

#include <array>
#include <cstdint>

#include "core/state/wave_pairing.hpp"

namespace wavescan {

struct ScanTally {
  std::uint64_t dispatches = 0;
  std::uint64_t queues = 0;  ///< How many dispatched.
  std::uint64_t pipeline_events = 0;
  std::uint64_t code_object_loads = 0;
  // With Interest::state_and_waves.
  std::uint64_t wave_starts = 0;
  std::uint64_t wave_ends = 0;

  void add(const Dispatch& dispatch) {
    ++dispatches;
    if (!std::exchange(has_dispatched_[dispatch.queue.index()], true)) ++queues;
  }

  void add(const Event& event) {
    if (event.kind == EventKind::code_object_load) ++code_object_loads;
    if (is_pipeline_event(event.kind)) ++pipeline_events;
  }

  void add_wave_token(const Token& token) {
    if (token.kind == Kind::wave_end) {
      ++wave_ends;
    } else if (token.kind != Kind::new_pc && start_meaning(token) == StartMeaning::launch) {
      ++wave_starts;
    }
  }

 private:
  std::array<bool, Queue::count> has_dispatched_{};
};

}  // namespace wavescan
