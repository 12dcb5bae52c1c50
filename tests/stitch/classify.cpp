// What instruction texts are taken for.
#include "core/stitch/classify.hpp"

#include <doctest/doctest.h>

using namespace wavescan;

TEST_CASE("classes, by default and as release 0.1.6 has them") {
  using enum LineClass;
  struct Row {
    std::string_view text;
    LineClass kind;
    LineClass old_kind = kind;
  };
  for (const Row& row : std::initializer_list<Row>{{"v_add_f32 v0, v1, v2", valu},
                                                   {"v_mfma_scale_f32_16x16x128_f8f6f4", valu},
                                                   {"s_cbranch_execz 4", branch},
                                                   {"s_delay_alu instid0(SALU_CYCLE_1)", silent},
                                                   {"s_wait_alu 0xfffe", silent},
                                                   {"s_waitcnt lgkmcnt(0)", immediate},
                                                   {"s_barrier_signal -1", immediate},
                                                   {"s_setprio 1", immediate},
                                                   {"s_incperflevel 1", immediate},
                                                   {"  s_load_b64 s[0:1]", smem},
                                                   {"s_buffer_load_dword s0", smem},
                                                   {"s_memtime s[0:1]", salu},
                                                   {"s_setpc_b64 s[0:1]", salu},
                                                   {"global_load_b32 v0", vmem},
                                                   {"buffer_wbinvl1", vmem},
                                                   {"image_sample v0", vmem},
                                                   {"flat_load_b32 v0", flat},
                                                   {"ds_read_b32 v0", lds},
                                                   {"lds_param_load v0", lds},
                                                   {"image_bvh_intersect_ray", bvh},
                                                   {"exp mrt0", unknown},
                                                   {"\xFF\x80", unknown},
                                                   {"s_waitcnt_vscnt null, 0x0", immediate},
                                                   {"s_waitcnt_vscnt s1, 0x0", salu},
                                                   {"ds_bvh_stack_push4_pop1_rtn_b32", bvh, lds},
                                                   {"s_wait_xcnt 0", immediate},
                                                   {"s_set_vgpr_msb 1", silent},
                                                   {"buffer_nop", silent},
                                                   {"s_setprio_inc_wg 1", salu},
                                                   {"cluster_load_b32 v0", vmem}}) {
    CAPTURE(row.text);
    CHECK(classify(row.text, Generation::gfx12, {})->kind == row.kind);
    CHECK(classify(row.text, Generation::gfx12, quirks_of_0_1_6)->kind == row.old_kind);
  }
  CHECK(classify("v_mfma_scale_f32_16x16x128_f8f6f4", Generation::gfx9, {})->kind == scaled_mfma);
  CHECK(classify("ds_bvh_stack_rtn_b32", Generation::gfx11, {})->kind == lds);
}

TEST_CASE("a branch ends in its offset, signed or as 16 bits") {
  using enum LineClass;
  const auto words = [](std::string_view text) {
    const std::optional<LineTraits> traits = classify(text, Generation::gfx9, {});
    return traits ? std::optional(traits->branch_words) : std::nullopt;
  };
  CHECK(words("s_branch 7") == 7);
  CHECK(words("s_branch +32767") == 32767);
  CHECK(words("s_branch 32768") == -32768);
  CHECK(words("s_cbranch_scc0 65435") == -101);
  CHECK(words("s_cbranch_scc0 -101") == -101);
  CHECK(words("s_branch -2147483648") == INT32_MIN);
  CHECK(words("s_branch 0x10") == 0);
  for (const std::string_view text :
       {"s_branch .LBB0_1", "s_branch 7 ", "s_branch", "s_branch -", "s_branch 2147483648", ""}) {
    CHECK(!words(text));
  }
}
