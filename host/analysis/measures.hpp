// What is summed for each instruction. `top`, its sorting, the exports, C and Python all follow this list.
#pragma once

#include <array>

#include "core/profile/totals.hpp"
#include "host/analysis/table.hpp"

namespace wavescan::host {

struct Measure {
  std::uint64_t Totals::* total;
  Column column;
  std::string_view csv_heading;  ///< Empty unless rocprofv3's table has the measure.
};

inline constexpr auto measures = [] {
  using enum Column::Fit;
  return std::to_array<Measure>({
      {&Totals::hits, {"hits", "HITS", keep, "executions"}, "Hitcount"},
      {&Totals::latency,
       {"latency", "LATENCY", drop, "cycles from the first attempt to issue until it is done"},
       "Latency"},
      {&Totals::stall, {"stall", "STALL", keep, "the part of the latency before it issued"}, "Stall"},
      {&Totals::idle, {"idle", "IDLE", drop, "cycles since the wave's earlier instructions ended"}, "Idle"},
      {&Totals::cycles, {"cycles", "", keep, "idle and latency, less what overlaps the wave's earlier instructions"}},
      {&Totals::exposed, {"exposed", "", keep, "those of the cycles in which no other wave of the SIMD was at work"}},
  });
}();

}  // namespace wavescan::host
