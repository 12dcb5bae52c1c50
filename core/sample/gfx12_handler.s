// A PC-sampling trap handler for gfx1200 and gfx1201. It passes `wavescan trap-check`; it has NOT run on a GPU.
// docs/pc-sampling.md has its contract.
//
//   llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1200 -filetype=obj gfx12_handler.s -o handler.o
//
// gfx12 has no scalar stores, so it borrows lane 0 of three VGPRs: v[0:1] for data and v2 for the offset from the base
// in ttmp[14:15]. ttmp11, which holds the debugger's flag, is left alone.
//
//   ttmp[2:3]               the shader's EXEC
//   ttmp6, ttmp10, ttmp13   lane 0 of its v0, v1 and v2
//   ttmp4, ttmp5            temporaries

.set STATE_PRIV, 4
.set SNAPSHOT_DATA, 10
.set SNAPSHOT_PC_LOW, 11
.set SNAPSHOT_PC_HIGH, 12
.set SNAPSHOT_DATA1, 15
.set SNAPSHOT_DATA2, 16
.set EXCP_FLAG_PRIV, 17
.set HW_ID1, 23
.set HW_ID2, 24

.set HOST_TRAP_BIT, 7    // Of EXCP_FLAG_PRIV.
.set STOCHASTIC_BIT, 10
.set HALT_BIT, 14        // Of STATE_PRIV.
.set YZ_VALID_BIT, 30    // Of ttmp8.

// The control block. The last three are buffer 0's, and buffer 1's come 16 bytes later.
.set CAPACITY, 0x08
.set WRITTEN, 0x10
.set WATERMARK, 0x14
.set SIGNAL, 0x18
.set RECORDS, 0x40

// A signal object.
.set SIGNAL_VALUE, 8
.set SIGNAL_MAILBOX, 16
.set SIGNAL_EVENT, 24

// Stores v[0:1] in the record.
.macro store_pair field
  global_store_b64 v2, v[0:1], ttmp[14:15] offset:RECORDS+\field scope:SCOPE_SYS
.endm

.macro read_register vgpr, register
  s_getreg_b32 ttmp4, hwreg(\register)
  v_mov_b32 \vgpr, ttmp4
.endm

// Adds a field of ttmp4 to the hardware id in v0.
.macro pack_id low, width, place
  s_bfe_u32 ttmp5, ttmp4, \low | (\width << 16)
  v_lshl_or_b32 v0, ttmp5, \place, v0
.endm

.text
.globl trap_entry
.p2align 8
.type trap_entry, @function
trap_entry:
  s_getreg_b32 ttmp4, hwreg(EXCP_FLAG_PRIV)
  s_and_b32 ttmp5, ttmp4, (1 << HOST_TRAP_BIT) | (1 << STOCHASTIC_BIT)
  s_cbranch_scc0 .Lother_trap

  // The argument points to the addresses of two control blocks, the host trap's first. gfx12.0 has one XCC, so the
  // stride that may follow them does not matter.
  s_bitcmp1_b32 ttmp4, HOST_TRAP_BIT
  s_cselect_b32 ttmp4, 0, 8
  s_load_b64 ttmp[14:15], ttmp[14:15], ttmp4

  s_mov_b64 ttmp[2:3], exec
  s_mov_b64 exec, 1
  v_readlane_b32 ttmp6, v0, 0
  v_readlane_b32 ttmp10, v1, 0
  v_readlane_b32 ttmp13, v2, 0
  s_wait_kmcnt 0
  s_cmp_eq_u64 ttmp[14:15], 0
  s_cbranch_scc1 .Llost

