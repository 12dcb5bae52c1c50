s_load_dword s3, s[0:1], 0x18
s_waitcnt vmcnt(19) lgkmcnt(0)
v_mov_b32 v0, 0x12345
v_mov_b32_dpp v0, v1 row_shl:1
flat_atomic_add v0, v[0:1], v2 sc0
v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:7], v[12:15], v[20:23], v1, v2 cbsz:4 blgp:4
v_mfma_f64_16x16x4_f64 v[0:7], v[0:1], v[2:3], v[0:7]
s_barrier
s_cbranch_scc0 65530
s_endpgm
