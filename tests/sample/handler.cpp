// The interpreter against LLVM's encodings and hand-worked results. tests/cli/test_trap_check.py has more faulty
// handlers.
#include <doctest/doctest.h>

#include "core/sample/record.hpp"
#include "tests/sample/assembler.hpp"
#include "tests/support/failing_allocator.hpp"

using namespace wavescan;
using namespace wavescan::support;
using namespace wavescan::trap;

namespace {

struct Calculation {
  std::string_view code;
  std::uint64_t result;  ///< In s[0:1], which start as 0.
  int scc = 0;           ///< It starts as 0.
};

// s[2:3] is 0x1'FFFFFFF0, s4 is 0x24, and lane 0 of v1 is 0xF0F0. The wave has 64 lanes.
constexpr std::array calculations = std::to_array<Calculation>({
    {"s_mov_b64 s[0:1], -2", 0xFFFFFFFFFFFFFFFE},
    {"s_mov_b32 s0, 0x40000000", 0x40000000},
    {"s_movk_i32 s0, 0x8001", 0xFFFF8001},
    {"s_cmov_b32 s0, 5\n s_cmp_eq_i32 0, 0\n s_cmovk_i32 s1, 6", 0x600000000, 1},
    {"s_cmp_lg_i32 0, 1\n s_cmov_b64 s[0:1], s[2:3]", 0x1FFFFFFF0, 1},
    {"s_bitset1_b64 s[0:1], s4\n s_bitset1_b32 s0, s4", 0x1000000010},
    {"s_mov_b64 s[0:1], s[2:3]\n s_bitset0_b64 s[0:1], 32\n s_bitset0_b32 s0, 31", 0x7FFFFFF0},
    {"s_bcnt1_i32_b32 s0, s2\n s_bcnt1_i32_b64 s1, s[2:3]", 0x1D0000001C, 1},
    {"s_not_b32 s0, s2", 0xF, 1},
    {"s_not_b64 s[0:1], s[2:3]", 0xFFFFFFFE0000000F, 1},
    {"s_add_co_u32 s0, s2, s4\n s_add_co_ci_u32 s1, s3, 0", 0x200000014},
    {"s_sub_co_u32 s0, s4, s2\n s_sub_co_ci_u32 s1, 0, s3", 0xFFFFFFFE00000034, 1},
    {"s_add_co_i32 s0, s2, s4", 0x14},
    {"s_sub_co_i32 s0, 0x80000000, 1", 0x7FFFFFFF, 1},
    {"s_mov_b32 s0, 7\n s_mulk_i32 s0, 0xFFFE\n s_addk_co_i32 s0, 20", 6},
    {"s_add_nc_u64 s[0:1], s[2:3], 32", 0x200000010},
    {"s_sub_nc_u64 s[0:1], 0, s[2:3]", 0xFFFFFFFE00000010},
    {"s_mul_u64 s[0:1], s[2:3], 3", 0x5FFFFFFD0},
    {"s_mul_i32 s0, s2, s4\n s_mul_hi_u32 s1, s2, s4", 0x23FFFFFDC0},
    {"s_lshl_b32 s0, s2, s4\n s_lshr_b32 s1, s2, s4", 0x0FFFFFFFFFFFFF00, 1},
    {"s_lshl_b32 s0, s2, 28", 0},
    {"s_lshl_b64 s[0:1], s[2:3], s4", 0xFFFFFF0000000000, 1},
    {"s_lshr_b64 s[0:1], s[2:3], 8", 0x1FFFFFF, 1},
    {"s_ashr_i32 s0, s2, 2", 0xFFFFFFFC, 1},
    {"s_min_u32 s0, s2, s4\n s_min_i32 s1, s2, s4", 0xFFFFFFF000000024, 1},
    {"s_max_u32 s0, s2, s4\n s_max_i32 s1, s2, s4", 0x24FFFFFFF0},
    {"s_and_b32 s0, s2, s4\n s_or_b32 s1, s2, s4", 0xFFFFFFF400000020, 1},
    {"s_xor_b32 s0, s2, s4\n s_xnor_b32 s1, s2, s4", 0x2BFFFFFFD4, 1},
    {"s_nand_b32 s0, s2, s4\n s_nor_b32 s1, s2, s4", 0xBFFFFFFDF, 1},
    {"s_and_not1_b32 s0, s4, s2\n s_or_not1_b32 s1, s4, s2", 0x2F00000004, 1},
    {"s_and_b64 s[0:1], s[2:3], 0xFFFFFFE0\n s_or_b64 s[0:1], s[0:1], 3\n s_xor_b64 s[0:1], s[0:1], s[2:3]",
     0x100000013, 1},
    {"s_or_not1_b64 s[0:1], 16, s[2:3]\n s_and_not1_b64 s[0:1], s[0:1], 1", 0xFFFFFFFE0000001E, 1},
    {"s_bfe_u32 s0, s2, 0x40002\n s_bfe_u32 s1, s2, 0x200004", 0x0FFFFFFF0000000C, 1},
    {"s_bfe_u64 s[0:1], s[2:3], 0x8001E", 7, 1},
    {"s_bfm_b32 s0, 3, s4", 0x70},
    {"s_bfm_b64 s[0:1], 3, s4", 0x7000000000},
    {"s_cselect_b64 s[0:1], 1, s[2:3]\n s_cmp_lt_i32 s2, s4\n s_cselect_b32 s0, src_scc, 9", 0x100000001, 1},
    {"s_cmp_gt_i32 s2, s4", 0},
    {"s_cmp_ge_i32 s4, s2", 0, 1},
    {"s_cmp_le_i32 s4, s2", 0},
    {"s_cmp_gt_u32 s2, s4", 0, 1},
    {"s_cmp_lt_u32 s4, s4", 0},
    {"s_cmp_le_u32 s4, s4", 0, 1},
    {"s_cmp_lg_u32 s2, -16", 0},
    {"s_cmp_lg_u64 s[2:3], -16", 0, 1},
    {"s_bitcmp0_b32 s2, 3", 0, 1},
    {"s_bitcmp0_b64 s[2:3], 32", 0},
    {"s_bitcmp1_b64 s[2:3], s4", 0},
    {"s_bitcmp1_b64 s[2:3], 32\n s_cselect_b32 s0, 1, 0\n s_cmp_lt_u32 s4, s2", 1, 1},
    {"s_add_co_i32 s0, 0x7FFFFFFF, 1", 0x80000000, 1},
    {"s_add_co_u32 s0, s0, 1\n s_cmp_gt_i32 3, s0\n s_cbranch_scc1 -3", 3},
    {"s_getpc_b64 s[6:7]\n s_add_nc_u64 s[8:9], s[6:7], 12\n s_swappc_b64 s[0:1], s[8:9]\n s_endpgm\n"
     "s_sub_nc_u64 s[0:1], s[0:1], s[6:7]",
     8},
    {"s_lshl_b64 exec, 5, 34\n v_mov_b32 v0, 7\n v_readfirstlane_b32 s0, v0\n v_readlane_b32 s1, v0, 36", 0x700000007,
     1},
    {"s_mov_b64 exec, 0\n v_readfirstlane_b32 s0, v1\n v_readlane_b32 s1, v1, 64", 0xF0F00000F0F0},
    {"v_mad_u32_u24 v0, s2, s2, 0", 0xE0000100},
    {"v_mov_b32 v0, ttmp14\n v_mov_b32 v1, ttmp15\n global_load_b32 v0, v[0:1], off offset:4\n s_wait_idle", 0x7E00},
    {"s_mov_b64 vcc, 0\n s_cbranch_vccnz 1\n s_mov_b32 s0, 1\n s_cbranch_vccz 1\n s_mov_b32 s1, 1", 1},
    {"s_cbranch_execz 1\n s_mov_b32 s0, 1\n s_cbranch_execnz 1\n s_mov_b32 s1, 1", 1},
    {"s_getpc_b64 s[6:7]\n s_add_nc_u64 s[6:7], s[6:7], 12\n s_setpc_b64 s[6:7]\n s_mov_b32 s0, 1", 0},
    {"s_setreg_imm32_b32 hwreg(4, 8, 2), 2\n s_getreg_b32 s0, hwreg(4, 7, 4)", 4, 1},
    {"v_mov_b32 v0, 0x12345\n v_readfirstlane_b32 s0, v0", 0x12345},
    {"v_writelane_b32 v0, s2, 5\n v_mov_b32 v0, 3\n v_readlane_b32 s0, v0, 5\n v_readlane_b32 s1, v0, 0", 0x3FFFFFFF0},
    {"v_not_b32 v0, v1", 0xFFFF0F0F},
    {"v_lshlrev_b32 v0, s4, v1", 0xF0F00},
    {"v_ashrrev_i32_e64 v0, 1, s2", 0xFFFFFFF8},
    {"v_or_b32 v0, s4, v1\n v_xor_b32 v0, 0xFF, v0", 0xF00B},
    {"v_add_nc_u32 v0, s2, v1", 0xF0E0},
    {"v_sub_nc_u32 v0, s4, v1", 0xFFFF0F34},
    {"v_subrev_nc_u32 v0, s4, v1", 0xF0CC},
    {"v_min_u32 v0, s2, v1\n v_max_u32 v0, s4, v0", 0xF0F0},
    {"v_mul_u32_u24 v0, 0x7000002, v1", 0x1E1E0},
    {"v_mad_u32_u24 v0, v1, 2, s4", 0x1E204},
    {"v_mul_hi_u32 v0, v1, s2", 0xF0EF},
    {"v_bfi_b32 v0, v1, s4, -1", 0xFFFF0F2F},
    {"v_lshl_add_u32 v0, v1, 4, s2", 0xF0EF0},
    {"v_add3_u32 v0, v1, s4, s2", 0xF104},
    {"v_and_or_b32 v0, v1, s4, 1", 0x21},
    {"v_or3_b32 v0, v1, s4, 1", 0xF0F5},
    {"v_mov_b32 v0, 0\n global_load_b64 v[0:1], v0, ttmp[14:15]\n s_wait_idle\n v_readlane_b32 s1, v1, 0",
     0x7E0000000000},
    {"s_load_b128 s[8:11], ttmp[14:15]\n s_wait_kmcnt 0\n s_load_b96 s[0:2], s[8:9], 8\n s_wait_kmcnt 0", 4},
});

/// The kinds of breach that the checker finds in our handler, once `right` has been replaced by `wrong`.
std::string breaches_with(std::string_view right, std::string_view wrong) {
  std::string source = our_handler();
  source.replace(source.find(right), right.size(), wrong);
  const Assembled handler(source);
  TestMemory memory;
  const CheckReport report = must(check_handler(memory, handler.code, {.rounds = 8}));
  std::string kinds;
  for (const Finding& finding : report.findings.span()) {
    if (!kinds.ends_with(name(finding.breach.kind)))
      kinds.append(kinds.empty() ? "" : " ").append(name(finding.breach.kind));
  }
  return kinds;
}

}  // namespace

