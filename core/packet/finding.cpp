#include "core/packet/finding.hpp"

#include <array>

namespace wavescan {
namespace {

struct ProblemText {
  Severity severity{};
  std::string_view name;
  std::string_view message;
};

constexpr ProblemText describe(Problem problem) {
  switch (problem) {
    case Problem::truncated_packet: return {Severity::error, "truncated_packet", "the data ends inside this packet"};
    case Problem::truncated_command_buffer:
      return {Severity::error, "truncated_command_buffer",
              "the data ends here, before the last region that the info block describes"};
    case Problem::malformed_text:
      return {Severity::error, "malformed_text", "the text of a packet breaks off or goes wrong here"};
    case Problem::unknown_packet_type: return {Severity::error, "unknown_packet_type", "no AQL packet has this type"};
    case Problem::unknown_vendor_format:
      return {Severity::warning, "unknown_vendor_format",
              "an unknown format of vendor packet; its body is not checked"};
    case Problem::invalid_fence_scope:
      return {Severity::error, "invalid_fence_scope", "a fence scope is 3; it must be none, agent or system"};
    case Problem::reserved_header_bits:
      return {Severity::error, "reserved_header_bits", "bits 13 to 15 of the header are reserved, but set"};
    case Problem::reserved_not_zero: return {Severity::warning, "reserved_not_zero", "a reserved field is not zero"};
    case Problem::no_dimensions: return {Severity::error, "no_dimensions", "the dispatch has 0 dimensions"};
    case Problem::reserved_setup_bits:
      return {Severity::error, "reserved_setup_bits", "the bits of setup above the dimensions are reserved, but set"};
    case Problem::zero_size: return {Severity::error, "zero_size", "a workgroup or grid size is 0"};
    case Problem::size_on_unused_axis:
      return {Severity::error, "size_on_unused_axis", "a size is not 1 on an axis beyond the dispatch's dimensions"};
    case Problem::null_kernel_object: return {Severity::error, "null_kernel_object", "the kernel object is null"};
    case Problem::grid_below_workgroup:
      return {Severity::warning, "grid_below_workgroup", "the grid is smaller than one workgroup on this axis"};
    case Problem::workgroup_too_large:
      return {Severity::warning, "workgroup_too_large", "the workgroup has more work-items than the agent allows"};
    case Problem::unaligned_kernel_object:
      return {Severity::warning, "unaligned_kernel_object", "the kernel object is not aligned to 64 bytes"};
    case Problem::unaligned_kernarg:
      return {Severity::warning, "unaligned_kernarg", "the kernel arguments are not aligned to 16 bytes"};
    case Problem::barrier_never_completes:
      return {Severity::warning, "barrier_never_completes", "a barrier-OR without a signal never completes"};
    case Problem::not_an_indirect_buffer:
      return {Severity::error, "not_an_indirect_buffer",
              "the vendor packet does not hold an INDIRECT_BUFFER of 4 dwords"};
    case Problem::wrong_remaining_dwords:
      return {Severity::warning, "wrong_remaining_dwords", "the count of remaining dwords is not 10"};
    case Problem::invalid_condition:
      return {Severity::error, "invalid_condition", "the comparison is not one that exists"};
    case Problem::unaligned_indirect_buffer:
      return {Severity::error, "unaligned_indirect_buffer", "the indirect buffer's address is not a multiple of 4"};
    case Problem::indirect_buffer_not_valid:
      return {Severity::error, "indirect_buffer_not_valid", "the indirect buffer's VALID bit is clear"};
    case Problem::empty_indirect_buffer:
      return {Severity::warning, "empty_indirect_buffer", "the indirect buffer is empty"};
    case Problem::indirect_buffer_not_mapped:
      return {Severity::note, "indirect_buffer_not_mapped",
              "the indirect buffer lies outside the mapped memory, and is not followed"};
    case Problem::reserved_pm4_type:
      return {Severity::error, "reserved_pm4_type",
              "a PM4 header of type 1 has no length, so the rest of the stream cannot be read"};
    case Problem::unknown_opcode:
      return {Severity::warning, "unknown_opcode", "an unknown PM4 opcode; its body is shown raw"};
    case Problem::body_too_short:
      return {Severity::error, "body_too_short", "the packet is too short for its opcode; its body is shown raw"};
    case Problem::predicate_splits_packet:
      return {Severity::error, "predicate_splits_packet", "the dwords that this PRED_EXEC covers end inside a packet"};
    case Problem::predicate_past_end:
      return {Severity::error, "predicate_past_end",
              "the dwords that this PRED_EXEC covers reach past the end of its stream"};
    case Problem::wait_always_true:
      return {Severity::warning, "wait_always_true",
              "the wait's condition holds for every value, so it waits for nothing"};
    case Problem::wait_never_true:
      return {Severity::error, "wait_never_true", "the wait's condition holds for no value, so the queue hangs"};
    case Problem::wait_on_wrong_register:
      return {Severity::warning, "wait_on_wrong_register",
              "the wait reads register 0x338, but the trace's status is at 0x33a"};
    case Problem::partial_finish_mask:
      return {Severity::warning, "partial_finish_mask", "the wait tests only some of the FINISH_PENDING bits"};
    case Problem::no_such_engine:
      return {Severity::warning, "no_such_engine", "the packet selects an XCC or a shader engine that the GPU lacks"};
    case Problem::trace_without_buffer:
      return {Severity::error, "trace_without_buffer", "a thread trace is turned on with no buffer address or size"};
    case Problem::overlapping_buffers:
      return {Severity::error, "overlapping_buffers",
              "this thread trace's buffer overlaps that of another that is running"};
    case Problem::trace_not_stopped:
      return {Severity::note, "trace_not_stopped", "a thread trace starts here and is not stopped in this dump"};
    case Problem::ends_without_broadcast:
      return {Severity::note, "ends_without_broadcast",
              "the stream ends with this selection in force, so later register writes do not reach every unit"};
  }
  return {Severity::error, "unknown", "an unknown problem"};
}

}  // namespace

Severity Finding::severity() const { return describe(problem).severity; }

std::string_view Finding::name() const { return describe(problem).name; }

std::string_view Finding::message() const { return describe(problem).message; }

std::string_view name(Severity severity) {
  static constexpr std::array<std::string_view, 3> names{"note", "warning", "error"};
  return names[static_cast<std::size_t>(severity)];
}

}  // namespace wavescan
