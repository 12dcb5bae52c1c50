// The memory that thread traces are written to: sharing it out, and learning how much of it was used.
#pragma once

#include "core/packet/agent.hpp"
#include "core/packet/command_buffer.hpp"

namespace wavescan {

/// The part of an allocation of `total` bytes that aqlprofile gives to `device_engine`. The engines of `engine_mask`
/// get equal shares, and each other one a page.
[[nodiscard]] Result<Region> trace_buffer_share(const Agent& agent, std::uint64_t total, std::uint64_t engine_mask,
                                                std::uint32_t device_engine);

/// What a stop stream copies out for each engine.
inline constexpr std::size_t control_record_size = 32;

struct TraceOutcome {
  std::uint64_t bytes_written = 0;
  std::uint32_t counter = 0;  ///< CNTR on gfx9; later DROPPED_CNTR.
  bool full = false;          ///< The end of the trace is missing.
  bool write_error = false;
  bool busy = false;  ///< The record was copied before the hardware had finished.
  /// The GPU's clock, on gfx9. Record n has those of XCC n, not of engine n.
  std::uint64_t start_clock = 0;
  std::uint64_t end_clock = 0;
};

/// Reads the control record of a trace whose buffer has `size` bytes at the GPU address `base`.
[[nodiscard]] Result<TraceOutcome> read_control_record(Bytes record, Generation generation, std::uint64_t base,
                                                       std::uint64_t size);

}  // namespace wavescan
