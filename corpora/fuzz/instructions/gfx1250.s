s_wait_loadcnt_dscnt 0x102
s_wait_idle
s_barrier_signal_isfirst -1
s_barrier_wait -1
s_barrier_leave
v_mov_b64 v[0:1], 0x123456789a
tensor_load_to_lds s[0:3], s[4:11]
global_load_async_to_lds_b32 v0, v[2:3], off
v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:15], v[24:31], v[40:47], v1, v2 matrix_a_fmt:MATRIX_FMT_FP4 matrix_b_fmt:MATRIX_FMT_FP4
