// Everything that can go wrong in the core.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/units.hpp"

namespace wavescan {

/// What a caller can do about an error.
enum class ErrorKind : std::uint8_t {
  invalid_argument,  ///< The call was wrong.
  invalid_input,     ///< The data is not what it should be.
  unsupported,       ///< The data may be good, but is of a kind that we cannot read.
  limit_exceeded,    ///< A limit or the memory budget was reached.
  out_of_memory,     ///< The allocator refused.
  stopped,           ///< A callback asked to stop.
};

/// One variant per cause. error.cpp gives each its kind and its sentence.
enum class Cause : std::uint8_t {
  // Resources and calls.
  allocation_failed,
  budget_exceeded,
  number_out_of_range,
  stopped_by_caller,
  already_finished,
  unknown_target,

  // The C interface.
  null_argument,
  bad_struct_size,
  unknown_request,
  half_an_allocator,
  no_allocator,
  unknown_compat,
  unknown_extension_reading,
  records_not_offered,
  called_from_callback,
  cannot_resume,
  options_differ,
  not_located_yet,
  nothing_located,

  // Headers and tokens.
  empty_input,
  shorter_than_header,
  compressed_input,
  archive_input,
  elf_input,
  database_input,
  rgp_input,
  text_input,
  missing_header,
  not_a_trace,
  unsupported_version,
  version_changed,
  stream_too_long,
  token_not_in_generation,
  field_not_in_token,

  // Radeon GPU Profiler's containers.
  rgp_past_end,
  rgp_bad_field,
  rgp_unknown_version,
  rgp_unpaired_trace,
  rgp_gpu_too_old,
  rgp_driver_error,

  // Register and marker state.
  too_many_code_objects,
  target_mismatch,

  // Listings and stitching.
  listing_not_utf8,
  listing_missing_column,
  listing_bad_address,
  listing_bad_number,
  listing_conflict,
  too_many_instruction_lines,

  // Code objects.
  not_an_elf,
  elf_of_other_machine,
  elf_table_past_end,
  elf_bad_entry_size,
  elf_bad_name,
  elf_without_code,
  elf_names_too_long,
  code_without_place,
  not_a_bundle,
  bundle_past_end,
  unknown_bundle_compression,

  // Packets, command buffers and agents.
  not_a_packet_dump,
  truncated_packet,
  reserved_pm4_type,
  malformed_aql_text,
  bad_stream_size,
  empty_stop_stream,
  step_out_of_order,
  command_buffer_too_small,
  bad_info_block,
  truncated_command_buffer,
  no_double_read,
  too_many_traces,
  indirect_limit_reached,
  bad_agent_name,
  bad_agent_counts,
  unknown_agent,

  // PC sampling.
  target_cannot_sample,
  no_stochastic,
  bad_block_capacity,
  bad_watermark,
  block_too_small,
  block_unaligned,
  truncated_block,
  corrupt_block,
  nothing_to_abandon,
  handler_not_assembled,
  handler_of_other_gpu,
  bad_handler_entry,

  // Scanning and cutting.
  unknown_backend,
  empty_range,
  range_past_end,
  range_already_passed,

  // Chunks that come in any order.
  earlier_chunk_missing,
  snapshot_not_held,
  stream_closed,
};

struct Error {
  Cause cause{};
  /// Where in the input the error was found; 0 if it has no place.
  ByteOffset offset;

  [[nodiscard]] ErrorKind kind() const;
  /// The cause, and what to do next where there is something. Static, and followed by a zero byte.
  [[nodiscard]] std::string_view message() const;

  constexpr bool operator==(const Error&) const = default;
};

}  // namespace wavescan
