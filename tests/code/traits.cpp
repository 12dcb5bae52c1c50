// The traits of single instructions, with values worked out from the manuals.
#include <doctest/doctest.h>

#include "core/code/machine_code.hpp"
#include "tests/code/llvm_oracle.hpp"

using namespace wavescan;
using namespace wavescan::support;
using enum Generation;

namespace {

std::optional<InstructionTraits> from_words(Isa isa, std::initializer_list<std::uint32_t> words) {
  ByteVector code;
  for (const std::uint32_t word : words) append(code, to_bytes(word));
  return read_instruction(code, isa);
}

/// Such as "+vmcnt +lgkmcnt" for what it raises, and "vmcnt=3" for a limit.
std::string counters_of(Generation generation, std::string_view text) {
  const std::string all = describe(read_assembly(text, {generation}));
  const std::size_t start = all.find(' ', all.find("cycles ") + 7);
  return start == std::string::npos ? "" : all.substr(start + 1);
}

}  // namespace

TEST_CASE("the token that a text stands for") {
  using enum TokenClass;
  for (const auto& [text, token] :
       std::initializer_list<std::pair<std::string_view, TokenClass>>{{"v_add_f32 v0, v1, v2", valu},
                                                                      {"s_cbranch_execz 4", branch},
                                                                      {"s_delay_alu instid0(SALU_CYCLE_1)", none},
                                                                      {"s_waitcnt lgkmcnt(0)", immediate},
                                                                      {"s_incperflevel 1", immediate},
                                                                      {" \ts_load_b64 s[0:1]", smem},
                                                                      {"s_memtime s[0:1]", salu},
                                                                      {"s_of_the_future", salu},
                                                                      {"buffer_wbinvl1", vmem},
                                                                      {"flat_load_b32 v0", flat},
                                                                      {"lds_param_load v0", lds},
                                                                      {"image_bvh_intersect_ray", bvh},
                                                                      {"ds_bvh_stack_push4_pop1_rtn_b32", bvh},
                                                                      {"s_waitcnt_vscnt null, 0x0", immediate},
                                                                      {"s_waitcnt_vscnt s1, 0x0", salu},
                                                                      {"exp dual_src_blend1", none},
                                                                      {"\xFF\x80", none}}) {
    CAPTURE(text);
    CHECK(read_assembly(text, {gfx12})->token == token);
  }
  CHECK(read_assembly("v_mfma_scale_f32_16x16x128_f8f6f4", {gfx9})->token == scaled_matrix);
  CHECK(read_assembly("ds_bvh_stack_rtn_b32", {gfx11})->token == lds);
  CHECK(!read_assembly(".long 0xcc350000", {gfx1250}));
}

TEST_CASE("a branch's text ends in its offset, signed or as 16 bits") {
  const auto target = [](std::string_view text) {
    const std::optional<InstructionTraits> traits = read_assembly(text, {gfx9});
    return traits ? std::optional(traits->branch_target(0x20000)) : std::nullopt;
  };
  CHECK(target("s_branch 7") == 0x20020);
  CHECK(target("s_branch +32767") == 0x40000);
  CHECK(target("s_branch 32768") == 4);
  CHECK(target("s_cbranch_scc0 65535") == 0x20000);
  CHECK(target("s_cbranch_scc0 -1") == 0x20000);
  for (const std::string_view text :
       {"s_branch .LBB0_1", "s_branch 0x10", "s_branch", "s_branch -", "s_branch 65536", ""}) {
    CHECK(!target(text));
  }
}

TEST_CASE("a call whose text does not end in its offset goes to an unknown place") {
  InstructionTraits call{.branch_words = -3, .token = TokenClass::salu, .operation = Operation::call, .is_call = true};
  CHECK(read_assembly("s_call_b64 s[0:1], 65533", {gfx9}) == call);
  call.branch_words = 0;
  call.operation = Operation::indirect_jump;
  for (const char* const text : {"s_call_b64 s[0:1], helper", "s_call_b64 s[0:1], 0x10", "s_swappc_b64 s[0:1], s[2:3]"})
    CHECK(read_assembly(text, {gfx9}) == call);
  CHECK(read_assembly("of_the_future v0", {gfx9}) == InstructionTraits{.operation = Operation::unknown});
}

