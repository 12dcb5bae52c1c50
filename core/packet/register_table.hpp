// The data behind RegisterMap. Addresses count dwords, as packets carry them.
#pragma once

#include <array>

#include "core/packet/register_map.hpp"

namespace wavescan::register_table {

/// Sets of generations: bit n is Generation n.
inline constexpr unsigned g9 = 1, g10 = 2, g11 = 4, g12 = 8, rdna = g10 | g11 | g12, every = g9 | rdna;

struct NamedBits {
  std::string_view name;
  Bits bits;
  Role role = Role::none;
  unsigned generations = every;  ///< Of those that have the register.
};

struct NamedRegister {
  unsigned generations = 0;
  std::uint32_t address = 0;
  std::string_view name;  ///< In a row of registers, '#' stands for the number.
  gsl::span<const NamedBits> fields;
  std::uint32_t count = 1;
  std::uint32_t stride = 1;
};

inline constexpr std::array gfx_index_fields{
    NamedBits{"INSTANCE_INDEX", bits(7, 0), Role::none, g9 | g10 | g11},
    NamedBits{"INSTANCE_INDEX", bits(6, 0), Role::none, g12},
    NamedBits{"SH_INDEX", bits(15, 8), Role::none, g9},
    NamedBits{"SA_INDEX", bits(15, 8), Role::none, g10 | g11},
    NamedBits{"SA_INDEX", bits(9, 8), Role::none, g12},
    NamedBits{"SE_INDEX", bits(23, 16), Role::engine, g9 | g10 | g11},
    NamedBits{"SE_INDEX", bits(19, 16), Role::engine, g12},
    NamedBits{"SH_BROADCAST_WRITES", bit(29), Role::all_arrays, g9},
    NamedBits{"SA_BROADCAST_WRITES", bit(29), Role::all_arrays, rdna},
    NamedBits{"INSTANCE_BROADCAST_WRITES", bit(30), Role::all_instances},
    NamedBits{"SE_BROADCAST_WRITES", bit(31), Role::all_engines},
};
inline constexpr std::array gfx9_base_fields{
    NamedBits{"ADDR", bits(31, 0), Role::base_low},
};
inline constexpr std::array gfx9_base2_fields{
    NamedBits{"ADDR_HI", bits(3, 0), Role::base_high},
};
inline constexpr std::array plain_size_fields{
    NamedBits{"SIZE", bits(21, 0), Role::size},
};
inline constexpr std::array gfx9_mask_fields{
    NamedBits{"CU_SEL", bits(4, 0), Role::unit}, NamedBits{"SH_SEL", bit(5), Role::array},
    NamedBits{"REG_STALL_EN", bit(7)},           NamedBits{"SIMD_EN", bits(11, 8), Role::simds},
    NamedBits{"VM_ID_MASK", bits(13, 12)},       NamedBits{"SPI_STALL_EN", bit(14)},
    NamedBits{"SQ_STALL_EN", bit(15)},
};
inline constexpr std::array gfx9_token_mask_fields{
    NamedBits{"TOKEN_MASK", bits(15, 0), Role::tokens},
    NamedBits{"REG_MASK", bits(23, 16), Role::register_classes},
    NamedBits{"REG_DROP_ON_STALL", bit(24)},
};
inline constexpr std::array gfx9_ctrl_fields{
    NamedBits{"RESET_BUFFER", bit(31)},
};
inline constexpr std::array gfx9_mode_fields{
    NamedBits{"MASK_CS", bits(20, 18), Role::wave_types},
    NamedBits{"MODE", bits(22, 21), Role::mode},
    NamedBits{"CAPTURE_MODE", bits(24, 23)},
    NamedBits{"AUTOFLUSH_EN", bit(25)},
    NamedBits{"TC_PERF_EN", bit(26)},
    NamedBits{"INTERRUPT_EN", bit(30)},
    NamedBits{"WRAP", bit(31)},
};
inline constexpr std::array gfx9_wptr_fields{
    NamedBits{"WPTR", bits(29, 0), Role::write_pointer},
};
inline constexpr std::array gfx9_status_fields{
    NamedBits{"FINISH_PENDING", bits(9, 0), Role::finish_pending},
    NamedBits{"FINISH_DONE", bits(25, 16)},
    NamedBits{"UTC_ERROR", bit(28), Role::error},
    NamedBits{"BUSY", bit(30), Role::busy},
    NamedBits{"FULL", bit(31), Role::full},
};
inline constexpr std::array counter_fields{
    NamedBits{"CNTR", bits(31, 0), Role::counter},
};
inline constexpr std::array base_low_fields{
    NamedBits{"BASE_LO", bits(31, 0), Role::base_low},
};
inline constexpr std::array base_high_fields{
    NamedBits{"BASE_HI", bits(12, 0), Role::base_high},
};
inline constexpr std::array packed_size_fields{
    NamedBits{"BASE_HI", bits(3, 0), Role::base_high},
    NamedBits{"SIZE", bits(29, 8), Role::size},
};
inline constexpr std::array mask_fields{
    NamedBits{"SIMD_SEL", bits(1, 0), Role::simds},
    NamedBits{"WGP_SEL", bits(7, 4), Role::unit},
    NamedBits{"SA_SEL", bit(9), Role::array},
    NamedBits{"WTYPE_INCLUDE", bits(16, 10), Role::wave_types},
    NamedBits{"EXCLUDE_NONDETAIL_SHADERDATA", bit(17), Role::none, g11 | g12},
};
inline constexpr std::array token_mask_fields{
    NamedBits{"TOKEN_EXCLUDE", bits(10, 0), Role::tokens, g10 | g11},
    NamedBits{"TOKEN_EXCLUDE", bits(11, 0), Role::tokens, g12},
    NamedBits{"TTRACE_EXEC", bit(11), Role::none, g11},
    NamedBits{"TTRACE_EXEC", bit(12), Role::none, g12},
    NamedBits{"BOP_EVENTS_TOKEN_INCLUDE", bit(12), Role::none, g10 | g11},
    NamedBits{"BOP_EVENTS_TOKEN_INCLUDE", bit(13), Role::none, g12},
    NamedBits{"EXCLUDE_BARRIER_WAIT", bit(14), Role::none, g12},
    NamedBits{"REG_INCLUDE", bits(23, 16), Role::register_classes},
    NamedBits{"INST_EXCLUDE", bits(25, 24)},
    NamedBits{"REG_EXCLUDE", bits(28, 26)},
    NamedBits{"REG_DETAIL_ALL", bit(31)},
};
inline constexpr std::array ctrl_fields{
    NamedBits{"MODE", bits(1, 0), Role::mode},
    NamedBits{"INTERRUPT_EN", bit(4)},
    NamedBits{"DOUBLE_BUFFER", bit(5)},
    NamedBits{"HIWATER", bits(8, 6)},
    NamedBits{"REG_STALL_EN", bit(9), Role::none, g10},
    NamedBits{"REG_AT_HWM", bits(10, 9), Role::none, g11 | g12},
    NamedBits{"SPI_STALL_EN", bit(10), Role::none, g10},
    NamedBits{"SPI_STALL_EN", bit(11), Role::none, g11 | g12},
    NamedBits{"SQ_STALL_EN", bit(11), Role::none, g10},
    NamedBits{"SQ_STALL_EN", bit(12), Role::none, g11 | g12},
    NamedBits{"UTIL_TIMER", bit(13), Role::none, g10 | g11},
    NamedBits{"UTIL_TIMER", bit(14), Role::none, g12},
    NamedBits{"RT_FREQ", bits(17, 16), Role::none, g10 | g11},
    NamedBits{"LOWATER_OFFSET", bits(22, 20)},
    NamedBits{"AUTO_FLUSH_MODE", bit(29)},
    NamedBits{"DRAW_EVENT_EN", bit(31)},
};
inline constexpr std::array wptr_fields{
    NamedBits{"OFFSET", bits(28, 0), Role::write_pointer},
    NamedBits{"BUFFER_ID", bit(31)},
};
inline constexpr std::array status_fields{
    NamedBits{"FINISH_PENDING", bits(11, 0), Role::finish_pending},
    NamedBits{"FINISH_DONE", bits(23, 12)},
    NamedBits{"UTC_ERR", bit(24), Role::error, g10},
    NamedBits{"WRITE_ERROR", bit(24), Role::error, g11 | g12},
    NamedBits{"BUSY", bit(25), Role::busy},
};
inline constexpr std::array status2_fields{
    NamedBits{"BUF0_FULL", bit(0), Role::full},
    NamedBits{"BUF1_FULL", bit(1)},
};
inline constexpr std::array spi_config_fields{
    NamedBits{"ENABLE_SQG_TOP_EVENTS", bit(24), Role::none, g11 | g12},
    NamedBits{"ENABLE_SQG_BOP_EVENTS", bit(25), Role::none, g11 | g12},
};
inline constexpr std::array spi_event_fields{
    NamedBits{"ENABLE_SQG_TOP_EVENTS", bit(0)},
    NamedBits{"ENABLE_SQG_BOP_EVENTS", bit(1)},
};
inline constexpr std::array perfmon_fields{
    NamedBits{"PERFMON_STATE", bits(3, 0)},
    NamedBits{"PERFMON_SAMPLE_ENABLE", bit(10)},
};
inline constexpr std::array sq_select_fields{
    NamedBits{"PERF_SEL", bits(8, 0)},
    NamedBits{"SIMD_MASK", bits(27, 24), Role::none, g9},
};
inline constexpr std::array grbm_select_fields{
    NamedBits{"PERF_SEL", bits(5, 0)},
};
inline constexpr std::array sq_ctrl_fields{
    NamedBits{"CS_EN", bit(6)},
};
inline constexpr std::array initiator_fields{
    NamedBits{"COMPUTE_SHADER_EN", bit(0)},
    NamedBits{"CS_W32_EN", bit(15), Role::none, rdna},
};
inline constexpr std::array rsrc1_fields{
    NamedBits{"VGPRS", bits(5, 0)},
    NamedBits{"SGPRS", bits(9, 6)},
    NamedBits{"WGP_MODE", bit(29), Role::none, rdna},
};
inline constexpr std::array rsrc2_fields{
    NamedBits{"SCRATCH_EN", bit(0)},
    NamedBits{"USER_SGPR", bits(5, 1)},
    NamedBits{"LDS_SIZE", bits(23, 15)},
};

inline constexpr std::array registers{
    // Selection, markers and events.
    NamedRegister{every, 0xC200, "GRBM_GFX_INDEX", gfx_index_fields},
    NamedRegister{every, 0xC340, "SQ_THREAD_TRACE_USERDATA_#", {}, 4},
    NamedRegister{every, 0x2E1E, "COMPUTE_THREAD_TRACE_ENABLE"},
    NamedRegister{g10, 0x244C, "SPI_CONFIG_CNTL"},
    NamedRegister{g9 | g11 | g12, 0xC440, "SPI_CONFIG_CNTL", spi_config_fields},
    NamedRegister{g12, 0xC448, "SPI_SQG_EVENT_CTL", spi_event_fields},
    // The thread trace of gfx9.
    NamedRegister{g9, 0xC330, "SQ_THREAD_TRACE_BASE", gfx9_base_fields},
    NamedRegister{g9, 0xC331, "SQ_THREAD_TRACE_SIZE", plain_size_fields},
    NamedRegister{g9, 0xC332, "SQ_THREAD_TRACE_MASK", gfx9_mask_fields},
    NamedRegister{g9, 0xC333, "SQ_THREAD_TRACE_TOKEN_MASK", gfx9_token_mask_fields},
    NamedRegister{g9, 0xC334, "SQ_THREAD_TRACE_PERF_MASK"},
    NamedRegister{g9, 0xC335, "SQ_THREAD_TRACE_CTRL", gfx9_ctrl_fields},
    NamedRegister{g9, 0xC336, "SQ_THREAD_TRACE_MODE", gfx9_mode_fields},
    NamedRegister{g9, 0xC337, "SQ_THREAD_TRACE_BASE2", gfx9_base2_fields},
    NamedRegister{g9, 0xC338, "SQ_THREAD_TRACE_TOKEN_MASK2"},
    NamedRegister{g9, 0xC339, "SQ_THREAD_TRACE_WPTR", gfx9_wptr_fields},
    NamedRegister{g9, 0xC33A, "SQ_THREAD_TRACE_STATUS", gfx9_status_fields},
    NamedRegister{g9, gfx9_status_offset, "SQ_THREAD_TRACE_STATUS", gfx9_status_fields},
    NamedRegister{g9, 0xC33B, "SQ_THREAD_TRACE_HIWATER"},
    NamedRegister{g9, 0xC33C, "SQ_THREAD_TRACE_CNTR", counter_fields},
    // Of gfx10, where it lies in privileged space.
    NamedRegister{g10, 0x2340, "SQ_THREAD_TRACE_BUF0_BASE", base_low_fields},
    NamedRegister{g10, 0x2341, "SQ_THREAD_TRACE_BUF0_SIZE", packed_size_fields},
    NamedRegister{g10, 0x2342, "SQ_THREAD_TRACE_BUF1_BASE"},
    NamedRegister{g10, 0x2343, "SQ_THREAD_TRACE_BUF1_SIZE"},
    NamedRegister{g10, 0x2344, "SQ_THREAD_TRACE_WPTR", wptr_fields},
    NamedRegister{g10, 0x2345, "SQ_THREAD_TRACE_MASK", mask_fields},
    NamedRegister{g10, 0x2346, "SQ_THREAD_TRACE_TOKEN_MASK", token_mask_fields},
    NamedRegister{g10, 0x2347, "SQ_THREAD_TRACE_CTRL", ctrl_fields},
    NamedRegister{g10, 0x2348, "SQ_THREAD_TRACE_STATUS", status_fields},
    NamedRegister{g10, 0x2349, "SQ_THREAD_TRACE_DROPPED_CNTR", counter_fields},
    NamedRegister{g10, 0x234F, "SQ_THREAD_TRACE_STATUS2", status2_fields},
    // Of gfx11 and gfx12.
    NamedRegister{g11, 0xD9E8, "SQ_THREAD_TRACE_BUF0_BASE", base_low_fields},
    NamedRegister{g11, 0xD9E9, "SQ_THREAD_TRACE_BUF0_SIZE", packed_size_fields},
    NamedRegister{g11, 0xD9EA, "SQ_THREAD_TRACE_BUF1_BASE"},
    NamedRegister{g11, 0xD9EB, "SQ_THREAD_TRACE_BUF1_SIZE"},
    NamedRegister{g12, 0xD9E6, "SQ_THREAD_TRACE_BUF0_SIZE", plain_size_fields},
    NamedRegister{g12, 0xD9E7, "SQ_THREAD_TRACE_BUF0_BASE_LO", base_low_fields},
    NamedRegister{g12, 0xD9E8, "SQ_THREAD_TRACE_BUF0_BASE_HI", base_high_fields},
    NamedRegister{g12, 0xD9E9, "SQ_THREAD_TRACE_BUF1_SIZE"},
    NamedRegister{g12, 0xD9EA, "SQ_THREAD_TRACE_BUF1_BASE_LO"},
    NamedRegister{g12, 0xD9EB, "SQ_THREAD_TRACE_BUF1_BASE_HI"},
    NamedRegister{g11 | g12, 0xD9EC, "SQ_THREAD_TRACE_CTRL", ctrl_fields},
    NamedRegister{g11 | g12, 0xD9ED, "SQ_THREAD_TRACE_MASK", mask_fields},
    NamedRegister{g11 | g12, 0xD9EE, "SQ_THREAD_TRACE_TOKEN_MASK", token_mask_fields},
    NamedRegister{g11 | g12, 0xD9EF, "SQ_THREAD_TRACE_WPTR", wptr_fields},
    NamedRegister{g11 | g12, 0xD9F4, "SQ_THREAD_TRACE_STATUS", status_fields},
    NamedRegister{g11 | g12, 0xD9F5, "SQ_THREAD_TRACE_STATUS2", status2_fields},
    NamedRegister{g11 | g12, 0xD9FA, "SQ_THREAD_TRACE_DROPPED_CNTR", counter_fields},
    // Counters.
    NamedRegister{every, 0x2E0B, "COMPUTE_PERFCOUNT_ENABLE"},
    NamedRegister{every, 0xD808, "CP_PERFMON_CNTL", perfmon_fields},
    NamedRegister{every, 0xD040, "GRBM_PERFCOUNTER#_LO", {}, 2, 3},
    NamedRegister{every, 0xD041, "GRBM_PERFCOUNTER#_HI", {}, 2, 3},
    NamedRegister{every, 0xD840, "GRBM_PERFCOUNTER#_SELECT", grbm_select_fields, 2},
    NamedRegister{g9 | g10, 0xD1C0, "SQ_PERFCOUNTER#_LO", {}, 16, 2},
    NamedRegister{every, 0xD1C0, "SQ_PERFCOUNTER#_LO", {}, 8, 2},
    NamedRegister{g9 | g10, 0xD1C1, "SQ_PERFCOUNTER#_HI", {}, 16, 2},
    NamedRegister{every, 0xD9C0, "SQ_PERFCOUNTER#_SELECT", sq_select_fields, 16},
    NamedRegister{every, 0xD9E0, "SQ_PERFCOUNTER_CTRL", sq_ctrl_fields},
    NamedRegister{g9, 0xD9E1, "SQ_PERFCOUNTER_MASK"},
    NamedRegister{every, 0xD9E2, "SQ_PERFCOUNTER_CTRL2"},
    NamedRegister{g9, 0xDCBF, "RLC_PERFMON_CLK_CNTL"},
    NamedRegister{g10, 0xDCE4, "RLC_PERFMON_CLK_CNTL"},
    // Dispatches.
    NamedRegister{every, 0x2E00, "COMPUTE_DISPATCH_INITIATOR", initiator_fields},
    NamedRegister{g11 | g12, 0x2E04, "COMPUTE_START_X"},
    NamedRegister{g11 | g12, 0x2E05, "COMPUTE_START_Y"},
    NamedRegister{g11 | g12, 0x2E06, "COMPUTE_START_Z"},
    NamedRegister{every, 0x2E07, "COMPUTE_NUM_THREAD_X"},
    NamedRegister{every, 0x2E08, "COMPUTE_NUM_THREAD_Y"},
    NamedRegister{every, 0x2E09, "COMPUTE_NUM_THREAD_Z"},
    NamedRegister{g11 | g12, 0x2E0A, "COMPUTE_PIPELINESTAT_ENABLE"},
    NamedRegister{every, 0x2E0C, "COMPUTE_PGM_LO"},
    NamedRegister{every, 0x2E0D, "COMPUTE_PGM_HI"},
    NamedRegister{g11 | g12, 0x2E10, "COMPUTE_DISPATCH_SCRATCH_BASE_LO"},
    NamedRegister{g11 | g12, 0x2E11, "COMPUTE_DISPATCH_SCRATCH_BASE_HI"},
    NamedRegister{every, 0x2E12, "COMPUTE_PGM_RSRC1", rsrc1_fields},
    NamedRegister{every, 0x2E13, "COMPUTE_PGM_RSRC2", rsrc2_fields},
    NamedRegister{g11 | g12, 0x2E15, "COMPUTE_RESOURCE_LIMITS"},
    NamedRegister{g11 | g12, 0x2E18, "COMPUTE_TMPRING_SIZE"},
    NamedRegister{g11 | g12, 0x2E1B, "COMPUTE_RESTART_X"},
    NamedRegister{g11 | g12, 0x2E1C, "COMPUTE_RESTART_Y"},
    NamedRegister{g11 | g12, 0x2E1D, "COMPUTE_RESTART_Z"},
    NamedRegister{rdna, 0x2E28, "COMPUTE_PGM_RSRC3"},
    NamedRegister{g9, 0x2E2D, "COMPUTE_PGM_RSRC3"},
    NamedRegister{every, 0x2E40, "COMPUTE_USER_DATA_#", {}, 16},
};

}  // namespace wavescan::register_table
