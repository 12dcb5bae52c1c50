// A wave's instructions and timeline, from our columns into AMD's two arrays.
#pragma once

#include "core/base/buffer.hpp"
#include "core/scan/backend.hpp"
#include "core/wave/records.hpp"
#include "ffi/c/rocprof/abi.hpp"

namespace wavescan::rocprof {

/// AMD's record of an instruction, without its bit fields.
struct InstructionWords {
  /// The first has the category, 24 bits of stall, and 32 of duration.
  std::array<std::uint64_t, 2> cost_and_time{};
  Pc pc;
};
using TimelinePair = std::array<rocprofiler_thread_trace_decoder_wave_state_t, 2>;

class WaveLayout {
 public:
  WaveLayout(Memory& memory, ScanBackend backend) : instructions_(memory), timeline_(memory), backend_(backend) {}

  /// Gives `to` its two arrays. They are valid until the next call.
  [[nodiscard]] Result<> lay_out(const Wave& from, rocprofiler_thread_trace_decoder_wave_t& to);

 private:
  Buffer<std::byte> instructions_;  ///< With room to start on a cache line.
  Buffer<TimelinePair> timeline_;
  [[maybe_unused]] ScanBackend backend_;
};

}  // namespace wavescan::rocprof
