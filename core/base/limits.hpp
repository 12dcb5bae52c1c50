// How much an input may ask of us. docs/limits.md explains each default.
#pragma once

#include <cstddef>

namespace wavescan {

/// The budget of a Memory whose owner names none.
inline constexpr std::size_t default_memory_budget = std::size_t{4} << 30U;

struct Limits {
  /// Code objects loaded at one time; also those ever marked as loaded before the trace began.
  std::size_t code_objects = std::size_t{1} << 17U;

  /// How deep the indirect buffers of a packet dump are followed, chained ones included, and for how many dwords in
  /// all.
  std::size_t indirect_depth = 16;
  std::size_t indirect_dwords = std::size_t{1} << 24U;
  /// Thread traces that one packet dump starts or stops.
  std::size_t explained_traces = std::size_t{1} << 16U;

  /// Bytes from a gfx9 TIME_RESET to the TIMESTAMP that answers it. Hardware needs 24. A stream's bytes are held until
  /// the answer comes, so one that lies further off is not waited for, and the reset counts as unanswered.
  std::size_t clock_lookahead = std::size_t{16} << 20U;

  /// Distinct instruction addresses that stitching reads in one stream.
  std::size_t instruction_lines = std::size_t{1} << 24U;
};

}  // namespace wavescan
