// Where the fields of the 64-byte record lie. The decoder and the trap checker share this.
#pragma once

#include "core/base/bytes.hpp"
#include "core/sample/sample.hpp"

namespace wavescan::sample_record {

inline constexpr std::size_t bytes = 64;

/// Byte offsets. A host trap leaves the three words of the snapshot unwritten, and gfx9 the last of them.
inline constexpr std::size_t pc = 0x00, exec_mask = 0x08, workgroup_x = 0x10, workgroup_y = 0x14, workgroup_z = 0x18,
                             place = 0x1C, hardware_id = 0x20, data = 0x24, data1 = 0x28, data2 = 0x2C,
                             timestamp = 0x30, packet = 0x38, doorbell = 0x3C;

inline constexpr Bits wave_in_group = bits(5, 0), chiplet = bits(10, 8);  // Of `place`.
inline constexpr Bits packet_index = bits(24, 0), doorbell_index = bits(9, 0);

struct IdField {
  std::uint8_t Sample::* member = nullptr;
  std::string_view key;  ///< rocprofv3's.
  Bits gfx9;             ///< In HW_ID, which is stored as it is.
  Bits gfx12;            ///< In a layout that only this record has.
  /// Where gfx12.0 has it: the lowest bit, with HW_ID1 as the low half of a word and HW_ID2 as the high.
  std::uint8_t gfx12_source = 0;
};

inline constexpr std::array id_fields{
    IdField{&Sample::wave_slot, "wave_id", bits(3, 0), bits(4, 0), 0},
    IdField{&Sample::simd, "simd_id", bits(5, 4), bits(15, 14), 8},
    IdField{&Sample::cu, "cu_or_wgp_id", bits(11, 8), bits(13, 10), 10},
    IdField{&Sample::shader_array, "shader_array_id", bit(12), bit(16), 16},
    IdField{&Sample::shader_engine, "shader_engine_id", bits(15, 13), bits(19, 18), 18},
    IdField{&Sample::queue, "queue_id", bits(26, 24), bits(8, 5), 32},
    IdField{&Sample::pipe, "pipe_id", bits(7, 6), bits(21, 20), 36},
    IdField{&Sample::me, "microengine_id", bits(31, 30), bit(17), 40},
    IdField{&Sample::workgroup_slot, "workgroup_id", bits(19, 16), bits(27, 23), 48},
    IdField{&Sample::vm, "vm_id", bits(23, 20), bits(31, 28), 56},
};

}  // namespace wavescan::sample_record
