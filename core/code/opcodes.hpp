// The encodings of each generation: which leading bits start which format, and the opcodes that are unlike the rest of
// theirs. An opcode that is not listed has its format's default, so most new instructions need no new row.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/base/bytes.hpp"
#include "core/base/target.hpp"
#include "core/base/text.hpp"

namespace wavescan::opcodes {

// clang-format off
enum class Format : std::uint8_t {
  unassigned,
  sop1, sop2, sopc, sopk, sopp, smem,
  vop1, vop2, vopc, vop3, vop3p, vopd, vopd3, interpolation,
  ds, direct, export_data,
  buffer, typed_buffer, image, sample,
  memory,  ///< Flat, scratch or global, by a field. The three share their opcodes.
};

enum class Role : std::uint8_t {
  // Scalar.
  salu, immediate, silent, pause, padding, end, jump, branch, call, indirect, swap_pc,
  salu_k32,   ///< A 32-bit constant always follows.
  salu_km,    ///< Traced as SALU, but counted as scalar memory.
  refused,    ///< gfx9's fork and join through registers, whose way on no trace gives.
  message, wakeup, shader_data,
  barrier, barrier_signal, barrier_first, barrier_wait, barrier_leave,
  waitcnt, wait_idle, wait_register, wait_one, wait_two,
  // Vector.
  valu, valu_k32, valu_k64, wide_move, matrix,
  scale_prefix,  ///< It joins the matrix instruction behind it.
  // Memory.
  smem, smem_prefetch, smem_cache, ds, ds_bvh, ds_async, direct, export_data,
  load, store, atomic, sample, bvh, async_load, async_store, tensor,
  uncounted,  ///< An invalidation or a prefetch.
};
// clang-format on

struct Encoding {
  std::string_view leading_bits;
  Format format{};
  std::uint8_t size = 0;  ///< Before literals and other extensions.
  Bits opcode;
};

/// The opcodes of a role, as "2" or "4-9,23-26". Ranges run over unassigned opcodes where that makes them fewer.
struct RoleRow {
  Format format{};
  Role role{};
  std::array<std::string_view, all_generations.size()> opcodes;  ///< By generation.
};

/// How an instruction grows beyond its format's size, and where its flags are. Fields are of the first 64 bits.
struct EncodingRules {
  bool has_sdwa = false;
  bool has_dpp8 = false;
  bool has_literal64 = false;
  bool vop3_has_literal = false;
  bool vop3_has_dpp = false;
  Bits segment;  ///< Of Format::memory: 0 is flat, 1 scratch and 2 global.
  Bits gds;
  Bits image_extra_words;
  Bits image_opcode_top;  ///< An eighth bit, apart from the others.
  /// The bit that makes an atomic return a value.
  Bits memory_returns, buffer_returns, image_returns;
  // For Role::wait_register.
  std::uint8_t first_register_wait = 0;
  std::uint8_t null_register = 0;
  /// The opcodes that a scale prefix can join.
  std::array<std::uint8_t, 2> scalable{};
};

// The first row that matches wins.
// clang-format off
inline constexpr auto common_encodings = [] {
  using enum Format;
  return std::to_array<Encoding>({
      {"0111111",   vop1, 4, bits(16, 9)},
      {"0111110",   vopc, 4, bits(24, 17)},
      {"0",         vop2, 4, bits(30, 25)},
      {"101111111", sopp, 4, bits(22, 16)},
      {"101111110", sopc, 4, bits(22, 16)},
      {"101111101", sop1, 4, bits(15, 8)},
      {"1011",      sopk, 4, bits(27, 23)},
      {"10",        sop2, 4, bits(29, 23)},
  });
}();

inline constexpr auto gfx9_encodings = [] {
  using enum Format;
  return std::to_array<Encoding>({
      {"110000",    smem,          8, bits(25, 18)},
      {"110001",    export_data,   8},
      {"110100111", vop3p,         8, bits(22, 16)},
      {"110100",    vop3,          8, bits(25, 16)},
      {"110101",    interpolation, 4},
      {"110110",    ds,            8, bits(24, 17)},
      {"110111",    memory,        8, bits(24, 18)},
      {"111000",    buffer,        8, bits(24, 18)},
      {"111010",    typed_buffer,  8, bits(18, 15)},
      {"111100",    image,         8, bits(24, 18)},
  });
}();
inline constexpr EncodingRules gfx9_rules{
    .has_sdwa = true, .segment = bits(15, 14), .gds = bit(16),
    .memory_returns = bit(16), .buffer_returns = bit(14), .image_returns = bit(13), .scalable{45, 46}};

inline constexpr auto gfx10_encodings = [] {
  using enum Format;
  return std::to_array<Encoding>({
      {"110010",   interpolation, 4},
      {"11001100", vop3p,         8, bits(22, 16)},
      {"110101",   vop3,          8, bits(25, 16)},
      {"110110",   ds,            8, bits(25, 18)},
      {"110111",   memory,        8, bits(24, 18)},
      {"111000",   buffer,        8, bits(25, 18)},
      {"111010",   typed_buffer,  8, bits(18, 16)},
      {"111100",   image,         8, bits(24, 18)},
      {"111101",   smem,          8, bits(25, 18)},
      {"111110",   export_data,   8},
  });
}();
inline constexpr EncodingRules gfx10_rules{
    .has_sdwa = true, .has_dpp8 = true, .vop3_has_literal = true,
    .segment = bits(15, 14), .gds = bit(17), .image_extra_words = bits(2, 1), .image_opcode_top = bit(0),
    .memory_returns = bit(16), .buffer_returns = bit(14), .image_returns = bit(13),
    .first_register_wait = 23, .null_register = 125};

inline constexpr auto gfx11_encodings = [] {
  using enum Format;
  return std::to_array<Encoding>({
      {"110010",   vopd,          8},
      {"11001100", vop3p,         8, bits(22, 16)},
      {"11001101", interpolation, 8},
      {"11001110", direct,        4},
      {"110101",   vop3,          8, bits(25, 16)},
      {"110110",   ds,            8, bits(25, 18)},
      {"110111",   memory,        8, bits(24, 18)},
      {"111000",   buffer,        8, bits(25, 18)},
      {"111010",   typed_buffer,  8, bits(18, 15)},
      {"111100",   image,         8, bits(25, 18)},
      {"111101",   smem,          8, bits(25, 18)},
      {"111110",   export_data,   8},
  });
}();
inline constexpr EncodingRules gfx11_rules{
    .has_dpp8 = true, .vop3_has_literal = true, .vop3_has_dpp = true,
    .segment = bits(17, 16), .gds = bit(17), .image_extra_words = bit(0),
    .memory_returns = bit(14), .buffer_returns = bit(14), .image_returns = bit(14),
    .first_register_wait = 24, .null_register = 124};

inline constexpr auto gfx12_encodings = [] {
  using enum Format;
  return std::to_array<Encoding>({
      {"110001",   buffer,        12, bits(21, 14)},
      {"110010",   vopd,           8},
      {"11001100", vop3p,          8, bits(23, 16)},
      {"11001101", interpolation,  8},
      {"11001110", direct,         4},
      {"110100",   image,         12, bits(21, 14)},
      {"110101",   vop3,           8, bits(25, 16)},
      {"110110",   ds,             8, bits(25, 18)},
      {"111001",   sample,        12, bits(21, 14)},
      {"111011",   memory,        12, bits(21, 14)},
      {"111101",   smem,           8, bits(18, 13)},
      {"111110",   export_data,    8},
  });
}();
inline constexpr EncodingRules gfx12_rules{
    .has_dpp8 = true, .vop3_has_literal = true, .vop3_has_dpp = true, .segment = bits(25, 24),
    .memory_returns = bit(52), .buffer_returns = bit(52), .image_returns = bit(52)};

inline constexpr auto gfx1250_encodings = [] {
  using enum Format;
  return std::to_array<Encoding>({
      {"110001",   buffer, 12, bits(21, 14)},
      {"110010",   vopd,    8},
      {"11001100", vop3p,   8, bits(23, 16)},
      {"11001111", vopd3,  12},
      {"110100",   image,  12, bits(21, 14)},
      {"110101",   vop3,    8, bits(25, 16)},
      {"110110",   ds,      8, bits(25, 18)},
      {"111011",   memory, 12, bits(21, 14)},
      {"111101",   smem,    8, bits(18, 13)},
  });
}();
inline constexpr EncodingRules gfx1250_rules{
    .has_dpp8 = true, .has_literal64 = true, .vop3_has_literal = true, .vop3_has_dpp = true, .segment = bits(25, 24),
    .memory_returns = bit(52), .buffer_returns = bit(52), .scalable{51, 136}};

inline constexpr auto role_rows = [] {
  using F = Format;
  using enum Role;
  constexpr std::string_view atomics = "51-77,80-82,85-86,89-92";
  return std::to_array<RoleRow>({
      //                         gfx9          gfx10         gfx11       gfx12          gfx1250
      {F::sopp, jump,           {"2",          "2",          "32",       "32",          "32"}},
      {F::sopp, branch,         {"4-9,23-26",  "4-9,23-26",  "33-42",    "33-42",       "33-42"}},
      {F::sopp, end,            {"1,27,30",    "1,27,30",    "48-50",    "48-50",       "48-50"}},
      {F::sopp, padding,        {"",           "31",         "31",       "31",          "31"}},
      {F::sopp, pause,          {"0",          "0,33,35",    "0,5,8",    "0,5",         "0,5"}},
      {F::sopp, silent,         {"",           "",           "7",        "7-8",         "6-8"}},
      {F::sopp, salu,           {"28-29",      "36-37",      "17-18",    "17-18",       "17-18,62"}},
      {F::sopp, message,        {"16-17",      "16-17",      "54-55",    "54-55",       "54-55"}},
      {F::sopp, wakeup,         {"3",          "3",          "52",       "52",          "52"}},
      {F::sopp, shader_data,    {"22",         "22,40",      "58-59",    "58-59",       "58-59"}},
      {F::sopp, barrier,        {"10",         "10",         "61",       "",            ""}},
      {F::sopp, barrier_wait,   {"",           "",           "",         "20",          "20"}},
      {F::sopp, barrier_leave,  {"",           "",           "",         "21",          "21"}},
      {F::sopp, waitcnt,        {"12",         "12",         "9",        "9",           ""}},
      {F::sopp, wait_idle,      {"",           "34",         "10",       "10",          "10"}},
      {F::sopp, wait_one,       {"",           "",           "",         "64-71",       "64-71,74-75"}},
      {F::sopp, wait_two,       {"",           "",           "",         "72-73",       "72-73"}},
      {F::sopk, branch,         {"16",         "",           "",         "",            ""}},
      {F::sopk, salu_k32,       {"20",         "21",         "19",       "19",          "19"}},
      {F::sopk, call,           {"21",         "22",         "20",       "20",          "20"}},
      {F::sopk, wait_register,  {"",           "23-26",      "24-27",    "",            ""}},
      {F::sopk, immediate,      {"",           "1",          "1",        "1",           "1"}},
      {F::sopc, immediate,      {"16",         "",           "",         "",            ""}},
      {F::sop1, indirect,       {"29,31",      "32,34",      "72,74-75", "72,74-75",    "72,74-75"}},
      {F::sop1, swap_pc,        {"30",         "33",         "73",       "73",          "73"}},
      {F::sop1, refused,        {"46",         "",           "",         "",            ""}},
      {F::sop1, message,        {"",           "",           "76-77",    "76-77",       "76-77"}},
      {F::sop1, barrier_signal, {"",           "",           "",         "78",          "78"}},
      {F::sop1, barrier_first,  {"",           "",           "",         "79",          "79"}},
      {F::sop1, salu_km,        {"",           "",           "",         "80",          "80"}},
      {F::sop1, immediate,      {"",           "",           "",         "81-82,87-88", "81-82,87-88"}},
      {F::sop2, refused,        {"41",         "",           "",         "",            ""}},
      {F::sop2, indirect,       {"43",         "",           "",         "",            ""}},
      {F::sop2, salu_k32,       {"",           "",           "69-70",    "69-70",       "69-70"}},
      {F::smem, smem_prefetch,  {"",           "",           "",         "36-40",       "36-40"}},
      {F::smem, smem_cache,     {"32-35,38-41", "32-33,38-41", "33-35",   "33-35",       "33-35"}},
      {F::smem, salu_km,        {"36",         "31,36,42",   "32",       "",            ""}},
      {F::vop1, wide_move,      {"",           "",           "",         "",            "29"}},
      {F::vop3, wide_move,      {"",           "",           "",         "",            "413"}},
      {F::vop2, valu_k64,       {"",           "",           "",         "",            "35-36"}},
      {F::vop2, valu_k32,       {"23-24,36-37", "32-33,44-45,55-56", "44-45,55-56", "44-45,55-56", "44-45,55-56"}},
      {F::vop3p, scale_prefix,  {"44",         "",           "",         "",            "53,58"}},
      {F::vop3p, matrix,        {"45-47,52-87,90-127", "",   "64-127",   "64-127",      "51,64-143"}},
      {F::ds, ds_bvh,           {"",           "",           "",         "224-226",     ""}},
      {F::ds, ds_async,         {"",           "",           "",         "",            "86"}},

      {F::memory, load,         {"16-23,32-42,125-126", "8-15,22,32-37", "16-23,30-35,40,42,45-49",
                                 "16-23,30-35,40,43,83,87-88", "16-23,30-35,40,43,83,87-88,103-105,112-116"}},
      {F::memory, atomic,       {"64-108",     "48-96",      atomics,    "51-77,80-82,85-86,89-92,115", atomics}},
      {F::memory, uncounted,    {"",           "",           "",         "",            "93"}},
      {F::memory, async_load,   {"",           "",           "",         "",            "95-98,106-109"}},
      {F::memory, async_store,  {"",           "",           "",         "",            "99-102"}},
      {F::memory, tensor,       {"",           "",           "",         "",            "110-111"}},
      {F::buffer, load,         {"0-3,8-11,16-23,32-38", "0-3,8-15,32-38,128-131", "0-3,8-11,16-23,30-35,38,45-50",
                                 "0-3,8-11,16-23,30-35,38,128-131,136-139", "16-23,30-35"}},
      {F::buffer, atomic,       {"64-108",     "48-96",      atomics,    atomics,       atomics}},
      {F::buffer, uncounted,    {"41,62-63",   "113-114",    "43-44",    "",            ""}},
      {F::typed_buffer, load,   {"0-3,8-11",   "0-3",        "0-3,8-11", "",            ""}},
      {F::image, load,          {"0-5,14",     "0-5,14",     "0-5,23",   "0-5,23",      ""}},
      {F::image, store,         {"8-11",       "8-11",       "6-9",      "6-9",         ""}},
      {F::image, atomic,        {"15-31",      "15-31",      "10-22",    "10-22,131-135", ""}},
      {F::image, bvh,           {"",           "230-231",    "25-26",    "25-26,128-129", ""}},
      {F::image, tensor,        {"",           "",           "",         "",            "196-197"}},
  });
}();
// clang-format on

[[nodiscard]] constexpr Role default_role(Format format) {
  using enum Format;
  switch (format) {
    case unassigned: break;
    case sopp: return Role::immediate;
    case sop1:
    case sop2:
    case sopc:
    case sopk: return Role::salu;
    case smem: return Role::smem;
    case vop1:
    case vop2:
    case vopc:
    case vop3:
    case vop3p:
    case vopd:
    case vopd3:
    case interpolation: return Role::valu;
    case ds: return Role::ds;
    case direct: return Role::direct;
    case export_data: return Role::export_data;
    case memory:
    case buffer:
    case typed_buffer: return Role::store;
    case image:
    case sample: return Role::sample;
  }
  return Role::refused;
}

/// Calls `visit(first, last)` for each range of a text such as "4-9,23".
consteval void for_each_range(std::string_view ranges, auto visit) {
  while (!ranges.empty()) {
    const std::string_view range = first_of(ranges, ranges.find(','));
    const std::string_view first = first_of(range, range.find('-'));
    const std::string_view last = first == range ? first : after(range, first.size() + 1);
    visit(static_cast<std::uint16_t>(*parse_unsigned(first, 10)),
          static_cast<std::uint16_t>(*parse_unsigned(last, 10)));
    ranges = after(ranges, range.size() + 1);
  }
}

}  // namespace wavescan::opcodes