TEST_CASE("the counters of rarer instructions, and of other spellings") {
  struct Row {
    Generation generation;
    std::string_view text;
    std::string_view counters;
  };
  for (const Row& row :
       std::initializer_list<Row>{{gfx9, "image_sample v0", "+vmcnt"},
                                  {gfx9, "s_dcache_inv", "+lgkmcnt"},
                                  {gfx9, "s_wakeup", ""},
                                  {gfx9, "s_waitcnt\tvmcnt(1) & expcnt(2), lgkmcnt(3)", "vmcnt=1 lgkmcnt=3 expcnt=2"},
                                  {gfx9, "s_waitcnt vmcnt(n) loadcnt(1)", ""},
                                  {gfx10, "image_bvh_intersect_ray v0", "+vmcnt"},
                                  {gfx11, "exp mrt0 v0", "+expcnt"},
                                  {gfx11, "lds_param_load v0", "+expcnt"},
                                  {gfx11, "global_store_b32 v0, v1, off glc", "+vscnt"},
                                  {gfx12, "global_atomic_add_u32 v0, v1, off th:TH_ATOMIC_CASCADE_RT", "+loadcnt"},
                                  {gfx12, "s_barrier_signal -1", ""},
                                  {gfx12, "s_barrier_leave", "+kmcnt"},
                                  {gfx12, "s_wait_bvhcnt 0xe", "bvhcnt=6"},
                                  {gfx12, "s_wait_expcnt 0x7", ""},
                                  {gfx12, "s_wait_loadcnt n", ""},
                                  {gfx1250, "global_store_async_from_lds_b32 v0", "+asynccnt"}}) {
    CAPTURE(row.text);
    CHECK(counters_of(row.generation, row.text) == row.counters);
  }
}

TEST_CASE("the counters that an operation raises") {
  CHECK(counters_of(gfx9, "global_store_dword v0") == "+vmcnt");
  CHECK(counters_of(gfx11, "global_store_b32 v0") == "+vscnt");
  CHECK(counters_of(gfx12, "global_store_b32 v0") == "+storecnt");
  CHECK(counters_of(gfx11, "global_atomic_add_u32 v0, v1, off") == "+vscnt");
  CHECK(counters_of(gfx11, "global_atomic_add_u32 v0, v1, off glc") == "+vmcnt");
  CHECK(counters_of(gfx9, "flat_load_dword v0") == "+vmcnt +lgkmcnt");
  CHECK(counters_of(gfx12, "flat_store_b32 v0") == "+storecnt +dscnt");
  CHECK(counters_of(gfx10, "image_sample v0") == "+vmcnt");
  CHECK(counters_of(gfx12, "image_sample v0") == "+samplecnt");
  CHECK(counters_of(gfx12, "image_bvh_intersect_ray v0") == "+bvhcnt");
  CHECK(counters_of(gfx10, "ds_add_u32 v0, v1 gds") == "+lgkmcnt +expcnt");
  CHECK(counters_of(gfx11, "s_load_b32 s0") == "+lgkmcnt");
  CHECK(counters_of(gfx12, "s_sendmsg sendmsg(MSG_INTERRUPT)") == "+kmcnt");
  CHECK(counters_of(gfx12, "s_barrier_signal_isfirst -1") == "+kmcnt");
  CHECK(counters_of(gfx1250, "global_load_async_to_lds_b32 v0") == "+asynccnt");
  CHECK(counters_of(gfx1250, "tensor_load_to_lds s[0:3]") == "+tensorcnt");
  CHECK(counters_of(gfx1250, "flat_prefetch_b8 v[0:1]") == "");
}

