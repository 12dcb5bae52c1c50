// The ways in which a sampling handler can break its contract.
#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

#include "core/base/text.hpp"

namespace wavescan::trap {

/// The comments say what a breach's `detail` is.
enum class BreachKind : std::uint8_t {
  unknown_instruction,  ///< Its first word.
  no_return,
  register_changed,  ///< The register.
  stray_lanes,
  bad_read,
  bad_write,
  narrow_scope,
  missing_wait,               ///< The register, or `stores`.
  unknown_hardware_register,  ///< Its id.
  unknown_message,            ///< Its id.
  flag_not_cleared,
  snapshot_order,
  snapshot_not_read,
  wrong_record,  ///< The field's offset.
  workgroup_not_valid,
  sample_dropped,
  wrong_count,
  signal_repeated,
  signal_early,
  signal_late,
  signal_missing,
  wrong_interrupt,
  trap_ignored,
};

/// Details that stand where a register's number would.
inline constexpr std::uint32_t stores = 1000, return_address = 1001, halt_bit = 1002;

struct Breach {
  BreachKind kind{};
  /// Of the instruction that did it, or after which it could no longer be put right.
  std::uint64_t address = 0;
  std::uint32_t detail = 0;
  constexpr auto operator<=>(const Breach&) const = default;
};

[[nodiscard]] std::string_view name(BreachKind kind);
/// One sentence.
void describe(const Breach& breach, TextWriter& text);

}  // namespace wavescan::trap
