// What a wave's time went into. docs/explain.md has the definitions.
#pragma once

#include "core/code/traits.hpp"
#include "core/wave/records.hpp"

namespace wavescan {

enum class TimeKind : std::uint8_t {
  wait_vm,    ///< A wait for vector memory.
  wait_lgkm,  ///< A wait for LDS, scalar memory, a message or an export.
  barrier,
  matrix,
  valu,
  lds,
  vmem,
  scalar,   ///< All other instructions.
  context,  ///< Time in a trap handler, or saved away.
  unknown,  ///< Instructions without a PC.
};
inline constexpr std::size_t time_kind_count = 10;

/// Static, and followed by a zero byte.
[[nodiscard]] std::string_view name(TimeKind kind);

/// `traits` is null for a record without a PC. A wait goes by the counters that it names.
[[nodiscard]] TimeKind time_kind_of(const InstructionTraits* traits, Category category);

/// Of a wait for these counters.
[[nodiscard]] TimeKind time_kind_of(CounterSet counters);

}  // namespace wavescan
