// The arrays of a wave in AMD's layout, as our records.
#pragma once

#include <rocprof_trace_decoder/trace_decoder_types.h>

#include <vector>

#include "core/wave/records.hpp"

namespace wavescan::rocprof {

inline std::vector<TimelineEntry> timeline_of(const rocprofiler_thread_trace_decoder_wave_t& wave) {
  std::vector<TimelineEntry> entries;
  for (const auto& entry : gsl::span(wave.timeline_array, wave.timeline_size))
    entries.push_back({static_cast<WaveState>(entry.type), entry.duration});
  return entries;
}

inline std::vector<Instruction> instructions_of(const rocprofiler_thread_trace_decoder_wave_t& wave) {
  std::vector<Instruction> records;
  for (const auto& record : gsl::span(wave.instructions_array, wave.instructions_size)) {
    records.push_back(Instruction::of(static_cast<Category>(record.category),
                                      {wrapping_cast<std::uint64_t>(record.time)}, record.stall, record.duration));
    records.back().pc = {record.pc.address, record.pc.code_object_id};
  }
  return records;
}

}  // namespace wavescan::rocprof
