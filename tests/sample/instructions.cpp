// The interpreter's instruction set. The encodings are those of llvm-mc for gfx1200.
#include <doctest/doctest.h>

#include <tuple>

#include "tests/sample/assembler.hpp"

using namespace wavescan;
using namespace wavescan::support;
using namespace wavescan::trap;

namespace {

/// The destination and then the sources, without those that are absent or null.
std::string operands_of(const Instruction& instruction) {
  std::string text;
  for (const Operand& operand :
       {instruction.destination, instruction.sources[0], instruction.sources[1], instruction.sources[2]}) {
    if (!operand.first && operand.constant == 0) continue;
    text += text.empty() ? "" : ", ";
    const unsigned first = operand.first.value_or(0) % reg::v0;
    const std::string range = operand.size == 1 ? std::to_string(first)
                                                : std::string("[")
                                                      .append(std::to_string(first))
                                                      .append(":")
                                                      .append(std::to_string(first + operand.size - 1))
                                                      .append("]");
    text +=
        operand.first ? std::string(operand.is_vector() ? "v" : "s").append(range) : std::to_string(operand.constant);
  }
  return text;
}

}  // namespace

TEST_CASE("every opcode has its action, its arithmetic and the sizes of its operands") {
  using enum Action;
  using enum Alu;
  struct Member {
    std::string_view mnemonic, bytes;
    Alu alu = Alu::move;
  };
  struct Group {
    Action action;
    std::string_view operands;
    std::vector<Member> members;
  };
  // clang-format off
  const std::vector<Group> groups{
      {scalar, "s100, s68", {{"s_mov_b32", "4400e4be"}}},
      {scalar, "s[100:101], s[68:69]", {{"s_mov_b64", "4401e4be"}}},
      {scalar_if_scc, "s100, s68", {{"s_cmov_b32", "4402e4be"}}},
      {scalar_if_scc, "s[100:101], s[68:69]", {{"s_cmov_b64", "4403e4be"}}},
      {scalar_update, "s100, s68", {{"s_bitset0_b32", "4410e4be", clear_bit}, {"s_bitset1_b32", "4412e4be", set_bit}}},
      {scalar_update, "s[100:101], s68", {{"s_bitset0_b64", "4411e4be", clear_bit},
          {"s_bitset1_b64", "4413e4be", set_bit}}},
      {scalar_scc, "s100, s68", {{"s_bcnt1_i32_b32", "4418e4be", count_ones}, {"s_not_b32", "441ee4be", invert}}},
      {scalar_scc, "s100, s[68:69]", {{"s_bcnt1_i32_b64", "4419e4be", count_ones}}},
      {scalar_scc, "s[100:101], s[68:69]", {{"s_not_b64", "441fe4be", invert}}},
      {get_pc, "s[100:101]", {{"s_getpc_b64", "0047e4be"}}},
      {set_pc, "s[68:69]", {{"s_setpc_b64", "444880be"}}},
      {set_pc, "s[100:101], s[68:69]", {{"s_swappc_b64", "4449e4be"}}},
      {return_from_trap, "s[68:69]", {{"s_rfe_b64", "444a80be"}}},
      {ask, "s100", {{"s_sendmsg_rtn_b32", "834ce4be"}}},
      {ask, "s[100:101]", {{"s_sendmsg_rtn_b64", "834de4be"}}},
      {scalar_scc, "s100, s68, s70", {{"s_add_co_u32", "44466480", add}, {"s_sub_co_u32", "4446e480", subtract},
          {"s_add_co_i32", "44466481", add_signed}, {"s_sub_co_i32", "4446e481", subtract_signed},
          {"s_add_co_ci_u32", "44466482", add_with_carry}, {"s_sub_co_ci_u32", "4446e482", subtract_with_borrow},
          {"s_lshl_b32", "44466484", shift_left}, {"s_lshr_b32", "44466485", shift_right},
          {"s_ashr_i32", "44466486", shift_right_signed}, {"s_min_i32", "44466489", minimum_signed},
          {"s_min_u32", "4446e489", minimum}, {"s_max_i32", "4446648a", maximum_signed},
          {"s_max_u32", "4446e48a", maximum}, {"s_and_b32", "4446648b", bit_and}, {"s_or_b32", "4446648c", bit_or},
          {"s_xor_b32", "4446648d", bit_xor}, {"s_nand_b32", "4446648e", bit_nand}, {"s_nor_b32", "4446648f", bit_nor},
          {"s_xnor_b32", "44466490", bit_xnor}, {"s_and_not1_b32", "44466491", and_not},
          {"s_or_not1_b32", "44466492", or_not}, {"s_bfe_u32", "44466493", extract_packed}}},
      {scalar_scc, "s[100:101], s[68:69], s70", {{"s_lshl_b64", "4446e484", shift_left},
          {"s_lshr_b64", "4446e485", shift_right}, {"s_bfe_u64", "44466494", extract_packed}}},
      {scalar_scc, "s[100:101], s[68:69], s[70:71]", {{"s_and_b64", "4446e48b", bit_and},
          {"s_or_b64", "4446e48c", bit_or}, {"s_xor_b64", "4446e48d", bit_xor}, {"s_and_not1_b64", "4446e491", and_not},
          {"s_or_not1_b64", "4446e492", or_not}}},
      {scalar, "s100, s68, s70", {{"s_bfm_b32", "44466495", make_mask}, {"s_mul_i32", "44466496", multiply},
          {"s_mul_hi_u32", "4446e496", multiply_high}, {"s_cselect_b32", "44466498", Alu::select}}},
      {scalar, "s[100:101], s68, s70", {{"s_bfm_b64", "4446e495", make_mask}}},
      {scalar, "s[100:101], s[68:69], s[70:71]", {{"s_cselect_b64", "4446e498", Alu::select},
          {"s_add_nc_u64", "4446e4a9", add}, {"s_sub_nc_u64", "444664aa", subtract},
          {"s_mul_u64", "4446e4aa", multiply}}},
      {scalar_scc, "s68, s70", {{"s_cmp_eq_i32", "444600bf", equal}, {"s_cmp_lg_i32", "444601bf", not_equal},
          {"s_cmp_gt_i32", "444602bf", greater_signed}, {"s_cmp_ge_i32", "444603bf", greater_or_equal_signed},
          {"s_cmp_lt_i32", "444604bf", less_signed}, {"s_cmp_le_i32", "444605bf", less_or_equal_signed},
          {"s_cmp_eq_u32", "444606bf", equal}, {"s_cmp_lg_u32", "444607bf", not_equal},
          {"s_cmp_gt_u32", "444608bf", greater}, {"s_cmp_ge_u32", "444609bf", greater_or_equal},
          {"s_cmp_lt_u32", "44460abf", less}, {"s_cmp_le_u32", "44460bbf", less_or_equal},
          {"s_bitcmp0_b32", "44460cbf", bit_is_clear}, {"s_bitcmp1_b32", "44460dbf", bit_is_set}}},
      {scalar_scc, "s[68:69], s70", {{"s_bitcmp0_b64", "44460ebf", bit_is_clear},
          {"s_bitcmp1_b64", "44460fbf", bit_is_set}}},
      {scalar_scc, "s[68:69], s[70:71]", {{"s_cmp_eq_u64", "444610bf", equal},
          {"s_cmp_lg_u64", "444611bf", not_equal}}},
      {scalar, "s100, 9", {{"s_movk_i32", "090064b0"}}},
      {scalar_if_scc, "s100, 9", {{"s_cmovk_i32", "090064b1"}}},
      {scalar_scc, "s100, s100, 9", {{"s_addk_co_i32", "0900e4b7", add_signed}}},
      {scalar, "s100, s100, 9", {{"s_mulk_i32", "090064b8", multiply}}},
      {get_register, "s100", {{"s_getreg_b32", "04f8e4b8"}}},
      {set_register, "s100", {{"s_setreg_b32", "04f864b9"}}},
      {set_register_to_literal, "999", {{"s_setreg_imm32_b32", "04f880b9e7030000"}}},
      {nothing, "", {{"s_version", "010080b0"}, {"s_nop", "010080bf"}, {"s_sleep", "010083bf"},
          {"s_clause", "010085bf"}, {"s_delay_alu", "010087bf"}, {"s_wait_alu", "010088bf"},
          {"s_wait_expcnt", "0100c4bf"}, {"s_wait_dscnt", "0100c6bf"}, {"v_nop", "0000007e"},
          {"s_dcache_inv", "002004f400000000"}, {"global_inv", "7cc00aee0000000000000000"},
          {"global_wb", "7c000bee0000000000000000"}}},
      {stop, "", {{"s_trap", "010090bf"}, {"s_code_end", "00009fbf"}, {"s_endpgm", "0000b0bf"}}},
      {wait_for_all, "", {{"s_wait_idle", "00008abf"}}},
      {branch, "", {{"s_branch", "0100a0bf"}}},
      {branch_if_scc, "", {{"s_cbranch_scc0", "0100a1bf", invert}, {"s_cbranch_scc1", "0100a2bf"}}},
      {branch_if_vcc, "", {{"s_cbranch_vccz", "0100a3bf", invert}, {"s_cbranch_vccnz", "0100a4bf"}}},
      {branch_if_exec, "", {{"s_cbranch_execz", "0100a5bf", invert}, {"s_cbranch_execnz", "0100a6bf"}}},
      {Action::send, "", {{"s_sendmsg", "0100b6bf"}}},
      {wait_for_loads, "", {{"s_wait_loadcnt", "0100c0bf"}}},
      {wait_for_stores, "", {{"s_wait_storecnt", "0100c1bf"}}},
      {wait_for_scalar, "", {{"s_wait_kmcnt", "0100c7bf"}}},
      {vector, "v15, v9, v11", {{"v_mul_u32_u24", "09171e16", multiply_24}, {"v_min_u32", "09171e26", minimum},
          {"v_max_u32", "09171e28", maximum}, {"v_and_b32", "09171e36", bit_and}, {"v_or_b32", "09171e38", bit_or},
          {"v_xor_b32", "09171e3a", bit_xor}, {"v_add_nc_u32", "09171e4a", add}, {"v_sub_nc_u32", "09171e4c", subtract},
          {"v_mul_lo_u32", "0f002cd709170200", multiply}, {"v_mul_hi_u32", "0f002dd709170200", multiply_high}}},
      {vector_reversed, "v15, v9, v11", {{"v_lshlrev_b32", "09171e30", shift_left},
          {"v_lshrrev_b32", "09171e32", shift_right}, {"v_ashrrev_i32", "09171e34", shift_right_signed},
          {"v_subrev_nc_u32", "09171e4e", subtract}}},
      {vector, "v15, v9", {{"v_mov_b32", "09031e7e"}, {"v_not_b32", "096f1e7e", invert}}},
      {read_first_lane, "s101, v9", {{"v_readfirstlane_b32", "0905ca7e"}}},
      {vector, "v15, v9, v11, v13", {{"v_mad_u32_u24", "0f000bd609173604", multiply_add_24},
          {"v_bfe_u32", "0f0010d609173604", extract}, {"v_bfi_b32", "0f0012d609173604", insert},
          {"v_lshl_add_u32", "0f0046d609173604", shift_add}, {"v_add_lshl_u32", "0f0047d609173604", add_shift},
          {"v_add3_u32", "0f0055d609173604", add_three}, {"v_lshl_or_b32", "0f0056d609173604", shift_or},
          {"v_and_or_b32", "0f0057d609173604", and_or}, {"v_or3_b32", "0f0058d609173604", or_three}}},
      {read_lane, "s101, v9, s71", {{"v_readlane_b32", "650060d7098f0000"}}},
      {write_lane, "v15, s69, s71", {{"v_writelane_b32", "0f0061d7458e0000"}}},
      {scalar_load, "s100, s[70:71], s69", {{"s_load_b32", "231900f40000008a"}}},
      {scalar_load, "s[100:101], s[70:71], s69", {{"s_load_b64", "233900f40000008a"}}},
      {scalar_load, "s[100:102], s[70:71], s69", {{"s_load_b96", "23b900f40000008a"}}},
      {scalar_load, "s[100:103], s[70:71], s69", {{"s_load_b128", "235900f40000008a"}}},
      {Action::load, "v9, s[70:71], v15", {{"global_load_b32", "460005ee090000000f000000"}}},
      {Action::load, "v[9:10], s[70:71], v15", {{"global_load_b64", "464005ee090000000f000000"}}},
      {Action::load, "v[9:11], s[70:71], v15", {{"global_load_b96", "468005ee090000000f000000"}}},
      {Action::load, "v[9:12], s[70:71], v15", {{"global_load_b128", "46c005ee090000000f000000"}}},
      {store, "s[70:71], v15, v9", {{"global_store_b32", "468006ee000080040f000000"}}},
      {store, "s[70:71], v15, v[9:10]", {{"global_store_b64", "46c006ee000080040f000000"}}},
      {store, "s[70:71], v15, v[9:11]", {{"global_store_b96", "460007ee000080040f000000"}}},
      {store, "s[70:71], v15, v[9:12]", {{"global_store_b128", "464007ee000080040f000000"}}},
      {atomic_swap, "v3, s[70:71], v15, v9", {{"global_atomic_swap_b32", "46c00cee030090040f000000"}}},
      {atomic_add, "v[13:14], v9", {{"global_atomic_add_u32", "7c400dee000080040d000000"}}},
      {atomic_swap, "v[3:4], s[70:71], v15, v[9:10]", {{"global_atomic_swap_b64", "464010ee030090040f000000"}}},
      {atomic_add, "v[13:14], v[9:10]", {{"global_atomic_add_u64", "7cc010ee000080040d000000"}}},
  };
  // clang-format on
  std::size_t seen = 0;
  for (const Group& group : groups) {
    for (const Member& member : group.members) {
      INFO(std::string(member.mnemonic));
      const ByteVector bytes = from_hex(member.bytes);
      const Instruction found = trap::decode(bytes).value_or(Instruction{.bytes = 0});
      CHECK((found.action == group.action && found.alu == member.alu && found.bytes == bytes.size()));
      CHECK(operands_of(found) == group.operands);
      CHECK(!trap::decode(Bytes(bytes).first(bytes.size() - 1)));
      ++seen;
    }
  }
  CHECK(seen == trap::opcodes.size());
}