TEST_CASE("what a wait waits for") {
  CHECK(counters_of(gfx9, "s_waitcnt vmcnt(19) lgkmcnt(0)") == "vmcnt=19 lgkmcnt=0");
  CHECK(counters_of(gfx9, "s_waitcnt vmcnt(63) expcnt(7) lgkmcnt(15)") == "");
  CHECK(counters_of(gfx10, "s_waitcnt lgkmcnt(15)") == "lgkmcnt=15");
  CHECK(counters_of(gfx9, "s_waitcnt 0x4f73") == "vmcnt=19");
  CHECK(counters_of(gfx11, "s_waitcnt 0xfc07") == "lgkmcnt=0");
  CHECK(counters_of(gfx11, "s_waitcnt_vscnt null, 0x2") == "vscnt=2");
  CHECK(counters_of(gfx11, "s_waitcnt_vscnt s1, 0x2") == "vscnt=255");
  CHECK(counters_of(gfx12, "s_wait_loadcnt_dscnt 0x102") == "loadcnt=1 dscnt=2");
  CHECK(counters_of(gfx12, "s_wait_storecnt_dscnt 0x3f02") == "dscnt=2");
  CHECK(counters_of(gfx12, "s_wait_kmcnt 0x1f") == "");
  CHECK(counters_of(gfx12, "s_wait_dscnt 0x1f") == "dscnt=31");
  CHECK(counters_of(gfx10, "s_wait_idle") == "vmcnt=0 vscnt=0 lgkmcnt=0 expcnt=0");
  CHECK(counters_of(gfx12, "s_waitcnt vmcnt(1)") ==
        "expcnt=0 loadcnt=0 storecnt=0 samplecnt=0 bvhcnt=0 dscnt=0 kmcnt=0");
  CHECK(counters_of(gfx1250, "s_wait_idle").ends_with("kmcnt=0 asynccnt=0 tensorcnt=0"));
}

TEST_CASE("the highest limit of each counter is one below all ones") {
  CHECK(counters_of(gfx9, "s_waitcnt 0xce6e") == "vmcnt=62 lgkmcnt=14 expcnt=6");
  CHECK(counters_of(gfx10, "s_waitcnt 0xfe6e") == "vmcnt=62 lgkmcnt=62 expcnt=6");
  CHECK(counters_of(gfx11, "s_waitcnt 0xfbe6") == "vmcnt=62 lgkmcnt=62 expcnt=6");
  CHECK(counters_of(gfx12, "s_wait_expcnt 0x6") == "expcnt=6");
  CHECK(counters_of(gfx12, "s_wait_kmcnt 0x1e") == "kmcnt=30");
  CHECK(counters_of(gfx12, "s_wait_loadcnt 0x3e") == "loadcnt=62");
}

TEST_CASE("a wait for an unknown counter keeps its other limits") {
  CHECK(counters_of(gfx9, "s_waitcnt futurecnt(1) vmcnt(2)") == "vmcnt=2");
}

