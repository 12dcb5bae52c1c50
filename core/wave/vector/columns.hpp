// What the vector routines of all generations work on: columns of 32-bit numbers.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/base/aligned_box.hpp"
#include "core/base/arithmetic.hpp"
#include "core/wave/instruction_store.hpp"
#include "core/wave/records.hpp"

namespace wavescan {

/// A vector is stored whole even if only its first lane counts, and some routines look a lane or two ahead.
inline constexpr std::size_t column_slack = 48;

/// Sizes are multiples of 16, so that columns which follow one another all start on a cache line.
template <std::size_t Size>
using Column = std::array<std::int32_t, Size + column_slack>;

/// Times in a column count from an *epoch*, so that they fit 32 bits. None if `time` lies further off than `reach`.
[[nodiscard]] constexpr std::optional<std::int32_t> since_epoch(Cycles time, Cycles epoch, std::int32_t reach) {
  const std::int64_t cycles = time - epoch;
  return cycles > -reach && cycles < reach ? std::optional(static_cast<std::int32_t>(cycles)) : std::nullopt;
}

/// Before and after every time of a column.
inline constexpr std::int32_t long_ago = -(1 << 30);
inline constexpr std::int32_t never = 1 << 30;

/// The most events of one wave that become records in one go.
inline constexpr std::size_t most_drained = 3584;

/// Where a wave did not execute. It stalled from `from` to `stall_end`, and waited from `wait_start` to `wait_end`;
/// either can be empty.
struct Pauses {
  Column<most_drained> from;
  Column<most_drained> stall_end;
  Column<most_drained> wait_start;
  Column<most_drained> wait_end;
};

/// What the routines that make records have in common.
struct RecordJob {
  Cycles epoch;
  InstructionStore::Columns records;  ///< With room for one for each event, and the slack.
  bool wants_timeline = false;

  // Results.
  std::size_t record_count = 0;
  std::size_t pause_count = 0;
  std::size_t entry_count = 0;
  std::int32_t first_change = 0;  ///< When the wave left the state in which it was.
  std::int32_t last_change = 0;   ///< From here on it executes.
};

inline constexpr int state_bits = 3;

/// The columns between the passes of those routines.
struct RecordScratch {
  std::array<Column<most_drained>, 4> passed;
  Pauses pauses;
  /// The timeline from the first pause on. An entry has its state in the low bits, and above those its duration.
  Column<3 * most_drained> entries;
};

}  // namespace wavescan
