#pragma once

#include <cstdint>

namespace wavescan {

/// What a PM4 packet of type 3 does. Any other value may occur too.
enum class Opcode : std::uint8_t {
  nop = 0x10,
  set_base = 0x11,
  clear_state = 0x12,
  dispatch_direct = 0x15,
  dispatch_indirect = 0x16,
  atomic_mem = 0x1E,
  set_predication = 0x20,
  reg_rmw = 0x21,
  cond_exec = 0x22,
  pred_exec = 0x23,
  draw_index_2 = 0x27,
  context_control = 0x28,
  draw_index_auto = 0x2D,
  write_data = 0x37,
  wait_reg_mem = 0x3C,
  indirect_buffer = 0x3F,
  copy_data = 0x40,
  pfp_sync_me = 0x42,
  cond_write = 0x45,
  event_write = 0x46,
  event_write_eop = 0x47,
  release_mem = 0x49,
  dma_data = 0x50,
  acquire_mem = 0x58,
  rewind = 0x59,
  prime_utcl2 = 0x5D,
  set_config_reg = 0x68,
  set_context_reg = 0x69,
  set_sh_reg = 0x76,
  set_uconfig_reg = 0x79,
  set_uconfig_reg_index = 0x7A,
  wait_reg_mem64 = 0x93,
  set_sh_reg_index = 0x9B,
};

}  // namespace wavescan