TEST_CASE("the workgroup's barrier is told from the others") {
  const auto operation = [](Generation generation, std::uint32_t word) {
    return from_words({generation}, {word})->operation;
  };
  CHECK(operation(gfx9, 0xBF8A'0000) == Operation::barrier);
  CHECK(operation(gfx1250, 0xBE80'4EC1) == Operation::barrier_signal);
  CHECK(operation(gfx1250, 0xBF94'FFFF) == Operation::barrier_wait);
  CHECK(operation(gfx1250, 0xBE80'4EC3) == Operation::other_barrier_signal);
  CHECK(operation(gfx1250, 0xBF94'0001) == Operation::other_barrier_wait);
  CHECK(operation(gfx12, 0xBF94'0000) == Operation::barrier_wait);
  CHECK(operation(gfx12, 0xBF94'FFFE) == Operation::other_barrier_wait);
}

TEST_CASE("matrix cycles follow the chip, and are 0 where the possible chips differ") {
  const auto cycles = [](std::uint8_t elf_machine, std::uint32_t opcode) {
    return from_words({gfx9, find_code_target(elf_machine)}, {0xD380'0000 | opcode << 16U, 0})->matrix_cycles;
  };
  constexpr std::uint8_t gfx90a = 0x3F, gfx942 = 0x4C, gfx950 = 0x4F, generic = 0x5F, unknown = 0;
  constexpr std::uint32_t f16_32x32x8 = 76, f64_16x16x4 = 110, f32_32x32x2 = 68;
  CHECK(cycles(gfx90a, f16_32x32x8) == 64);
  CHECK(cycles(gfx942, f16_32x32x8) == 32);
  CHECK(cycles(generic, f16_32x32x8) == 32);
  CHECK(cycles(unknown, f16_32x32x8) == 0);
  CHECK(cycles(gfx942, f64_16x16x4) == 32);
  CHECK(cycles(gfx950, f64_16x16x4) == 64);
  CHECK(cycles(generic, f64_16x16x4) == 0);
  CHECK(cycles(unknown, f32_32x32x2) == 64);
  CHECK((cycles(0x30, f32_32x32x2) == 64 && cycles(0x2F, f32_32x32x2) == 0));  // gfx908 has the pipe, gfx906 none.
  // The spelling tells gfx90a from its successors.
  CHECK(read_assembly("v_mfma_f32_32x32x8f16 a[0:15]", {gfx9})->matrix_cycles == 64);
  CHECK(read_assembly("v_mfma_f32_32x32x8_f16 a[0:15]", {gfx9})->matrix_cycles == 32);
  CHECK(read_assembly("v_mfma_f64_16x16x4_f64 a[0:7]", {gfx9})->matrix_cycles == 0);
  for (const char* const text : {"v_wmma_of_the_future", "v_wmma_f32_64x64x16_f16", "v_wmma_f32_16x16x_f16"})
    CHECK(read_assembly(text, {gfx12})->matrix_cycles == 0);
}

TEST_CASE("a scale prefix joins the matrix instruction behind it, whatever its unused fields hold") {
  const std::optional<InstructionTraits> pair =
      from_words({gfx1250}, {0xCC35'0000, 0x0002'0501, 0xCC33'6000, 0x04A2'3108});
  CHECK((pair->size == 16 && pair->operation == Operation::matrix && pair->matrix_cycles == 4));
  CHECK(from_words({gfx1250}, {0xCC35'0000, 0x0002'0501, 0xCC33'6000})->size == 8);
  CHECK(from_words({gfx1250}, {0xCC35'0000, 0x0002'0501, 0x7E00'0000, 0})->operation == Operation::other);
  CHECK(from_words({gfx1250}, {0xCC35'0000, 0x0002'0501, 0x7E00'6600, 0})->size == 8);  // VOP1 has an opcode 51 too.
  CHECK(from_words({gfx1250}, {0xCC35'0000, 0x0002'0501, 0xCC60'0000, 0})->size == 8);  // A WMMA that takes no scale.
  CHECK(from_words({gfx9}, {0xD3AC'0000, 0x0002'0501, 0xD3AD'0C00, 0x8452'1904})->token == TokenClass::scaled_matrix);
}

TEST_CASE("a scale prefix that stands alone takes no literal") {
  CHECK(from_words({gfx1250}, {0xCC35'0000, 0x0002'04FF, 0x7E00'0000, 0}).value().size == 8);
}

TEST_CASE("a WMMA of mixed formats takes half as long only if both formats are 4, which is FP4") {
  for (std::uint32_t both = 0; both < 64; ++both) {
    const std::uint32_t a = both / 8;
    const std::uint32_t b = both % 8;
    const auto traits = from_words({gfx1250}, {0xCC33'0000 | a << 11U | b / 4 << 14U, b % 4 << 27U});
    CHECK(traits.value().matrix_cycles == (a == 4 && b == 4 ? 4 : 8));
  }
}

TEST_CASE("a high vector register is not taken for a literal or an extension") {
  // The codes of v255 and v250 are those of a literal and of DPP, plus 256.
  for (const std::uint32_t code : {511U, 506U}) {
    CAPTURE(code);
    CHECK(from_words({gfx11}, {0x7E00'0200 | code, 0}).value().size == 4);                            // VOP1
    CHECK(from_words({gfx11}, {0xD613'0000, code | code << 9U | code << 18U, 0}).value().size == 8);  // VOP3
    CHECK(from_words({gfx11}, {0xCA10'0000 | code, code, 0}).value().size == 8);                      // VOPD
  }
}

TEST_CASE("the highest bit of an opcode or a segment, and each flag, tells two instructions apart") {
  struct Row {
    Generation generation;
    std::uint32_t word;
    unsigned flipped;  ///< Of the first 64 bits.
  };
  // clang-format off
  const std::initializer_list<Row> rows{
      // Opcodes that are unlike the rest of their format. VOP1, VOP2, VOP3 and VOP3P:
      {gfx1250, 0x7E00'3A00, 16}, {gfx9, 0x2E00'0000, 30}, {gfx1250, 0xD59D'0000, 25},
      {gfx9, 0xD3C4'0000, 22}, {gfx11, 0xCC40'0000, 22}, {gfx12, 0xCC40'0000, 23}, {gfx1250, 0xCC40'0000, 23},
      // SOPP, SOPC, SOP1, SOPK and SOP2:
      {gfx9, 0xBF81'0000, 22}, {gfx9, 0xBF10'0000, 22}, {gfx9, 0xBE80'1D00, 15}, {gfx9, 0xBA80'0000, 27},
      {gfx11, 0xA280'0000, 29},
      // Scalar memory:
      {gfx9, 0xC090'0000, 25}, {gfx10, 0xF490'0000, 25}, {gfx11, 0xF480'0000, 25}, {gfx12, 0xF404'8000, 18},
      {gfx1250, 0xF404'8000, 18},
      // LDS:
      {gfx12, 0xDB80'0000, 25}, {gfx1250, 0xD958'0000, 25},
      // Flat loads:
      {gfx9, 0xDC40'0000, 24}, {gfx10, 0xDC20'0000, 24}, {gfx11, 0xDC40'0000, 24}, {gfx12, 0xEC04'0000, 21},
      {gfx1250, 0xEC04'0000, 21},
      // Buffer loads, the last a typed one:
      {gfx9, 0xE000'0000, 24}, {gfx10, 0xE020'0000, 25}, {gfx11, 0xE000'0000, 25}, {gfx12, 0xC404'0000, 21},
      {gfx1250, 0xC404'0000, 21}, {gfx10, 0xE800'0000, 18},
      // Image and tensor loads:
      {gfx9, 0xF000'0000, 24}, {gfx10, 0xF000'0000, 24}, {gfx11, 0xF000'0000, 25}, {gfx12, 0xD000'0000, 21},
      {gfx1250, 0xD031'0000, 21},

      // A flat load becomes a global one.
      {gfx9, 0xDC40'0000, 15}, {gfx10, 0xDC20'0000, 15}, {gfx11, 0xDC40'0000, 17}, {gfx12, 0xEC04'0000, 25},
      {gfx1250, 0xEC04'0000, 25},
      // LDS becomes GDS.
      {gfx9, 0xD800'0000, 16}, {gfx10, 0xD800'0000, 17}, {gfx11, 0xD800'0000, 17},
      // A flat, a buffer and an image atomic return a value.
      {gfx9, 0xDD08'0000, 16}, {gfx9, 0xE108'0000, 14}, {gfx9, 0xF044'0000, 13},
      {gfx10, 0xDCC8'0000, 16}, {gfx10, 0xE0C8'0000, 14}, {gfx10, 0xF044'0000, 13},
      {gfx11, 0xDCD4'0000, 14}, {gfx11, 0xE0D4'0000, 14}, {gfx11, 0xF030'0000, 14},
      {gfx12, 0xEC0D'4000, 52}, {gfx12, 0xC40D'4000, 52}, {gfx12, 0xD003'0000, 52},
      {gfx1250, 0xEC0D'4000, 52}, {gfx1250, 0xC40D'4000, 52},
      // An image load gets two more dwords of addresses, and each half of a VOPD loses its constant.
      {gfx10, 0xF000'0000, 2}, {gfx11, 0xC840'0000, 25}, {gfx11, 0xC802'0000, 21},
  };
  // clang-format on
  for (const Row& row : rows) {
    CAPTURE(row.word);
    CAPTURE(row.flipped);
    const auto traits_with = [&](std::uint64_t change) {
      ByteVector code = copy_of(to_bytes(row.word ^ change));
      code.resize(20);
      return read_instruction(code, {row.generation}).value();
    };
    CHECK(traits_with(0) != traits_with(std::uint64_t{1} << row.flipped));
  }
}

TEST_CASE("bytes that are no instruction, and opcodes that no GPU has yet") {
  CHECK(!read_instruction({}, {gfx9}));
  CHECK(!from_words({gfx9}, {0xFFFF'FFFF, 0, 0}));
  CHECK(!from_words({gfx12}, {0xEF00'0000, 0, 0}));  // A fourth segment.
  CHECK(!from_words({gfx9}, {0x7E00'02FF}));         // Its literal is missing.
  CHECK(!from_words({gfx9}, {0xBE80'2E00}));         // s_cbranch_join
  CHECK(from_words({gfx11}, {0x7E01'FEFF, 0}) == InstructionTraits{.size = 8, .token = TokenClass::valu});
}

TEST_CASE("every target of a code object has a name, and only GPUs are chips") {
  CHECK(find_code_target(0x5A) == find_chip("gfx1251"));
  CHECK(find_code_target(0x54)->name == "gfx11-generic");
  CHECK((find_code_target(0x54)->runs_on(gfx11) && !find_code_target(0x54)->runs_on(gfx12)));
  CHECK(find_code_target(0x2A)->name == "gfx803");
  CHECK(!find_code_target(0x2A)->runs_on(gfx9));
  CHECK((find_chip_by_elf_machine(0x54) == nullptr && find_chip_by_elf_machine(0x2A) == nullptr));
  CHECK((find_code_target(0) == nullptr && find_code_target(0xFF) == nullptr));
}

TEST_CASE("barriers, and mnemonics that LLVM does not print, have their tokens") {
  for (const char* const text : {"s_barrier_signal -1", "s_barrier_wait -1", "s_barrier_leave", "s_wait_event 2"})
    CHECK(read_assembly(text, {gfx12}).value_or(InstructionTraits{}).token == TokenClass::immediate);
  for (const char* const text : {"s_wait_depctr 0", "buffer_nop"})
    CHECK(read_assembly(text, {gfx1250}) == InstructionTraits{});
  CHECK(counters_of(gfx1250, "dds_load_b32 v0") == "+loadcnt");
  CHECK(counters_of(gfx1250, "s_wait_xcnt 0x3e") == "xcnt=62");
  CHECK(counters_of(gfx12, "s_wait_kmcnt 0x21") == "kmcnt=1");
  CHECK(counters_of(gfx12, "s_wait_loadcnt_dscnt 0x4142") == "loadcnt=1 dscnt=2");
  CHECK(counters_of(gfx9, "s_waitcnt 0x31b5") == "vmcnt=5 lgkmcnt=1 expcnt=3");
  CHECK(counters_of(gfx10, "s_waitcnt 0x41b5") == "vmcnt=21 lgkmcnt=1 expcnt=3");
  CHECK(counters_of(gfx11, "s_waitcnt 0x041b") == "vmcnt=1 lgkmcnt=1 expcnt=3");
  CHECK(read_assembly("v_wmma_f32_16x16x16_f16\tv0", {gfx12}).value_or(InstructionTraits{}).matrix_cycles == 16);
  CHECK(read_assembly("v_wmma_f32_16x16x16_f16 v0", {gfx10}).value_or(InstructionTraits{}).matrix_cycles == 0);
}
