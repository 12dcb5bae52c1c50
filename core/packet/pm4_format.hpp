// The fields of PM4 packets. Dword 0 is the header.
#pragma once

#include <array>

#include "core/packet/field.hpp"
#include "core/packet/pm4_opcode.hpp"

namespace wavescan::pm4 {

constexpr FieldPlace at(unsigned dword, Bits field) {
  return {static_cast<std::uint8_t>(4 * dword), field.low, field.width};
}
constexpr FieldLayout number(std::string_view name, unsigned dword, Bits field = bits(31, 0),
                             gsl::span<const ValueName> names = {}) {
  return {name, at(dword, field), Notation::decimal, names};
}
constexpr FieldLayout word(std::string_view name, unsigned dword, Bits field = bits(31, 0)) {
  return {name, at(dword, field), Notation::hex};
}
/// Two dwords, the low one first.
constexpr FieldLayout wide(std::string_view name, unsigned dword) {
  return {name, {static_cast<std::uint8_t>(4 * dword), 0, 64}, Notation::hex};
}
constexpr FieldLayout register_in(std::string_view name, unsigned dword) {
  return {name, at(dword, bits(17, 0)), Notation::register_address};
}

// The header. A packet has count + 2 dwords, except for a filler, and for a NOP with the highest count.
inline constexpr FieldPlace type = at(0, bits(31, 30));
inline constexpr FieldPlace count = at(0, bits(29, 16));
inline constexpr FieldPlace opcode = at(0, bits(15, 8));
inline constexpr FieldPlace first_register = at(0, bits(15, 0));  ///< Of type 0.
inline constexpr std::array header_fields{
    number("compute_shader", 0, bit(1)).only_if(at(0, bit(1)), {1}),
    number("predicate", 0, bit(0)).only_if(at(0, bit(0)), {1}),
};

inline constexpr auto events = std::to_array<ValueName>({{0x07, "CS_PARTIAL_FLUSH"},
                                                         {0x0F, "VS_PARTIAL_FLUSH"},
                                                         {0x10, "PS_PARTIAL_FLUSH"},
                                                         {0x14, "CACHE_FLUSH_AND_INV_TS"},
                                                         {0x17, "PERFCOUNTER_START"},
                                                         {0x18, "PERFCOUNTER_STOP"},
                                                         {0x1B, "PERFCOUNTER_SAMPLE"},
                                                         {0x28, "BOTTOM_OF_PIPE_TS"},
                                                         {0x2F, "CS_DONE"},
                                                         {0x33, "THREAD_TRACE_START"},
                                                         {0x34, "THREAD_TRACE_STOP"},
                                                         {0x35, "THREAD_TRACE_MARKER"},
                                                         {0x37, "THREAD_TRACE_FINISH"}});
/// THREAD_TRACE_FLUSH on gfx9, and THREAD_TRACE_DRAW later.
inline constexpr std::uint8_t flush_or_draw_event = 0x36;
inline constexpr auto sources = std::to_array<ValueName>({{0, "register"},
                                                          {1, "memory"},
                                                          {2, "memory"},
                                                          {4, "privileged_register"},
                                                          {5, "immediate"},
                                                          {6, "atomic_result"},
                                                          {9, "gpu_clock"},
                                                          {10, "system_clock"}});
inline constexpr auto destinations =
    std::to_array<ValueName>({{0, "register"}, {2, "memory"}, {4, "privileged_register"}, {5, "memory"}});
inline constexpr auto comparisons =
    std::to_array<ValueName>({{0, "always"}, {1, "lt"}, {2, "le"}, {3, "eq"}, {4, "ne"}, {5, "ge"}, {6, "gt"}});
inline constexpr auto spaces = std::to_array<ValueName>({{0, "register"}, {1, "memory"}});
inline constexpr auto wait_operations = std::to_array<ValueName>({{0, "wait"}, {1, "write_then_wait"}});
inline constexpr auto atomic_operations =
    std::to_array<ValueName>({{7, "swap_32"}, {8, "compare_swap_32"}, {39, "swap_64"}});
inline constexpr auto atomic_commands = std::to_array<ValueName>({{0, "once"}, {1, "loop_until_equal"}});
inline constexpr auto released_data =
    std::to_array<ValueName>({{0, "none"}, {1, "u32"}, {2, "u64"}, {3, "gpu_clock"}, {4, "system_clock"}});
inline constexpr auto dma_places = std::to_array<ValueName>({{3, "memory_through_l2"}});

inline constexpr FieldPlace register_offset = at(1, bits(15, 0));  ///< Of SET_*_REG, from its space's first register.

inline constexpr std::array dispatch_direct_fields{number("groups_x", 1), number("groups_y", 2), number("groups_z", 3),
                                                   word("initiator", 4)};

inline constexpr std::array atomic_mem_fields{number("operation", 1, bits(6, 0), atomic_operations),
                                              number("command", 1, bits(11, 8), atomic_commands),
                                              wide("address", 2),
                                              wide("source", 4),
                                              wide("comparand", 6),
                                              number("interval", 8, bits(12, 0))};

inline constexpr FieldLayout predicated_xccs = word("xcc_mask", 1, bits(31, 24));
inline constexpr FieldLayout predicated_dwords = number("dwords", 1, bits(13, 0));
inline constexpr std::array pred_exec_fields{predicated_xccs, predicated_dwords};

inline constexpr FieldLayout destination = number("destination", 1, bits(11, 8), destinations);
inline constexpr FieldLayout confirm = number("confirm", 1, bit(20));

inline constexpr FieldLayout write_register = register_in("register", 2).only_if(destination.place, {0});
inline constexpr FieldLayout write_address = wide("address", 2).only_if(destination.place, {1, 2, 3, 4, 5});
inline constexpr FieldLayout write_in_place = number("no_increment", 1, bit(16));
inline constexpr std::array write_data_fields{destination, write_register, write_address, write_in_place, confirm};

// Waits until (value & mask) compares with the reference.
inline constexpr FieldLayout wait_function = number("function", 1, bits(2, 0), comparisons);
inline constexpr FieldLayout wait_space = number("space", 1, bits(5, 4), spaces);
inline constexpr FieldLayout wait_operation = number("operation", 1, bits(7, 6), wait_operations);
inline constexpr FieldLayout wait_register = register_in("register", 2).only_if(wait_space.place, {0});
/// With write_then_wait in register space, `wait_register` is written and this one is read.
inline constexpr FieldLayout wait_second_register = register_in("then_register", 3).only_if(at(1, bits(7, 4)), {4});
inline constexpr FieldLayout wait_address = wide("address", 2).only_if(wait_space.place, {1, 2, 3});
inline constexpr FieldLayout wait_reference = word("reference", 4);
inline constexpr FieldLayout wait_mask = word("mask", 5);
inline constexpr std::array wait_reg_mem_fields{
    wait_operation,       wait_space,     wait_register,
    wait_second_register, wait_address,   wait_mask,
    wait_function,        wait_reference, number("interval", 6, bits(15, 0))};

inline constexpr FieldLayout indirect_address = wide("address", 1);
inline constexpr FieldLayout indirect_dwords = number("dwords", 3, bits(19, 0));
inline constexpr FieldLayout indirect_chain = number("chain", 3, bit(20));
inline constexpr FieldLayout indirect_valid = number("valid", 3, bit(23));
inline constexpr FieldLayout indirect_cache_policy = number("cache_policy", 3, bits(29, 28));
inline constexpr std::array indirect_buffer_fields{indirect_address,
                                                   indirect_dwords,
                                                   indirect_chain,
                                                   indirect_valid,
                                                   number("vmid", 3, bits(27, 24)),
                                                   indirect_cache_policy,
                                                   number("privileged", 3, bit(31))};

inline constexpr FieldLayout copy_source = number("source", 1, bits(3, 0), sources);
inline constexpr FieldLayout copy_from_register = register_in("from_register", 2).only_if(copy_source.place, {0, 4});
inline constexpr FieldLayout copy_from_address = wide("from_address", 2).only_if(copy_source.place, {1, 2});
inline constexpr FieldLayout copy_value = wide("value", 2).only_if(copy_source.place, {5});
inline constexpr FieldLayout copy_to_register = register_in("to_register", 4).only_if(destination.place, {0, 4});
inline constexpr FieldLayout copy_to_address = wide("to_address", 4).only_if(destination.place, {1, 2, 5});
inline constexpr FieldLayout copy_64_bits = number("wide", 1, bit(16));
inline constexpr std::array copy_data_fields{copy_source,
                                             copy_from_register,
                                             copy_from_address,
                                             copy_value,
                                             destination,
                                             copy_to_register,
                                             copy_to_address,
                                             copy_64_bits,
                                             confirm,
                                             number("source_policy", 1, bits(14, 13)),
                                             number("destination_policy", 1, bits(26, 25))};

inline constexpr FieldLayout event{"event", at(1, bits(5, 0)), Notation::hex, events};
inline constexpr FieldLayout event_index = number("index", 1, bits(11, 8));
inline constexpr std::array event_write_fields{event, event_index, wide("address", 2)};

inline constexpr std::array release_mem_fields{event,
                                               event_index,
                                               word("cache_actions", 1, bits(31, 12)),
                                               number("destination", 2, bits(17, 16)),
                                               number("interrupt", 2, bits(26, 24)),
                                               number("data_kind", 2, bits(31, 29), released_data),
                                               wide("address", 3),
                                               wide("data", 5),
                                               word("interrupt_context", 7)};

inline constexpr std::array dma_data_fields{number("source", 1, bits(30, 29), dma_places), wide("from_address", 2),
                                            number("destination", 1, bits(21, 20), dma_places), wide("to_address", 4),
                                            number("bytes", 6, bits(25, 0))};

/// gfx9's ACQUIRE_MEM has 7 dwords, and its cache actions in the first. Later ones have them in an eighth, GCR_CNTL.
constexpr FieldLayout gfx9_action(std::string_view name, unsigned index) {
  return number(name, 1, bit(index)).only_if(count, {5});
}
inline constexpr std::array acquire_mem_fields{wide("base_256", 4),
                                               wide("size_256", 2),
                                               number("interval", 6),
                                               word("coher_cntl", 1),
                                               gfx9_action("l2_write_back", 18),
                                               gfx9_action("l1", 22),
                                               gfx9_action("l2", 23),
                                               gfx9_action("scalar", 27),
                                               gfx9_action("instruction", 29),
                                               word("gcr_cntl", 7),
                                               number("instruction_invalidate", 7, bits(1, 0)),
                                               number("scalar_invalidate", 7, bit(7)),
                                               number("vector_invalidate", 7, bit(8)),
                                               number("gl1_invalidate", 7, bit(9)),
                                               number("gl2_invalidate", 7, bit(14)),
                                               number("gl2_write_back", 7, bit(15))};

struct Format {
  Opcode opcode{};
  std::string_view name;
  std::uint8_t least_dwords = 1;  ///< With the header. 1 where we know only the name.
  gsl::span<const FieldLayout> fields;
  std::uint32_t register_space = 0;  ///< The first register that a SET_*_REG can write.
};

inline constexpr std::array formats{
    Format{Opcode::nop, "NOP"},
    Format{Opcode::set_base, "SET_BASE"},
    Format{Opcode::clear_state, "CLEAR_STATE"},
    Format{Opcode::dispatch_direct, "DISPATCH_DIRECT", 5, dispatch_direct_fields},
    Format{Opcode::dispatch_indirect, "DISPATCH_INDIRECT"},
    Format{Opcode::atomic_mem, "ATOMIC_MEM", 9, atomic_mem_fields},
    Format{Opcode::set_predication, "SET_PREDICATION"},
    Format{Opcode::reg_rmw, "REG_RMW"},
    Format{Opcode::cond_exec, "COND_EXEC"},
    Format{Opcode::pred_exec, "PRED_EXEC", 2, pred_exec_fields},
    Format{Opcode::draw_index_2, "DRAW_INDEX_2"},
    Format{Opcode::context_control, "CONTEXT_CONTROL"},
    Format{Opcode::draw_index_auto, "DRAW_INDEX_AUTO"},
    Format{Opcode::write_data, "WRITE_DATA", 4, write_data_fields},
    Format{Opcode::wait_reg_mem, "WAIT_REG_MEM", 7, wait_reg_mem_fields},
    Format{Opcode::indirect_buffer, "INDIRECT_BUFFER", 4, indirect_buffer_fields},
    Format{Opcode::copy_data, "COPY_DATA", 6, copy_data_fields},
    Format{Opcode::pfp_sync_me, "PFP_SYNC_ME"},
    Format{Opcode::cond_write, "COND_WRITE"},
    Format{Opcode::event_write, "EVENT_WRITE", 2, event_write_fields},
    Format{Opcode::event_write_eop, "EVENT_WRITE_EOP"},
    Format{Opcode::release_mem, "RELEASE_MEM", 8, release_mem_fields},
    Format{Opcode::dma_data, "DMA_DATA", 7, dma_data_fields},
    Format{Opcode::acquire_mem, "ACQUIRE_MEM", 7, acquire_mem_fields},
    Format{Opcode::rewind, "REWIND"},
    Format{Opcode::prime_utcl2, "PRIME_UTCL2"},
    Format{Opcode::set_config_reg, "SET_CONFIG_REG", 2, {}, 0x2000},
    Format{Opcode::set_context_reg, "SET_CONTEXT_REG", 2, {}, 0xA000},
    Format{Opcode::set_sh_reg, "SET_SH_REG", 2, {}, 0x2C00},
    Format{Opcode::set_uconfig_reg, "SET_UCONFIG_REG", 2, {}, 0xC000},
    Format{Opcode::set_uconfig_reg_index, "SET_UCONFIG_REG_INDEX", 2, {}, 0xC000},
    Format{Opcode::wait_reg_mem64, "WAIT_REG_MEM64"},
    Format{Opcode::set_sh_reg_index, "SET_SH_REG_INDEX", 2, {}, 0x2C00},
};

}  // namespace wavescan::pm4
