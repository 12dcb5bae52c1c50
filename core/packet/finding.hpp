// What can be wrong with packets that can still be shown.
#pragma once

#include <string_view>

#include "core/base/function_ref.hpp"
#include "core/base/result.hpp"

namespace wavescan {

/// Where a packet lies.
struct PacketPlace {
  ByteOffset offset;
  /// 0 is the dump itself; n is the nth of the memory ranges that the caller has mapped.
  std::uint32_t source = 0;

  [[nodiscard]] constexpr PacketPlace plus(std::uint64_t bytes) const { return {{offset.value + bytes}, source}; }
  constexpr bool operator==(const PacketPlace&) const = default;
};

enum class Severity : std::uint8_t {
  note,     ///< Normal in a dump of one part of a profile.
  warning,  ///< It will run, but hardly as meant.
  error,    ///< Invalid, or data is missing.
};

enum class Problem : std::uint8_t {
  truncated_packet,
  truncated_command_buffer,
  malformed_text,

  // AQL.
  unknown_packet_type,
  unknown_vendor_format,
  invalid_fence_scope,
  reserved_header_bits,
  reserved_not_zero,
  no_dimensions,
  reserved_setup_bits,
  zero_size,
  size_on_unused_axis,
  null_kernel_object,
  grid_below_workgroup,
  workgroup_too_large,
  unaligned_kernel_object,
  unaligned_kernarg,
  barrier_never_completes,
  not_an_indirect_buffer,
  wrong_remaining_dwords,
  invalid_condition,

  // PM4.
  unaligned_indirect_buffer,
  indirect_buffer_not_valid,
  empty_indirect_buffer,
  indirect_buffer_not_mapped,
  reserved_pm4_type,
  unknown_opcode,
  body_too_short,
  predicate_splits_packet,
  predicate_past_end,
  wait_always_true,
  wait_never_true,
  wait_on_wrong_register,
  partial_finish_mask,

  // Thread traces.
  no_such_engine,
  trace_without_buffer,
  overlapping_buffers,
  trace_not_stopped,
  ends_without_broadcast,
};

struct Finding {
  Problem problem{};
  PacketPlace place;  ///< Of the field at fault, or else of its packet.

  [[nodiscard]] Severity severity() const;
  /// These are static, and followed by a zero byte. The name is the enumerator's.
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] std::string_view message() const;

  constexpr bool operator==(const Finding&) const = default;
};

[[nodiscard]] std::string_view name(Severity severity);

using FindingSink = FunctionRef<Result<>(const Finding&)>;

}  // namespace wavescan