TEST_CASE("instructions give their results") {
  // One file for all, 256 bytes apart, since starting the assembler takes longer than all the rest.
  std::string source;
  for (const Calculation& calculation : calculations) {
    source.append(".p2align 8\n").append(calculation.code);
    if (calculation.code.starts_with("v_") && !calculation.code.contains(" s0,"))
      source += "\n v_readlane_b32 s0, v0, 0";
    source += "\n s_rfe_b64 ttmp[0:1]\n";
  }
  Assembled all(source);
  Dice dice(1);
  TrappedWave start = TrappedWave::random(TrapCause::host_trap, dice);
  start.registers.set_pair(0, 0);
  start.registers.set_pair(2, 0x1FFFFFFF0);
  start.registers.scalar[4] = 0x24;
  start.registers.vector[1][0] = 0xF0F0;
  start.registers.set_pair(reg::exec, 1);
  start.registers.state_priv = 0;
  start.registers.lanes = 64;
  for (const Calculation& calculation : calculations) {
    INFO(std::string(calculation.code));
    const SoloRun run(all.code, start);
    CHECK(run.registers.pair(0) == calculation.result);
    CHECK(state_scc.as<int>(run.registers.state_priv) == calculation.scc);
    for (const Breach& breach : run.breaches) CHECK(breach.kind > BreachKind::no_return);
    all.code.entry += 256;
  }
}

