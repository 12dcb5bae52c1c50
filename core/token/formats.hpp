// The token formats of all five generations, stated once. The reader, the writer, the dump and the SIMD tables are all
// derived from these rows. Each reads: kind, prefix, length in bits, time delta, fields.
#pragma once

#include "core/token/format.hpp"

namespace wavescan::formats {

using enum Field;

// clang-format off

// gfx9 (MI200, MI300, MI350). The low nibble is the kind, and all sixteen are assigned. A delta counts 4 cycles.

inline constexpr FieldList gfx9_place{{sa, bit(5)}, {cu, bits(9, 6)}, {wave, bits(13, 10)}, {simd, bits(15, 14)}};
inline constexpr FieldList gfx9_compute_write{
    {pipe, bits(6, 5)}, {me, bits(8, 7)}, {address, bits(15, 9)}, {data, bits(47, 16)}};
inline constexpr FieldList gfx9_event{{sa, bit(5)}, {stage, bits(8, 6)}, {id, bits(15, 10)}};

inline constexpr std::array gfx9{
    TokenFormat{Kind::misc,        prefix("0000"), 16, bits(11, 4), {{sa, bit(12)}, {type, bits(15, 13)}}},
    // Bit 4 is 0 in hardware's timestamps. It counts as a delta only in one that answers no TIME_RESET.
    TokenFormat{Kind::timestamp,   prefix("0001"), 64, bit(4), {{value, bits(63, 16)}}},
    TokenFormat{Kind::reg,         prefix("0010"), 64, bit(4),
                {{pipe, bits(6, 5)}, {me, bits(8, 7)}, {dropped_previous, bit(9)}, {type, bits(12, 10)},
                 {privileged, bit(14)}, {write, bit(15)}, {address, bits(31, 16)}, {data, bits(63, 32)}}},
    TokenFormat{Kind::wave_start,  prefix("0011"), 32, bit(4),
                gfx9_place.with({{pipe, bits(17, 16)}, {me, bits(19, 18)}, {grouped, bit(21)}, {count, bits(28, 22)},
                                 {workgroup, bits(31, 29)}})},
    TokenFormat{Kind::wave_alloc,  prefix("0100"), 16, bit(4), gfx9_place},
    TokenFormat{Kind::reg_cs_priv, prefix("0101"), 48, bit(4), gfx9_compute_write},
    TokenFormat{Kind::wave_end,    prefix("0110"), 16, bit(4), gfx9_place},
    TokenFormat{Kind::event,       prefix("0111"), 16, bit(4), gfx9_event},
    TokenFormat{Kind::event_cs,    prefix("1000"), 16, bit(4), gfx9_event},
    TokenFormat{Kind::event_gfx1,  prefix("1001"), 16, bit(4), gfx9_event},
    TokenFormat{Kind::inst,        prefix("1010"), 16, bit(4), {{wave, bits(8, 5)}, {simd, bits(10, 9)}, {op, bits(15, 11)}}},
    // AMD calls this one INST_PC. As on later generations, `pc` is the address divided by 4.
    TokenFormat{Kind::new_pc,      prefix("1011"), 64, bit(4),
                {{wave, bits(8, 5)}, {simd, bits(10, 9)}, {error, bit(15)}, {pc, bits(63, 16)}}},
    TokenFormat{Kind::shader_data, prefix("1100"), 48, bit(4), gfx9_place.with({{data, bits(47, 16)}})},
    TokenFormat{Kind::issue,       prefix("1101"), 32, bit(4), {{simd, bits(6, 5)}, {slots, bits(27, 8)}}},
    TokenFormat{Kind::perf,        prefix("1110"), 64, bit(4),
                {{sa, bit(5)}, {cu, bits(9, 6)}, {bank, bits(11, 10)}, {counter0, bits(24, 12)}, {counter1, bits(37, 25)},
                 {counter2, bits(50, 38)}, {counter3, bits(63, 51)}}},
    TokenFormat{Kind::reg_cs,      prefix("1111"), 48, bit(4), gfx9_compute_write},
};

// gfx10 and later. Each generation is a sum of the groups that it shares with others. A delta counts 1 cycle.

template <std::size_t... Sizes>
constexpr std::array<TokenFormat, (Sizes + ...)> join(const std::array<TokenFormat, Sizes>&... groups) {
  std::array<TokenFormat, (Sizes + ...)> all{};
  std::size_t size = 0;
  for (const auto group : {gsl::span<const TokenFormat>(groups)...}) {
    for (const TokenFormat& format : group) all[size++] = format;
  }
  return all;
}

inline constexpr std::array all_rdna{
    TokenFormat{Kind::immediate,  prefix("00100"),    24, bits(7, 5), {{mask, bits(23, 8)}}},
    TokenFormat{Kind::wave_ready, prefix("10100"),    24, bits(7, 5), {{mask, bits(23, 8)}}},
    TokenFormat{Kind::event,      prefix("01100001"), 24, bits(10, 8),
                {{bottom_of_pipe, bit(11)}, {type, bits(13, 12)}, {pipe, bits(15, 14)}, {me, bits(17, 16)}, {id, bits(23, 18)}}},
    TokenFormat{Kind::event_sync, prefix("11100001"), 32, bits(10, 8)},
    TokenFormat{Kind::reg,        prefix("1001"),     64, bits(6, 4),
                {{pipe, bits(8, 7)}, {me, bits(10, 9)}, {dropped_previous, bit(11)}, {context, bits(14, 12)},
                 {compute, bit(15)}, {address, bits(31, 16)}, {data, bits(63, 32)}}},
    TokenFormat{Kind::reg_init,   prefix("1110001"),  64, bits(9, 7),
                {{vmid, bits(13, 10)}, {pipe, bits(15, 14)}, {me, bits(17, 16)}, {type, bits(19, 18)}, {data, bits(51, 20)},
                 {sync_id, bits(61, 52)}}},
};

inline constexpr std::array gfx10_to_gfx12{
    TokenFormat{Kind::nop,       prefix("0000"), 4},
    TokenFormat{Kind::time,      prefix("1000"), 8,  bits(7, 4), {}, /*delta_bias=*/4},
    TokenFormat{Kind::valu_inst, prefix("011"),  12, bits(5, 3), {{upper_half, bit(6)}, {wave, bits(11, 7)}}},
    TokenFormat{Kind::imm_one,   prefix("1101"), 12, bits(6, 4), {{wave, bits(11, 7)}}},
    TokenFormat{Kind::alu_exec,  prefix("1110"), 8,  bits(5, 4), {{unit, bits(7, 6)}}},
    TokenFormat{Kind::vmem_exec, prefix("1111"), 8,  bits(5, 4), {{unit, bits(7, 6)}}},
};

inline constexpr FieldList header_fields{
    {version, bits(12, 7)}, {simd, bits(14, 13)}, {sa, bit(19)}, {sa_count, bit(20)}, {wave_start_mode, bits(26, 25)},
    {wave20, bit(32)}};
inline constexpr FieldList header_fields_to_gfx12 =
    header_fields.with({{cu, bits(17, 15)}, {wgp_count, bits(23, 21)}, {dp_derate, bits(35, 33)}});
inline constexpr FieldList misc_flags{
    {gc_rinse, bit(17)}, {save_context, bit(19)}, {stall_begin, bit(20)}, {stall_end, bit(21)}, {didt_begin, bit(22)},
    {didt_end, bit(23)}};

inline constexpr FieldList gfx10_start{
    {sa, bit(7)}, {simd, bits(9, 8)}, {cu, bits(12, 10)}, {wave, bits(17, 13)}, {queue, bits(20, 18)},
    {pipe, bits(22, 21)}, {me, bit(23)}, {dispatcher, bit(24)}, {count, bits(31, 25)}};
inline constexpr FieldList gfx10_place{{sa, bit(8)}, {simd, bits(10, 9)}, {cu, bits(13, 11)}, {wave, bits(19, 15)}};

inline constexpr std::array gfx10_and_gfx11{
    TokenFormat{Kind::inst,              prefix("010"),     20, bits(6, 4),
                {{upper_half, bit(7)}, {wave, bits(12, 8)}, {op, bits(19, 13)}}},
    TokenFormat{Kind::new_pc,            prefix("0100001"), 64, bits(10, 8),
                {{wave, bits(15, 11)}, {pc, bits(61, 16)}, {error, bit(62)}}},
    TokenFormat{Kind::wave_start,        prefix("01100"),   32, bits(6, 5), gfx10_start},
    TokenFormat{Kind::wave_start_ext,    prefix("11100"),   48, bits(6, 5), gfx10_start.with({{ext, bits(47, 32)}})},
    TokenFormat{Kind::wave_alloc,        prefix("00101"),   20, bits(7, 5)},
    TokenFormat{Kind::wave_end,          prefix("10101"),   20, bits(7, 5), gfx10_place},
    TokenFormat{Kind::shader_data,       prefix("00110"),   52, bits(7, 5), gfx10_place.with({{exec, bit(14)}, {data, bits(51, 20)}})},
    TokenFormat{Kind::shader_data_short, prefix("10110"),   28, bits(7, 5), gfx10_place.with({{exec, bit(14)}, {data, bits(27, 20)}})},
};

inline constexpr std::array only_gfx10{
    TokenFormat{Kind::header,       prefix("0010001"), 64, {}, header_fields_to_gfx12.with({{dp_rate, bits(31, 28)}})},
    TokenFormat{Kind::timestamp,    prefix("0000001"), 64, {}, {{type, bits(15, 14)}, {value, bits(63, 16)}}},
    TokenFormat{Kind::misc,         prefix("1010001"), 24, bits(15, 7), misc_flags.with({{packet_lost, bit(16)}})},
    TokenFormat{Kind::util_counter, prefix("0110001"), 64, bits(8, 7),
                {{counter0, bits(16, 9)}, {counter1, bits(24, 17)}, {counter2, bits(32, 25)}, {counter3, bits(40, 33)},
                 {counter4, bits(48, 41)}, {counter5, bits(56, 49)}, {id, bits(62, 57)}, {sa, bit(63)}}},
};
inline constexpr auto gfx10 = join(all_rdna, gfx10_to_gfx12, gfx10_and_gfx11, only_gfx10);

inline constexpr TokenFormat gfx11_misc{Kind::misc, prefix("1010001"), 24, bits(15, 7), misc_flags.with({{spm_sample, bit(16)}})};
inline constexpr TokenFormat gfx11_util_counter{Kind::util_counter, prefix("0110001"), 48, bits(8, 7)};

inline constexpr std::array only_gfx11{
    gfx11_misc,
    gfx11_util_counter,
    TokenFormat{Kind::header,    prefix("0010001"), 64, {}, header_fields_to_gfx12.with({{dp_rate, bits(30, 28)}})},
    TokenFormat{Kind::timestamp, prefix("0000001"), 48, {}, {{packet_lost, bit(8)}, {realtime, bit(9)}, {value, bits(47, 12)}}},
};
inline constexpr auto gfx11 = join(all_rdna, gfx10_to_gfx12, gfx10_and_gfx11, only_gfx11);

inline constexpr FieldList gfx12_start{
    {sa, bit(7)}, {simd, bits(9, 8)}, {cu, bits(13, 10)}, {wave, bits(19, 15)}, {pipe, bits(21, 20)}, {me, bit(22)},
    {count, bits(31, 25)}};
inline constexpr FieldList gfx12_place{{sa, bit(10)}, {simd, bits(12, 11)}, {cu, bits(16, 13)}, {wave, bits(21, 17)}};

inline constexpr std::array gfx12_and_gfx1250{
    gfx11_util_counter,
    TokenFormat{Kind::timestamp,         prefix("0000001"), 64, {},
                {{realtime, bit(7)}, {packet_lost, bit(8)}, {tl, bit(9)}, {value, bits(63, 12)}}},
    TokenFormat{Kind::new_pc,            prefix("0100001"), 72, bits(10, 8),
                {{wave, bits(15, 11)}, {pc, bits(70, 16)}, {error, bit(71)}}},
    TokenFormat{Kind::wave_start,        prefix("01100"),   32, bits(6, 5), gfx12_start},
    TokenFormat{Kind::wave_start_ext,    prefix("11100"),   40, bits(6, 5),
                gfx12_start.with({{alloc, bit(32)}, {workgroup, bits(37, 33)}, {last, bit(38)}, {dynamic_vgprs, bit(39)}})},
    TokenFormat{Kind::wave_alloc,        prefix("00101"),   24, bits(7, 5)},
    TokenFormat{Kind::shader_data,       prefix("0000110"), 56, bits(9, 7), gfx12_place.with({{data, bits(53, 22)}, {source, bits(55, 54)}})},
    TokenFormat{Kind::shader_data_short, prefix("1000110"), 32, bits(9, 7), gfx12_place.with({{data, bits(29, 22)}, {source, bits(31, 30)}})},
    TokenFormat{Kind::exec_popcount1,    prefix("1100110"), 24, bits(9, 7), {{wave, bits(14, 10)}, {lanes, bits(21, 15)}, {va, bit(22)}}},
    TokenFormat{Kind::exec_popcount3,    prefix("010110"),  48, bits(8, 6),
                {{wave, bits(13, 9)}, {lanes, bits(20, 14)}, {va, bit(21)}, {wave1, bits(26, 22)}, {lanes1, bits(33, 27)},
                 {va1, bit(34)}, {wave2, bits(39, 35)}, {lanes2, bits(46, 40)}, {va2, bit(47)}}},
};

inline constexpr std::array only_gfx12{
    gfx11_misc,
    TokenFormat{Kind::header,   prefix("0010001"), 64, {},
                header_fields_to_gfx12.with({{dp_rate, bits(30, 28)}, {token_exclude, bits(40, 37)}, {double_buffer, bit(43)},
                                             {exclude_barrier_wait, bit(59)}})},
    TokenFormat{Kind::inst,     prefix("010"),     20, bits(5, 3), {{upper_half, bit(6)}, {wave, bits(11, 7)}, {op, bits(19, 12)}}},
    TokenFormat{Kind::wave_end, prefix("10101"),   20, bits(7, 5), {{sa, bit(8)}, {simd, bits(10, 9)}, {cu, bits(14, 11)}, {wave, bits(19, 15)}}},
};
inline constexpr auto gfx12 = join(all_rdna, gfx10_to_gfx12, gfx12_and_gfx1250, only_gfx12);

// Every gfx1250 token is a whole number of bytes.
inline constexpr std::array only_gfx1250{
    TokenFormat{Kind::nop,         prefix("0000"),     8},
    TokenFormat{Kind::time,        prefix("1110"),     8,  bits(7, 4), {}, /*delta_bias=*/1},
    TokenFormat{Kind::medium_time, prefix("10100110"), 16, bits(15, 8)},
    TokenFormat{Kind::header,      prefix("0010001"),  64, {},
                header_fields.with({{cu, bits(18, 15)}, {dp_rate, bits(30, 28)}, {token_exclude, bits(40, 37)},
                                    {double_buffer, bit(43)}, {exclude_barrier_wait, bit(59)}, {trans2, bit(60)}})},
    TokenFormat{Kind::misc,        prefix("1010001"),  24, bits(9, 7),
                {{spm_sample, bit(10)}, {gc_rinse, bit(11)}, {save_context, bit(12)}, {stall_begin, bit(13)},
                 {stall_end, bit(14)}, {didt_begin, bit(15)}, {didt_end, bit(16)}, {cluster_first, bit(18)},
                 {cluster_last, bit(19)}, {cluster_id, bits(23, 20)}}},
    TokenFormat{Kind::inst,        prefix("0010"),     24, bits(5, 4), {{tp, bit(6)}, {wave, bits(11, 7)}, {op, bits(20, 12)}}},
    // `code` stands for both the delta and the wave: see gfx1250_valu_code.
    TokenFormat{Kind::valu_inst,   prefix("011"),      8,  {}, {{tp, bit(3)}, {code, bits(7, 4)}}},
    TokenFormat{Kind::imm_one,     prefix("1101"),     16, bits(9, 7), {{wave, bits(14, 10)}}},
    TokenFormat{Kind::wave_end,    prefix("1000001"),  24, bits(9, 7), gfx12_place},
    TokenFormat{Kind::lds_config,  prefix("00100110"), 24, bits(9, 8),
                {{cu, bits(13, 10)}, {split, bits(16, 14)}, {cu1, bits(20, 17)}, {split1, bits(23, 21)}}},
};
inline constexpr auto gfx1250 = join(all_rdna, gfx12_and_gfx1250, only_gfx1250);

// clang-format on

}  // namespace wavescan::formats

namespace wavescan {

/// The `type` of a gfx9 MISC token. Hardware pads with `time`, whose delta counts like any other.
enum class Gfx9Misc : std::uint8_t {
  time,
  time_reset,
  packet_lost,
  surface_sync,
  stall_begin,
  stall_end,
  save_context,
  shoot_down
};

/// The `type` of a gfx10 TIMESTAMP. The other two values mean nothing.
enum class Gfx10Timestamp : std::uint8_t { gap = 1, realtime = 2 };

struct ValuCode {
  std::uint8_t position = 0;  ///< Among the five waves that last ran a VALU instruction, the latest first.
  std::uint8_t delta = 0;
};

[[nodiscard]] constexpr ValuCode gfx1250_valu_code(std::uint64_t code) {
  if (code < 12) return {static_cast<std::uint8_t>(code / 4), static_cast<std::uint8_t>(code % 4 + 1)};
  return {static_cast<std::uint8_t>(code / 2 - 3), static_cast<std::uint8_t>(code % 2 + 1)};
}

}  // namespace wavescan