.Lreserve:
  v_mov_b32 v0, 1
  v_mov_b32 v1, 0
  v_mov_b32 v2, 0
  global_atomic_add_u64 v[0:1], v2, v[0:1], ttmp[14:15] th:TH_ATOMIC_RETURN scope:SCOPE_SYS
  s_load_b32 ttmp5, ttmp[14:15], CAPACITY
  s_wait_loadcnt 0
  s_wait_kmcnt 0
  // The top bit is the buffer, and all the other 63 are the slot.
  v_readlane_b32 ttmp4, v1, 0
  s_lshl_b32 ttmp4, ttmp4, 1
  s_cbranch_scc1 .Llost
  v_readlane_b32 ttmp4, v0, 0
  s_cmp_ge_u32 ttmp4, ttmp5
  s_cbranch_scc1 .Llost
  v_lshrrev_b32 v1, 31, v1
  v_mul_lo_u32 v1, v1, ttmp5
  v_add_lshl_u32 v2, v0, v1, 6

.Lfill:
  // The two kinds of sample differ only in where the PC comes from, and in the snapshot.
  v_mov_b32 v0, ttmp0
  v_mov_b32 v1, ttmp1
  s_getreg_b32 ttmp4, hwreg(EXCP_FLAG_PRIV)
  s_bitcmp1_b32 ttmp4, HOST_TRAP_BIT
  s_cbranch_scc1 .Lstore_pc
  read_register v0, SNAPSHOT_DATA1
  read_register v1, SNAPSHOT_DATA2
  store_pair 0x28
  read_register v0, SNAPSHOT_PC_LOW
  s_getreg_b32 ttmp5, hwreg(SNAPSHOT_PC_HIGH)
  read_register v1, SNAPSHOT_DATA  // Last, since its valid bit vouches for the others.
  global_store_b32 v2, v1, ttmp[14:15] offset:RECORDS+0x24 scope:SCOPE_SYS
  v_mov_b32 v1, ttmp5
.Lstore_pc:
  v_and_b32 v1, 0xFFFF, v1
  store_pair 0x00

  v_mov_b32 v0, ttmp2
  v_mov_b32 v1, ttmp3
  store_pair 0x08

  // The workgroup. ttmp7 is not set up for a grid of one dimension.
  s_bitcmp1_b32 ttmp8, YZ_VALID_BIT
  s_cselect_b32 ttmp4, ttmp7, 0
  v_mov_b32 v0, ttmp9
  v_bfe_u32 v1, ttmp4, 0, 16
  store_pair 0x10
  v_bfe_u32 v0, ttmp4, 16, 16
  v_bfe_u32 v1, ttmp8, 25, 5
  store_pair 0x18

  s_getreg_b32 ttmp4, hwreg(HW_ID1)
  v_and_b32_e64 v0, ttmp4, 0xD3C1F  // The slot, WGP, array and engine keep their places.
  pack_id 8, 2, 14                  // SIMD
  s_getreg_b32 ttmp4, hwreg(HW_ID2)
  pack_id 0, 4, 5                   // Queue
  pack_id 4, 2, 20                  // Pipe
  pack_id 8, 1, 17                  // Micro-engine
  pack_id 16, 5, 23                 // Workgroup slot
  pack_id 24, 4, 28                 // VM
  global_store_b32 v2, v0, ttmp[14:15] offset:RECORDS+0x20 scope:SCOPE_SYS

  s_sendmsg_rtn_b64 ttmp[4:5], sendmsg(MSG_RTN_GET_REALTIME)
  s_wait_kmcnt 0
  v_mov_b32 v0, ttmp4
  v_mov_b32 v1, ttmp5
  store_pair 0x30

  s_sendmsg_rtn_b32 ttmp4, sendmsg(MSG_RTN_GET_DOORBELL)
  s_load_b32 ttmp5, ttmp[14:15], CAPACITY
  v_bfe_u32 v0, ttmp8, 0, 25
  s_wait_kmcnt 0
  v_bfe_u32 v1, ttmp4, 0, 10
  store_pair 0x38