TEST_CASE("what the interpreter does not know is reported, not skipped") {
  const std::array lines{"v_add_f32 v0, v1, v2",
                         "v_mov_b32 v16, 0",
                         "v_mov_b32_dpp v0, v1 row_shl:1",
                         "v_add_nc_u32_e64 v0, v1, v2 clamp",
                         "s_mov_b64 s[0:1], src_shared_base",
                         "ds_store_b32 v0, v1",
                         "flat_store_b32 v[0:1], v2",
                         "s_barrier_wait -1",
                         "s_mov_b64 s[0:1], 1.0",
                         "global_load_b64 v[15:16], v0, s[0:1]",
                         ".long 0xF4005A00, 0xF8000000  // s_load_b128 to s104, s105 and VCC",
                         ".long 0xD5250000, 0x20020501  // v_add_nc_u32 of a negated source",
                         ".long 0xD7600000, 0x00010001  // v_readlane_b32 from an SGPR",
                         ".long 0xD7600000, 0x00020101  // v_readlane_b32 with the lane in a VGPR",
                         ".long 0x7E010280  // VOP1 opcode 129",
                         ".long 0xBE8101FE  // s_mov_b64 to an odd register",
                         ".long 0xBE8000FF  // s_mov_b32, cut off before its literal"};
  std::string source;
  for (const char* const line : lines) source.append(".p2align 4\n").append(line).append("\n");
  Assembled all(source);
  Dice dice(2);
  for (const char* const line : lines) {
    INFO(std::string(line));
    const SoloRun run(all.code, TrappedWave::random(TrapCause::host_trap, dice));
    const Breach expected{BreachKind::unknown_instruction, all.code.entry,
                          load<std::uint32_t>(all.code.bytes, all.code.entry)};
    CHECK(run.breaches == std::vector{expected});
    all.code.entry += 16;
  }
}

