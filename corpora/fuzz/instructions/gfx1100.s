s_waitcnt_vscnt null, 0x2
s_waitcnt_vmcnt s1, 0x2
s_delay_alu 0
v_dual_fmaak_f32 v0, v1, v2, 0x1234 :: v_dual_mov_b32 v3, v4
v_wmma_i32_16x16x16_iu4 v[0:7], v[16:17], v[32:33], v[48:55]
ds_add_u32 v0, v1 gds
s_call_b64 s[0:1], 2
s_ttracedata
s_code_end
