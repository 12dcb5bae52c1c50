// The fields of AQL packets, under the names that the HSA headers give them.
#pragma once

#include <array>

#include "core/packet/field.hpp"

namespace wavescan::aql {

inline constexpr std::size_t packet_size = 64;

constexpr FieldLayout number(std::string_view name, std::uint8_t byte, std::uint8_t width) {
  return {name, {byte, 0, width}};
}
constexpr FieldLayout handle(std::string_view name, std::uint8_t byte) { return {name, {byte, 0, 64}, Notation::hex}; }

inline constexpr std::array scopes{ValueName{0, "none"}, ValueName{1, "agent"}, ValueName{2, "system"}};
inline constexpr std::array conditions{ValueName{0, "eq"}, ValueName{1, "ne"}, ValueName{2, "lt"}, ValueName{3, "ge"}};

// Every packet.
inline constexpr FieldLayout header = number("header", 0, 16);
inline constexpr FieldLayout type = number("type", 0, 8);
inline constexpr FieldLayout barrier{"barrier", {0, 8, 1}};
inline constexpr FieldLayout acquire_scope{"acquire_scope", {0, 9, 2}, Notation::decimal, scopes};
inline constexpr FieldLayout release_scope{"release_scope", {0, 11, 2}, Notation::decimal, scopes};
inline constexpr FieldLayout reserved_header{"reserved", {0, 13, 3}};
inline constexpr FieldLayout completion_signal = handle("completion_signal", 56);

// Kernel dispatch. The grid counts work-items, not groups.
inline constexpr FieldLayout setup = number("setup", 2, 16);
inline constexpr FieldLayout dimensions = number("dimensions", 2, 2);
inline constexpr std::array workgroup_size{number("workgroup_size_x", 4, 16), number("workgroup_size_y", 6, 16),
                                           number("workgroup_size_z", 8, 16)};
inline constexpr std::array grid_size{number("grid_size_x", 12, 32), number("grid_size_y", 16, 32),
                                      number("grid_size_z", 20, 32)};
inline constexpr FieldLayout private_segment_size = number("private_segment_size", 24, 32);
inline constexpr FieldLayout group_segment_size = number("group_segment_size", 28, 32);
inline constexpr FieldLayout kernel_object = handle("kernel_object", 32);
inline constexpr FieldLayout kernarg_address = handle("kernarg_address", 40);

// Barrier-AND and barrier-OR.
inline constexpr std::array dep_signal{handle("dep_signal_0", 8), handle("dep_signal_1", 16),
                                       handle("dep_signal_2", 24), handle("dep_signal_3", 32),
                                       handle("dep_signal_4", 40)};

// Vendor packets.
inline constexpr FieldLayout vendor_format = number("format", 2, 8);

// Format 1 holds one PM4 packet, an INDIRECT_BUFFER.
inline constexpr std::size_t pm4_offset = 4;
inline constexpr std::size_t pm4_size = 16;
inline constexpr FieldLayout remaining_dwords = number("remaining_dwords", 20, 32);
inline constexpr std::uint32_t dwords_after_pm4 = 10;

// Format 2 waits until (the signal's value & mask) compares with `value`.
inline constexpr FieldLayout condition{"condition", {32, 0, 32}, Notation::decimal, conditions};

// Format 3 on a GPU: a dispatch of clusters of workgroups.
inline constexpr FieldLayout extended_setup = number("setup", 3, 8);

inline constexpr std::array header_fields{type, barrier, acquire_scope, release_scope};

inline constexpr std::array kernel_dispatch_fields{
    dimensions,   workgroup_size[0],    workgroup_size[1],  workgroup_size[2], grid_size[0],   grid_size[1],
    grid_size[2], private_segment_size, group_segment_size, kernel_object,     kernarg_address};

inline constexpr std::array agent_dispatch_fields{number("function", 2, 16), handle("return_address", 8),
                                                  handle("arg_0", 16),       handle("arg_1", 24),
                                                  handle("arg_2", 32),       handle("arg_3", 40)};

inline constexpr std::array barrier_value_fields{vendor_format, handle("signal", 8),
                                                 FieldLayout{"value", {16, 0, 64}, Notation::signed_decimal},
                                                 handle("mask", 24), condition};

inline constexpr std::array extended_dispatch_fields{vendor_format,
                                                     extended_setup,
                                                     workgroup_size[0],
                                                     workgroup_size[1],
                                                     workgroup_size[2],
                                                     number("cluster_count_x", 12, 32),
                                                     number("cluster_count_y", 16, 16),
                                                     number("cluster_count_z", 18, 16),
                                                     number("cluster_size_x", 20, 8),
                                                     number("cluster_size_y", 21, 8),
                                                     number("cluster_size_z", 22, 8),
                                                     number("perf_hint", 23, 8),
                                                     private_segment_size,
                                                     group_segment_size,
                                                     kernel_object,
                                                     kernarg_address,
                                                     handle("dep_signal", 48)};

/// Format 0xFE never reaches hardware: it tags the next packet. Its last word is no completion signal.
inline constexpr std::array intercept_marker_fields{vendor_format,
                                                    handle("callback", 8),
                                                    handle("user_data_0", 16),
                                                    handle("user_data_1", 24),
                                                    handle("user_data_2", 32),
                                                    handle("user_data_3", 40),
                                                    handle("user_data_4", 48),
                                                    handle("user_data_5", 56)};

/// What is shown of a body whose layout is not known.
inline constexpr std::array opaque_fields{FieldLayout{"bytes_2", {2, 0, 48}, Notation::hex},
                                          handle("bytes_8", 8),
                                          handle("bytes_16", 16),
                                          handle("bytes_24", 24),
                                          handle("bytes_32", 32),
                                          handle("bytes_40", 40),
                                          handle("bytes_48", 48),
                                          handle("bytes_56", 56)};

}  // namespace wavescan::aql