.Lcommit:
  // The record's offset tells its buffer. From here on the base is moved to that buffer's fields.
  v_readlane_b32 ttmp4, v2, 0
  s_lshr_b32 ttmp4, ttmp4, 6
  s_cmp_ge_u32 ttmp4, ttmp5
  s_cselect_b32 ttmp4, 16, 0
  s_add_co_u32 ttmp14, ttmp14, ttmp4
  s_add_co_ci_u32 ttmp15, ttmp15, 0
  s_load_b32 ttmp5, ttmp[14:15], WATERMARK
  v_mov_b32 v0, 1
  v_mov_b32 v2, 0
  s_wait_storecnt 0  // The host may copy the record as soon as it is counted.
  global_atomic_add_u32 v0, v2, v0, ttmp[14:15] offset:WRITTEN th:TH_ATOMIC_RETURN scope:SCOPE_SYS
  s_wait_loadcnt 0
  s_wait_kmcnt 0
  // Each count goes to one wave only, so a test for equality signals once a fill.
  v_readlane_b32 ttmp4, v0, 0
  s_add_co_u32 ttmp4, ttmp4, 1
  s_cmp_eq_u32 ttmp4, ttmp5
  s_cbranch_scc0 .Lrestore

.Lsignal:
  s_load_b64 ttmp[14:15], ttmp[14:15], SIGNAL
  v_mov_b32 v0, 0
  v_mov_b32 v1, 0
  s_wait_kmcnt 0
  global_store_b64 v2, v[0:1], ttmp[14:15] offset:SIGNAL_VALUE scope:SCOPE_SYS
  s_load_b32 ttmp4, ttmp[14:15], SIGNAL_EVENT
  s_wait_storecnt 0  // Whoever the interrupt wakes must find the signal fired.
  s_wait_kmcnt 0
  s_load_b64 ttmp[14:15], ttmp[14:15], SIGNAL_MAILBOX
  s_wait_kmcnt 0
  s_cmp_eq_u32 ttmp4, 0
  s_cbranch_scc1 .Lrestore
  s_cmp_eq_u64 ttmp[14:15], 0
  s_cbranch_scc1 .Lrestore
  v_mov_b32 v0, ttmp4
  global_store_b32 v2, v0, ttmp[14:15] scope:SCOPE_SYS
  s_wait_storecnt 0  // And the mailbox filled.
  s_mov_b32 ttmp5, m0
  s_mov_b32 m0, ttmp4
  s_sendmsg sendmsg(MSG_INTERRUPT)
  s_wait_kmcnt 0
  s_mov_b32 m0, ttmp5
  s_branch .Lrestore

.Llost:
  // The snapshot is read even so, to free it for the next sample.
  s_getreg_b32 ttmp4, hwreg(EXCP_FLAG_PRIV)
  s_bitcmp1_b32 ttmp4, HOST_TRAP_BIT
  s_cbranch_scc1 .Lrestore
  s_getreg_b32 ttmp4, hwreg(SNAPSHOT_PC_HIGH)

.Lrestore:
  v_writelane_b32 v0, ttmp6, 0
  v_writelane_b32 v1, ttmp10, 0
  v_writelane_b32 v2, ttmp13, 0
  s_mov_b64 exec, ttmp[2:3]
  s_setreg_imm32_b32 hwreg(EXCP_FLAG_PRIV, HOST_TRAP_BIT, 1), 0
  s_setreg_imm32_b32 hwreg(EXCP_FLAG_PRIV, STOCHASTIC_BIT, 1), 0

.Lreturn:
  // All of STATE_PRIV, and with it SCC, but for bit 2: a barrier may have completed meanwhile.
  s_lshr_b32 ttmp4, ttmp12, 3
  s_setreg_b32 hwreg(STATE_PRIV, 0, 2), ttmp12
  s_setreg_b32 hwreg(STATE_PRIV, 3, 29), ttmp4
  s_rfe_b64 ttmp[0:1]

.Lother_trap:
  // An exception or an s_trap, which would only come again if the wave went on. A runtime puts its own reporting here;
  // nothing has been changed but ttmp4, ttmp5 and SCC.
  s_bitset1_b32 ttmp12, HALT_BIT
  s_branch .Lreturn
.size trap_entry, . - trap_entry

// Instructions are fetched ahead, so valid ones must follow.
.p2alignl 7, 0xBF9F0000
.fill 96, 4, 0xBF9F0000