TEST_CASE("an instruction without operands ignores the bits where others have them") {
  CHECK(trap::decode(from_hex("7CC0 0AEE 0000 0000 C800 0000")));  // global_inv, with v200 in the address's place.
}

TEST_CASE("our handler keeps its contract, and leaves the debugger's ttmp11 alone") {
  const Assembled handler(our_handler());
  TestMemory memory;
  const CheckReport report = must(check_handler(memory, handler.code, {.seed = 7, .rounds = 60}));
  CHECK(report.findings.empty());
  CHECK((report.waves == 60 * 33 && report.stored + report.lost == 60 * 32));
  CHECK((report.lost > 100 && report.stored > 100 && report.signals > 100));

  Dice dice(3);
  TrappedWave start = TrappedWave::random(TrapCause::stochastic, dice);
  start.hardware[hardware::data] = 1U | 2U << 6U;
  start.hardware[hardware::id1] = 0x0009'1D07;
  const SoloRun run(handler.code, start);
  const Sample sample = *must(RecordFormat::of({12, 0, 0}, SamplingMethod::stochastic)).decode(run.record);
  CHECK((sample.reason == StallReason::waitcnt && sample.timestamp == start.time));
  CHECK((sample.wave_slot == 7 && sample.simd == 1 && sample.cu == 7 && sample.shader_array == 1 &&
         sample.shader_engine == 2));
  CHECK(run.registers.scalar[reg::ttmp(11)] == start.ttmp(11));
}

TEST_CASE("the checker survives a failure of each allocation") {
  const ByteVector code = from_hex("8000 80BE 6C4A 80BE");  // It clears s0, and returns.
  CHECK(fail_each_allocation([&](Memory& memory) -> Result<> {
          ensure(!TRY(check_handler(memory, {code}, {.rounds = 2})).findings.empty());
          return {};
        }) > 2);
}