TEST_CASE("an operand's code names a constant, or registers of one kind in their alignment") {
  const auto read = [](std::uint64_t words) {
    const std::optional<Instruction> found = trap::decode(to_bytes(words));
    return found ? operands_of(*found) : "refused";
  };
  const std::pair<std::uint64_t, std::string_view> rows[]{
      // s_mov_b32 and s_mov_b64.
      {0xBE80'0081, "s0, 1"},
      {0xBE80'00C1, "s0, 4294967295"},
      {0xBE80'00D0, "s0, 4294967280"},
      {0xBE80'00D1, "refused"},
      {0xBE80'00EF, "refused"},
      {0xBE80'00F9, "refused"},
      {0xBEFD'007F, "s125, s127"},
      {0xBE80'007C, "s0"},
      {0xBE80'01FD, "s[0:1], s253"},
      {0xBE80'0101, "refused"},
      {0xBEE8'017A, "s[104:105], s[122:123]"},
      // s_load_b96 to s2 and s104, s_load_b128 to ttmp12, and v_readfirstlane_b32 to the code 128.
      {0xF800'0000'F400'A080, "refused"},
      {0xF800'0000'F400'BA00, "refused"},
      {0xF800'0000'F400'5E00, "s[120:123], s[0:1]"},
      {0x7F00'0500, "refused"}};
  for (const auto& [words, operands] : rows) CHECK(read(words) == operands);
  // v_add_nc_u32_e64 v0, v1, v2 with each modifier, or with the top bit of an opcode or a register.
  for (const unsigned flipped : {7U, 8U, 11U, 15U, 25U, 39U, 48U, 59U, 63U})
    CHECK(read(0x0002'0501'D525'0000 ^ std::uint64_t{1} << flipped) == "refused");
}

TEST_CASE("the comparisons, with and without a sign") {
  using enum Alu;
  const std::pair<Alu, std::string_view> rows[]{{equal, "00100"},          {not_equal, "11011"},
                                                {greater, "01010"},        {greater_or_equal, "01110"},
                                                {less, "10001"},           {less_or_equal, "10101"},
                                                {greater_signed, "01001"}, {greater_or_equal_signed, "01101"},
                                                {less_signed, "10010"},    {less_or_equal_signed, "10110"},
                                                {minimum, "10001"},        {maximum, "01110"},
                                                {minimum_signed, "10010"}, {maximum_signed, "01101"}};
  constexpr std::array<std::uint64_t, 3> sources[]{{1, 2}, {2, 1}, {2, 2}, {0xFFFFFFFF, 1}, {1, 0xFFFFFFFF}};
  for (const auto& [operation, expected] : rows) {
    std::string answers;
    for (const auto& both : sources) answers += compute(operation, 32, both, false).condition ? '1' : '0';
    CHECK(answers == expected);
  }
}

TEST_CASE("arithmetic on sources whose bits overlap in every way") {
  using enum Alu;
  const std::tuple<Alu, std::array<std::uint64_t, 3>, std::uint64_t> rows[]{
      {bit_or, {0xC, 0xA}, 0xE},
      {set_bit, {5, 2}, 5},
      {clear_bit, {5, 1}, 5},
      {or_not, {0xC, 0xA}, 0xFFFFFFFD},
      {insert, {0xF0, 0xCC, 0xAA}, 0xCA},
      {and_or, {0xF0, 0xCC, 0xAA}, 0xEA},
      {or_three, {0xF0, 0xCC, 0xAA}, 0xFE},
      {shift_or, {3, 2, 0xA}, 0xE},
      {shift_add, {3, 2, 0xA}, 0x16},
      {add_shift, {3, 5, 2}, 32},
      {multiply_24, {0x1800001, 3}, 0x1800003},
      {multiply_24, {3, 0x1800001}, 0x1800003},
      {multiply_add_24, {0x1800001, 3, 1}, 0x1800004},
      {multiply_add_24, {3, 0x1800001, 1}, 0x1800004},
      {extract, {0xFF0, 36, 35}, 7},
      {extract_packed, {0xFF, 0x83'0000}, 7},
      {make_mask, {35, 1}, 0xE},
      {add, {1, 2}, 3},
      {add_with_carry, {1, 2}, 4},
      {subtract, {5, 2}, 3},
      {subtract_with_borrow, {5, 2}, 2}};
  for (const auto& [operation, sources, value] : rows) CHECK(compute(operation, 32, sources, true).value == value);
}
