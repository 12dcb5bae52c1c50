// The interpreter against LLVM's encodings and hand-worked results. tests/cli/test_trap_check.py has the faulty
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

// s[2:3] is 0x1'FFFFFFF0, s4 is 0x24, and lane 0 of v1 is 0xF0F0.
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