TEST_CASE("arithmetic at its bounds: equal sources, the largest sum without a carry, and a field of all 64 bits") {
  for (const Alu operation : {Alu::minimum, Alu::minimum_signed, Alu::greater, Alu::greater_signed, Alu::less_signed})
    CHECK(!compute(operation, 32, {5, 5}, false).condition);
  for (const Alu operation :
       {Alu::maximum, Alu::maximum_signed, Alu::greater_or_equal_signed, Alu::less_or_equal_signed})
    CHECK(compute(operation, 32, {5, 5}, false).condition);
  CHECK(!compute(Alu::add, 32, {0xFFFFFFFE, 1}, false).condition);
  CHECK(compute(Alu::extract_packed, 64, {0x8000'0000'0000'0001, 0x40'0000}, false).value == 0x8000'0000'0000'0001);
}

TEST_CASE("constants, offsets and register numbers are decoded to the ends of their ranges") {
  const Assembled all(
      "s_mov_b32 s0, 64\n s_mov_b32 s0, 0.5\n s_mov_b32 s0, 0.15915494\n .p2align 4\n"
      "s_load_b32 s0, s[0:1], 0x400000\n .p2align 4\n"
      "global_load_b32 v0, v0, s[0:1] offset:-0x800000\n .p2align 4\n"
      "global_load_b32 v0, v128, s[0:1]\n");
  const auto at = [&](std::size_t offset) { return trap::decode(all.code.bytes.subspan(offset)); };
  CHECK(at(0).value().sources[0].constant == 64);
  CHECK(at(4).value().sources[0].constant == 0x3F000000);
  CHECK(at(8).value().sources[0].constant == 0x3E22F983);
  CHECK(at(16).value().immediate == 0x400000);
  CHECK(at(32).value().immediate == -0x800000);
  CHECK(!at(48));
  std::uint32_t word = 0xBE8000F0;  // s_mov_b32 s0, 0.5
  for (const float value : {0.5F, -0.5F, 1.0F, -1.0F, 2.0F, -2.0F, 4.0F, -4.0F})
    CHECK(trap::decode(to_bytes(word++)).value().sources[0].constant == std::bit_cast<std::uint32_t>(value));
}

TEST_CASE("each breach is reported at its instruction, and what the contract allows is not") {
  using enum BreachKind;
  struct Row {
    std::string_view code;
    std::vector<Breach> expected;
    TrapCause cause = TrapCause::host_trap;
    bool has_event = true;
  };
  // The steps of a right sample. `fill` reserves too, and has 80 bytes; the others have 16.
  std::string source =
      ".macro put op, data, at\n global_\\op v4, \\data, s[2:3] offset:\\at scope:SCOPE_SYS\n s_wait_idle\n .endm\n"
      ".macro reserve\n put atomic_add_u64, v[2:3], 0\n .endm\n"
      ".macro fill size=128, last=7\n reserve\n put store_b128, v[0:3], 0x40\n put store_b128, v[4:7], 0x50\n"
      "put store_b128, v[4:7], 0x60\n put store_b\\size, v[4:\\last], 0x70\n .endm\n"
      ".macro commit\n put atomic_add_u32, v2, 0x10\n .endm\n"
      ".macro signal\n put atomic_swap_b64, v[4:5], 0x848\n .endm\n"
      ".macro mail\n put atomic_swap_b32, v8, 0x8C0\n .endm\n";
  // s[2:3] is the control block, whose capacity at offset 8 is what s0 and v0 hold. v[2:3] is 1, and v[4:7] is 0.
  // v8 and m0 are the event id. v10 and v11 are the workgroup's y and z, which are not valid.
  const std::vector<Row> rows{
      {"global_load_b32 v0, v4, s[2:3] offset:8\n s_wait_loadcnt 0", {}},
      {"s_load_b32 s0, s[2:3], 8\n global_load_b32 v0, v4, s[2:3] offset:8\n s_wait_kmcnt 0",
       {{missing_wait, 24, reg::v0}}},
      {"s_load_b32 s0, s[2:3], 8\n s_dcache_inv\n s_wait_kmcnt 0", {}},
      {"s_mov_b32 exec_lo, 3\n global_load_b32 v0, v4, s[2:3] offset:8\n s_wait_loadcnt 0\n s_mov_b32 exec_lo, 1",
       {{stray_lanes, 4}, {register_changed, 4, reg::v0}}},
      {"global_atomic_add_u64 v4, v[2:3], s[2:3] scope:SCOPE_SYS", {}},
      {"global_atomic_add_u64 v4, v[2:3], s[2:3] scope:SCOPE_SYS", {{bad_write}}, TrapCause::abort},
      {"global_atomic_add_u32 v4, v2, s[2:3] offset:8 scope:SCOPE_SYS", {{bad_write}}},
      {"s_setreg_imm32_b32 hwreg(26), 0", {}},
      {"s_setreg_imm32_b32 hwreg(1), 0", {{unknown_hardware_register, 0, 1}}},
      {"s_getreg_b32 ttmp4, hwreg(36)", {{unknown_hardware_register, 0, 36}}},
      {"s_setreg_imm32_b32 hwreg(4, 30, 1), 0", {}},
      {"s_setreg_imm32_b32 hwreg(4, 14, 1), 0", {{register_changed, 8, halt_bit}}},
      {"s_sendmsg_rtn_b64 ttmp[4:5], 0x82\n s_wait_kmcnt 0\n s_load_b32 ttmp4, ttmp[4:5]\n s_wait_kmcnt 0", {}},
      {"s_sendmsg 3", {{unknown_message, 0, 3}}},
      {"s_sendmsg 1", {{wrong_interrupt}}},
      {"s_sendmsg 1", {}, TrapCause::abort},
      {"s_mov_b32 ttmp6, 1\n s_mov_b32 ttmp7, 1\n s_mov_b32 ttmp9, 1\n s_mov_b32 ttmp10, 1",
       {{register_changed, 4, reg::ttmp(7)}, {register_changed, 8, reg::ttmp(9)}}},
      {"s_mov_b32 ttmp7, 1", {}, TrapCause::abort},
      {"s_mov_b32 ttmp8, 1", {{register_changed, 0, reg::ttmp(8)}}, TrapCause::stochastic},
      {"s_bitset1_b32 ttmp0, 31", {{register_changed, 0, return_address}}},
      {"s_bitset1_b32 ttmp1, 15", {{register_changed, 0, return_address}}},
      {"s_bitset1_b32 ttmp1, 16", {}},
      {"s_mov_b32 s0, 1\n s_mov_b32 s0, 1", {{register_changed, 0, 0}}},
      {"s_cmp_eq_u32 0, 0\n s_setreg_imm32_b32 hwreg(4, 30, 1), 0", {{register_changed, 0, reg::scc}}},
      {"s_mov_b32 vcc_hi, 1\n s_cbranch_vccz 1\n s_trap 2\n s_mov_b32 vcc_hi, 0", {}},  // It has 32 lanes.
      {"v_readlane_b32 s0, v0, 32", {}},
      {"v_writelane_b32 v15, 1, 31\n s_mov_b32 s105, 1",
       {{register_changed, 8, 105}, {register_changed, 0, reg::v0 + 15}}},
      {"s_mov_b32 ttmp15, 1\n s_mov_b32 exec_hi, 1", {{register_changed, 4, reg::exec + 1}}},
      {"s_getreg_b32 ttmp4, hwreg(4, 14, 17)\n s_setreg_b32 hwreg(4, 14, 1), ttmp4", {}},
      {"s_endpgm", {{no_return}}},
      {"s_setreg_imm32_b32 hwreg(4), 0\n s_bitset1_b32 ttmp1, 16", {{trap_ignored, 12}}, TrapCause::abort},
      {"s_setreg_imm32_b32 hwreg(4), 0\n s_bitset1_b32 ttmp0, 3", {}, TrapCause::abort},
      {"s_setreg_imm32_b32 hwreg(17), 0x80\n s_setreg_imm32_b32 hwreg(17, 10, 1), 0", {{flag_not_cleared, 16}}},
      {"reserve\n .irp id, 10, 23, 11, 12, 15, 16\n s_getreg_b32 ttmp4, hwreg(\\id)\n .endr",
       {{snapshot_order, 24}, {snapshot_order, 28}, {snapshot_order, 32}, {snapshot_order, 36}}},
      {"s_getreg_b32 ttmp4, hwreg(10)\n s_getreg_b32 ttmp4, hwreg(11)\n fill\n commit\n s_getreg_b32 ttmp4, hwreg(11)",
       {}},
      // Vector loads arrive in order, and scalar ones do not.
      {"global_load_b96 v[12:14], v4, s[2:3] offset:12\n global_load_b32 v5, v4, s[2:3]\n s_wait_loadcnt 1\n"
       "v_and_b32 v6, v14, v5",
       {{missing_wait, 28, reg::v0 + 5}, {register_changed, 0, reg::v0 + 14}}},
      {"s_load_b64 ttmp[4:5], s[2:3]\n s_load_b32 ttmp6, s[2:3]\n s_wait_kmcnt 1\n s_mov_b32 ttmp5, 0\n s_wait_idle",
       {{missing_wait, 20, reg::ttmp(5)}}},
      {"global_load_b128 v[12:15], v4, s[2:3] offset:8\n s_wait_idle",
       {{register_changed, 0, reg::v0 + 12}, {register_changed, 0, reg::v0 + 15}}},
      // What follows from an access that went astray, or that missed lane 0, is not reported.
      {"s_mov_b32 exec_lo, 2\n reserve\n s_mov_b32 exec_lo, 1\n commit", {{stray_lanes, 4}}},
      {"s_mov_b32 exec_lo, 3\n reserve\n s_mov_b32 exec_lo, 1\n reserve", {{stray_lanes, 4}, {wrong_count, 24}}},
      {"s_load_b32 ttmp4, s[2:3], 2\n reserve\n commit\n s_sendmsg 3", {{bad_read}, {unknown_message, 40, 3}}},
      {"s_load_b64 ttmp[4:5], s[2:3], 0x23C\n s_load_b32 ttmp6, s[2:3], 2\n signal", {{bad_read}}},
      {"put store_b32, v4, 0x240\n commit", {{bad_write}}},
      {"commit\n signal", {{wrong_count}}},
      // The counts and the record.
      {"put atomic_add_u64, v[0:1], 0", {{wrong_count}}},
      {"put atomic_add_u32, v2, 0", {{bad_write}}},
      {"fill\n put atomic_add_u64, v[2:3], 0x10", {{bad_write, 80}}},
      {"fill\n commit\n commit", {{wrong_count, 96}}},
      {"put store_b32, v4, 0x40", {{bad_write}}},
      {"reserve\n put store_b32, v4, 0x3C", {{bad_write, 16}}},
      {"reserve\n put store_b64, v[4:5], 0x7C", {{bad_write, 16}}},
      {"fill 96, 6\n commit", {{wrong_record, 80, 0x3C}}},
      {"fill\n put store_b64, v[10:11], 0x54\n commit", {{workgroup_not_valid, 80}, {workgroup_not_valid, 80}}},
      {"fill\n put store_b64, v[10:11], 0x50\n commit", {{wrong_record, 80, 0x10}, {wrong_record, 80, 0x14}}},
      {"fill\n put store_b32, v10, 0x58\n commit", {{wrong_record, 80, 0x18}}},
      // The signal, the mailbox and the interrupt.
      {"fill\n commit\n signal\n mail\n s_sendmsg 1\n s_sendmsg 1", {{wrong_interrupt, 132}}},
      {"fill\n commit\n signal\n signal\n mail\n s_sendmsg 1", {{signal_repeated, 112}}},
      {"fill\n commit\n global_store_b64 v4, v[4:5], s[2:3] offset:0x848 scope:SCOPE_SE\n mail\n s_sendmsg 1",
       {{narrow_scope, 96}, {missing_wait, 108, stores}}},
      {"fill\n .rept 2\n global_store_b32 v4, v4, s[2:3] offset:0x7C scope:SCOPE_SYS\n .endr\n s_wait_storecnt 1\n "
       "commit",
       {{missing_wait, 108, stores}}},
      {"fill\n commit\n signal\n s_sendmsg 1", {{wrong_interrupt, 112}}},
      {"fill\n commit\n signal", {}, TrapCause::host_trap, false},
      {"fill\n commit\n mail", {{wrong_interrupt, 96}}},
      {"fill\n commit\n signal\n put store_b32, v2, 0x8C0\n s_sendmsg 1", {{wrong_interrupt, 112}}},
      {"fill\n commit\n signal\n put store_b32, v4, 0x8C0", {{wrong_interrupt, 112}}, TrapCause::host_trap, false},
      {"fill\n commit\n put store_b32, v4, 0x848", {{bad_write, 96}}},
      {"fill\n commit\n put store_b64, v[2:3], 0x848", {{bad_write, 96}}},
      {"fill\n commit\n put store_b64, v[4:5], 0x888", {{bad_write, 96}}},
      {"fill\n commit\n signal\n put store_b64, v[8:9], 0x8C0", {{bad_write, 112}}},
  };
  for (const Row& row : rows) source.append(".p2align 8\n").append(row.code).append("\n s_rfe_b64 ttmp[0:1]\n");
  const Assembled all(source);
  TrappedWave start;
  start.registers.scalar[0] = start.registers.scalar[reg::ttmp0] = start.registers.vector[0][0] = 4;
  start.registers.scalar[reg::m0] = start.registers.vector[8][0] = 0x51;
  start.registers.scalar[reg::ttmp(7)] = 0x3'0002;
  start.registers.vector[10][0] = 2;
  start.registers.vector[11][0] = 3;
  for (const unsigned id : {10U, 11U, 12U, 15U, 16U, 23U}) start.hardware[id] = 0;
  start.registers.set_pair(2, DeviceSettings{}.base);
  start.registers.scalar[reg::exec] = start.registers.vector[2][0] = 1;
  start.registers.scalar[reg::ttmp(12)] = start.registers.state_priv = 1U << 14U;  // Halted.
  for (std::size_t index = 0; index < rows.size(); ++index) {
    INFO(std::string(rows[index].code));
    start.cause = rows[index].cause;
    SoloRun run({all.code.bytes.subspan(256 * index)}, start, rows[index].has_event);
    std::erase_if(run.breaches, [](const Breach& breach) { return breach.kind == sample_dropped; });
    CHECK(run.breaches == rows[index].expected);
  }
}

TEST_CASE("a wave that runs off the end of its code does not return, and one that has returned takes no more steps") {
  const ByteVector nop = from_hex("0000 80BF");
  CHECK(SoloRun({nop}, {}).breaches == std::vector{Breach{BreachKind::no_return}});

  const ByteVector bytes = from_hex("6C4A 80BE 0000 80BF");  // It returns at once.
  const HandlerCode code{bytes};
  int reports = 0;
  const auto note = [&](const Breach&) { ++reports; };
  const BreachSink sink(note);
  Device device({.sampling = TrapCause::host_trap});
  WatchedWave wave(code, device, sink, {});
  wave.step();
  wave.step();
  CHECK(reports == 1);  // The sample was dropped.

  struct Nowhere final : Surroundings {
    std::array<std::uint32_t, 4> access(const Access& /*request*/) override { return {}; }
    std::uint32_t read_register(unsigned /*id*/) override { return 0; }
    void write_register(unsigned /*id*/, std::uint32_t /*mask*/, std::uint32_t /*value*/) override {}
    std::uint64_t ask(unsigned /*message*/) override { return 0; }
    void send(unsigned /*message*/, std::uint32_t /*m0*/) override {}
    void report(BreachKind /*kind*/, std::uint32_t /*detail*/) override {}
  } nowhere;
  Machine machine = wave.machine();
  machine.step(code, nowhere);
  CHECK((machine.steps() == 1 && machine.state() == Machine::State::returned));
}

TEST_CASE("a signal that is one sample late is not also called missing") {
  CHECK(breaches_with("  s_add_co_u32 ttmp4, ttmp4, 1\n", "") == "signal_late");
  CHECK(breaches_with("s_cbranch_scc0 .Lrestore", "s_branch .Lrestore") == "signal_missing");
}

TEST_CASE("an early signal for one buffer does not make the other buffer's a repeat") {
  CHECK(breaches_with(
            "ttmp[14:15], WATERMARK\n",
            "ttmp[14:15], WATERMARK\n s_wait_kmcnt 0\n s_cmp_eq_u32 ttmp4, 0\n s_cselect_b32 ttmp5, 1, ttmp5\n") ==
        "signal_early");
}

TEST_CASE("after its commit a wave may write only the signal and the mailbox") {
  CHECK(breaches_with(".Lsignal:", "global_store_b32 v2, v0, ttmp[14:15] offset:WATERMARK scope:SCOPE_SYS") ==
        "bad_write");
}

TEST_CASE("a workgroup's y and z that are stored although not valid are told from a wrong record") {
  CHECK(breaches_with("s_cselect_b32 ttmp4, ttmp7, 0", "s_mov_b32 ttmp4, ttmp7") == "workgroup_not_valid");
}

TEST_CASE("a trapped wave has a PC of 48 bits, with a scheduling mode and a trap id above it") {
  Dice dice(4);
  std::uint64_t seen = 0;
  for (int count = 0; count < 24; ++count)
    seen |= TrappedWave::random(TrapCause::abort, dice).registers.pair(reg::ttmp0);
  CHECK(seen == 0x2800'FFFF'FFFF'FFFC);
  Registers registers;
  registers.set_pair(0, 0x8000'0001'8000'0002);
  CHECK((registers.scalar[0] == 0x8000'0002 && registers.scalar[1] == 0x8000'0001));
}

TEST_CASE("a record is checked in every bit that a reader looks at") {
  RecordWords masks{~0U, 0xFFFF, ~0U, ~0U, ~0U, ~0U, ~0U, 0x73F, 0xFFBF'FDFF, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U};
  CHECK(expected_record({.cause = TrapCause::stochastic}).masks == masks);
  masks[9] = masks[10] = masks[11] = 0;
  CHECK(expected_record({.cause = TrapCause::host_trap}).masks == masks);
}

TEST_CASE("a handler can read its block, its argument, the signals and the mailboxes, and nothing between them") {
  const Device device({.capacity = 4});
  for (const std::uint64_t offset : {0U, 0x23CU, 0x800U, 0x814U, 0x840U, 0x8CCU}) CHECK(device.is_readable(offset));
  for (const std::uint64_t offset : {0x240U, 0x7FCU, 0x818U, 0x83CU, 0x8D0U}) CHECK(!device.is_readable(offset));
}

TEST_CASE("a breach names a register as the assembler does, an offset in hexadecimal and an id in decimal") {
  const auto sentence = [](BreachKind kind, std::uint32_t number) {
    TestMemory memory;
    Buffer<char> buffer(memory);
    TextWriter text(buffer);
    describe({kind, 0, number}, text);
    return std::string(as_text(buffer));
  };
  std::string names;
  for (const std::uint32_t number :
       {105U, 106U, 107U, 108U, 125U, 126U, 127U, 253U, 256U, stores, return_address, halt_bit})
    names += sentence(BreachKind::missing_wait, number).substr(sizeof("it goes on without waiting for") - 1);
  CHECK(names == " s105 vcc_lo vcc_hi ttmp0 m0 exec_lo exec_hi SCC v0 its stores the PC the halt bit");
  CHECK(sentence(BreachKind::wrong_record, 12).starts_with("the word at 0x0c of the record"));
  CHECK(sentence(BreachKind::unknown_message, 129).starts_with("message 129 is not"));
}

TEST_CASE("a file that holds no gfx12 handler at the entry is refused, with the cause") {
  const auto cause = [](Bytes file, std::optional<std::uint64_t> entry) -> std::optional<Cause> {
    TestMemory memory;
    const Result<HandlerCode> found = find_handler(memory, file, entry);
    return found ? std::nullopt : std::optional(found.error().cause);
  };
  CHECK(cause({}, {}) == Cause::empty_input);
  CHECK(cause(from_hex("0973 5F6E 6F70 2030"), {}) == Cause::handler_not_assembled);  // A tab, then "s_nop 0".
  const ByteVector bare = from_hex("0000 80BF 6C4A 80BE");
  CHECK(!cause(bare, 4));
  CHECK(cause(Bytes(bare).first(7), {}) == Cause::handler_not_assembled);
  CHECK(cause(bare, 2) == Cause::bad_handler_entry);
  CHECK(cause(bare, 8) == Cause::bad_handler_entry);

  const Assembled function("s_nop 0\n .type entry, @function\n entry: s_nop 0");
  CHECK(function.code.entry == 4);
  ByteVector object = function.file();
  CHECK(cause(object, 0x1000) == Cause::bad_handler_entry);
  object[48] = std::byte{0x4C};  // The low byte of e_flags: gfx942.
  CHECK(cause(object, {}) == Cause::handler_of_other_gpu);
}
