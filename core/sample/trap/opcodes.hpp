// The gfx12 opcodes that the interpreter knows: the integer, control and memory instructions that suit a trap handler.
#pragma once

#include "core/sample/trap/alu.hpp"

namespace wavescan::trap {

/// A VOP1 or VOP2 opcode is listed once, under the number of its VOP3 form.
enum class Encoding : std::uint8_t { sop1, sop2, sopc, sopk, sopp, vop, smem, global };

enum class Action : std::uint8_t {
  scalar,         ///< Leaves SCC alone.
  scalar_scc,     ///< Sets it.
  scalar_update,  ///< The destination is also the first source.
  scalar_if_scc,
  vector,
  vector_reversed,  ///< Its first two sources change places.
  read_lane,
  read_first_lane,
  write_lane,
  nothing,  ///< It concerns only timing or caches.
  stop,     ///< The wave would not come back from it.
  branch,
  branch_if_scc,  ///< For these three, Alu::invert negates the condition.
  branch_if_vcc,
  branch_if_exec,
  get_pc,
  set_pc,
  return_from_trap,
  get_register,
  set_register,
  set_register_to_literal,
  send,
  ask,
  wait_for_loads,
  wait_for_stores,
  wait_for_scalar,
  wait_for_all,
  scalar_load,
  load,
  store,
  atomic_add,
  atomic_swap,
};

struct Opcode {
  Encoding encoding{};
  std::uint16_t number = 0;
  Action action{};
  Alu alu{};
  /// In registers: of the destination, then of each source. For memory, the first is of the data.
  std::array<std::uint8_t, 4> sizes{};
};

inline constexpr auto opcodes = [] {
  using enum Encoding;
  using enum Action;
  using enum Alu;
  constexpr std::array<std::uint8_t, 4> unary{1, 1}, unary64{2, 2}, binary{1, 1, 1}, binary64{2, 2, 2},
      shift64{2, 2, 1}, ternary{1, 1, 1, 1}, test{0, 1, 1};
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): to_array counts the rows.
  return std::to_array<Opcode>({
      {sop1, 0x00, scalar, move, unary},                          // s_mov_b32
      {sop1, 0x01, scalar, move, unary64},                        // s_mov_b64
      {sop1, 0x02, scalar_if_scc, move, unary},                   // s_cmov_b32
      {sop1, 0x03, scalar_if_scc, move, unary64},                 // s_cmov_b64
      {sop1, 0x10, scalar_update, clear_bit, unary},              // s_bitset0_b32
      {sop1, 0x11, scalar_update, clear_bit, {2, 1}},             // s_bitset0_b64
      {sop1, 0x12, scalar_update, set_bit, unary},                // s_bitset1_b32
      {sop1, 0x13, scalar_update, set_bit, {2, 1}},               // s_bitset1_b64
      {sop1, 0x18, scalar_scc, count_ones, unary},                // s_bcnt1_i32_b32
      {sop1, 0x19, scalar_scc, count_ones, {1, 2}},               // s_bcnt1_i32_b64
      {sop1, 0x1E, scalar_scc, invert, unary},                    // s_not_b32
      {sop1, 0x1F, scalar_scc, invert, unary64},                  // s_not_b64
      {sop1, 0x47, get_pc, move, {2}},                            // s_getpc_b64
      {sop1, 0x48, set_pc, move, {0, 2}},                         // s_setpc_b64
      {sop1, 0x49, set_pc, move, unary64},                        // s_swappc_b64
      {sop1, 0x4A, return_from_trap, move, {0, 2}},               // s_rfe_b64
      {sop1, 0x4C, ask, move, {1}},                               // s_sendmsg_rtn_b32
      {sop1, 0x4D, ask, move, {2}},                               // s_sendmsg_rtn_b64
      {sop2, 0x00, scalar_scc, add, binary},                      // s_add_co_u32
      {sop2, 0x01, scalar_scc, subtract, binary},                 // s_sub_co_u32
      {sop2, 0x02, scalar_scc, add_signed, binary},               // s_add_co_i32
      {sop2, 0x03, scalar_scc, subtract_signed, binary},          // s_sub_co_i32
      {sop2, 0x04, scalar_scc, add_with_carry, binary},           // s_add_co_ci_u32
      {sop2, 0x05, scalar_scc, subtract_with_borrow, binary},     // s_sub_co_ci_u32
      {sop2, 0x08, scalar_scc, shift_left, binary},               // s_lshl_b32
      {sop2, 0x09, scalar_scc, shift_left, shift64},              // s_lshl_b64
      {sop2, 0x0A, scalar_scc, shift_right, binary},              // s_lshr_b32
      {sop2, 0x0B, scalar_scc, shift_right, shift64},             // s_lshr_b64
      {sop2, 0x0C, scalar_scc, shift_right_signed, binary},       // s_ashr_i32
      {sop2, 0x12, scalar_scc, minimum_signed, binary},           // s_min_i32
      {sop2, 0x13, scalar_scc, minimum, binary},                  // s_min_u32
      {sop2, 0x14, scalar_scc, maximum_signed, binary},           // s_max_i32
      {sop2, 0x15, scalar_scc, maximum, binary},                  // s_max_u32
      {sop2, 0x16, scalar_scc, bit_and, binary},                  // s_and_b32
      {sop2, 0x17, scalar_scc, bit_and, binary64},                // s_and_b64
      {sop2, 0x18, scalar_scc, bit_or, binary},                   // s_or_b32
      {sop2, 0x19, scalar_scc, bit_or, binary64},                 // s_or_b64
      {sop2, 0x1A, scalar_scc, bit_xor, binary},                  // s_xor_b32
      {sop2, 0x1B, scalar_scc, bit_xor, binary64},                // s_xor_b64
      {sop2, 0x1C, scalar_scc, bit_nand, binary},                 // s_nand_b32
      {sop2, 0x1E, scalar_scc, bit_nor, binary},                  // s_nor_b32
      {sop2, 0x20, scalar_scc, bit_xnor, binary},                 // s_xnor_b32
      {sop2, 0x22, scalar_scc, and_not, binary},                  // s_and_not1_b32
      {sop2, 0x23, scalar_scc, and_not, binary64},                // s_and_not1_b64
      {sop2, 0x24, scalar_scc, or_not, binary},                   // s_or_not1_b32
      {sop2, 0x25, scalar_scc, or_not, binary64},                 // s_or_not1_b64
      {sop2, 0x26, scalar_scc, extract_packed, binary},           // s_bfe_u32
      {sop2, 0x28, scalar_scc, extract_packed, shift64},          // s_bfe_u64
      {sop2, 0x2A, scalar, make_mask, binary},                    // s_bfm_b32
      {sop2, 0x2B, scalar, make_mask, {2, 1, 1}},                 // s_bfm_b64
      {sop2, 0x2C, scalar, multiply, binary},                     // s_mul_i32
      {sop2, 0x2D, scalar, multiply_high, binary},                // s_mul_hi_u32
      {sop2, 0x30, scalar, select, binary},                       // s_cselect_b32
      {sop2, 0x31, scalar, select, binary64},                     // s_cselect_b64
      {sop2, 0x53, scalar, add, binary64},                        // s_add_nc_u64
      {sop2, 0x54, scalar, subtract, binary64},                   // s_sub_nc_u64
      {sop2, 0x55, scalar, multiply, binary64},                   // s_mul_u64
      {sopc, 0x00, scalar_scc, equal, test},                      // s_cmp_eq_i32
      {sopc, 0x01, scalar_scc, not_equal, test},                  // s_cmp_lg_i32
      {sopc, 0x02, scalar_scc, greater_signed, test},             // s_cmp_gt_i32
      {sopc, 0x03, scalar_scc, greater_or_equal_signed, test},    // s_cmp_ge_i32
      {sopc, 0x04, scalar_scc, less_signed, test},                // s_cmp_lt_i32
      {sopc, 0x05, scalar_scc, less_or_equal_signed, test},       // s_cmp_le_i32
      {sopc, 0x06, scalar_scc, equal, test},                      // s_cmp_eq_u32
      {sopc, 0x07, scalar_scc, not_equal, test},                  // s_cmp_lg_u32
      {sopc, 0x08, scalar_scc, greater, test},                    // s_cmp_gt_u32
      {sopc, 0x09, scalar_scc, greater_or_equal, test},           // s_cmp_ge_u32
      {sopc, 0x0A, scalar_scc, less, test},                       // s_cmp_lt_u32
      {sopc, 0x0B, scalar_scc, less_or_equal, test},              // s_cmp_le_u32
      {sopc, 0x0C, scalar_scc, bit_is_clear, test},               // s_bitcmp0_b32
      {sopc, 0x0D, scalar_scc, bit_is_set, test},                 // s_bitcmp1_b32
      {sopc, 0x0E, scalar_scc, bit_is_clear, {0, 2, 1}},          // s_bitcmp0_b64
      {sopc, 0x0F, scalar_scc, bit_is_set, {0, 2, 1}},            // s_bitcmp1_b64
      {sopc, 0x10, scalar_scc, equal, {0, 2, 2}},                 // s_cmp_eq_u64
      {sopc, 0x11, scalar_scc, not_equal, {0, 2, 2}},             // s_cmp_lg_u64
      {sopk, 0x00, scalar, move, unary},                          // s_movk_i32
      {sopk, 0x01, nothing},                                      // s_version
      {sopk, 0x02, scalar_if_scc, move, unary},                   // s_cmovk_i32
      {sopk, 0x0F, scalar_scc, add_signed, binary},               // s_addk_co_i32
      {sopk, 0x10, scalar, multiply, binary},                     // s_mulk_i32
      {sopk, 0x11, get_register, move, {1}},                      // s_getreg_b32
      {sopk, 0x12, set_register, move, {0, 1}},                   // s_setreg_b32
      {sopk, 0x13, set_register_to_literal, move, {0, 1}},        // s_setreg_imm32_b32
      {sopp, 0x00, nothing},                                      // s_nop
      {sopp, 0x03, nothing},                                      // s_sleep
      {sopp, 0x05, nothing},                                      // s_clause
      {sopp, 0x07, nothing},                                      // s_delay_alu
      {sopp, 0x08, nothing},                                      // s_wait_alu
      {sopp, 0x0A, wait_for_all},                                 // s_wait_idle
      {sopp, 0x10, stop},                                         // s_trap
      {sopp, 0x1F, stop},                                         // s_code_end
      {sopp, 0x20, branch},                                       // s_branch
      {sopp, 0x21, branch_if_scc, invert},                        // s_cbranch_scc0
      {sopp, 0x22, branch_if_scc},                                // s_cbranch_scc1
      {sopp, 0x23, branch_if_vcc, invert},                        // s_cbranch_vccz
      {sopp, 0x24, branch_if_vcc},                                // s_cbranch_vccnz
      {sopp, 0x25, branch_if_exec, invert},                       // s_cbranch_execz
      {sopp, 0x26, branch_if_exec},                               // s_cbranch_execnz
      {sopp, 0x30, stop},                                         // s_endpgm
      {sopp, 0x36, send},                                         // s_sendmsg
      {sopp, 0x40, wait_for_loads},                               // s_wait_loadcnt
      {sopp, 0x41, wait_for_stores},                              // s_wait_storecnt
      {sopp, 0x44, nothing},                                      // s_wait_expcnt
      {sopp, 0x46, nothing},                                      // s_wait_dscnt
      {sopp, 0x47, wait_for_scalar},                              // s_wait_kmcnt
      {vop, 0x10B, vector, multiply_24, binary},                  // v_mul_u32_u24
      {vop, 0x113, vector, minimum, binary},                      // v_min_u32
      {vop, 0x114, vector, maximum, binary},                      // v_max_u32
      {vop, 0x118, vector_reversed, shift_left, binary},          // v_lshlrev_b32
      {vop, 0x119, vector_reversed, shift_right, binary},         // v_lshrrev_b32
      {vop, 0x11A, vector_reversed, shift_right_signed, binary},  // v_ashrrev_i32
      {vop, 0x11B, vector, bit_and, binary},                      // v_and_b32
      {vop, 0x11C, vector, bit_or, binary},                       // v_or_b32
      {vop, 0x11D, vector, bit_xor, binary},                      // v_xor_b32
      {vop, 0x125, vector, add, binary},                          // v_add_nc_u32
      {vop, 0x126, vector, subtract, binary},                     // v_sub_nc_u32
      {vop, 0x127, vector_reversed, subtract, binary},            // v_subrev_nc_u32
      {vop, 0x180, nothing},                                      // v_nop
      {vop, 0x181, vector, move, unary},                          // v_mov_b32
      {vop, 0x182, read_first_lane, move, unary},                 // v_readfirstlane_b32
      {vop, 0x1B7, vector, invert, unary},                        // v_not_b32
      {vop, 0x20B, vector, multiply_add_24, ternary},             // v_mad_u32_u24
      {vop, 0x210, vector, extract, ternary},                     // v_bfe_u32
      {vop, 0x212, vector, insert, ternary},                      // v_bfi_b32
      {vop, 0x246, vector, shift_add, ternary},                   // v_lshl_add_u32
      {vop, 0x247, vector, add_shift, ternary},                   // v_add_lshl_u32
      {vop, 0x255, vector, add_three, ternary},                   // v_add3_u32
      {vop, 0x256, vector, shift_or, ternary},                    // v_lshl_or_b32
      {vop, 0x257, vector, and_or, ternary},                      // v_and_or_b32
      {vop, 0x258, vector, or_three, ternary},                    // v_or3_b32
      {vop, 0x32C, vector, multiply, binary},                     // v_mul_lo_u32
      {vop, 0x32D, vector, multiply_high, binary},                // v_mul_hi_u32
      {vop, 0x360, read_lane, move, binary},                      // v_readlane_b32
      {vop, 0x361, write_lane, move, binary},                     // v_writelane_b32
      {smem, 0x00, scalar_load, move, {1}},                       // s_load_b32
      {smem, 0x01, scalar_load, move, {2}},                       // s_load_b64
      {smem, 0x02, scalar_load, move, {4}},                       // s_load_b128
      {smem, 0x05, scalar_load, move, {3}},                       // s_load_b96
      {smem, 0x21, nothing},                                      // s_dcache_inv
      {global, 0x14, load, move, {1}},                            // global_load_b32
      {global, 0x15, load, move, {2}},                            // global_load_b64
      {global, 0x16, load, move, {3}},                            // global_load_b96
      {global, 0x17, load, move, {4}},                            // global_load_b128
      {global, 0x1A, store, move, {1}},                           // global_store_b32
      {global, 0x1B, store, move, {2}},                           // global_store_b64
      {global, 0x1C, store, move, {3}},                           // global_store_b96
      {global, 0x1D, store, move, {4}},                           // global_store_b128
      {global, 0x2B, nothing},                                    // global_inv
      {global, 0x2C, nothing},                                    // global_wb
      {global, 0x33, atomic_swap, move, {1}},                     // global_atomic_swap_b32
      {global, 0x35, atomic_add, move, {1}},                      // global_atomic_add_u32
      {global, 0x41, atomic_swap, move, {2}},                     // global_atomic_swap_b64
      {global, 0x43, atomic_add, move, {2}},                      // global_atomic_add_u64
  });
}();

}  // namespace wavescan::trap
