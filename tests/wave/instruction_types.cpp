// Every instruction type of every generation.
#include "core/wave/instruction_types.hpp"

#include <doctest/doctest.h>

#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// "first type, effect, category, the cycles of each type; ...", where "1..3" stands for "1 2 3".
std::string types_of(Generation generation) {
  Header header = plain_header(generation);
  header.word |= header.table().bits(Kind::header, Field::dp_rate).put(4);  // 8 cycles.
  InstructionTypes types{};
  fill_instruction_types(types, header, {});
  const auto goes_on = [&](std::size_t i) {
    return i > 0 && types[i].effect == types[i - 1].effect && types[i].category == types[i - 1].category;
  };
  const auto rises = [&](std::size_t i) { return goes_on(i) && types[i].cycles == types[i - 1].cycles + 1; };
  constexpr std::array effects{" ", " other ", "", " barrier ", " call ", " trap ", " return ", " scale ", " replay "};
  std::string text;
  for (std::size_t i = 0; i < short_valu_type; ++i) {
    if (types[i].effect == InstructionType::Effect::unlisted) continue;
    const char* const effect = effects.at(static_cast<std::size_t>(types[i].effect));
    if (!goes_on(i))
      text.append(i == 0 ? "" : "; ").append(std::to_string(i)).append(effect).append(name(types[i].category));
    if (!rises(i) || !rises(i + 1))
      text.append(rises(i) && rises(i - 1) ? ".." : " ").append(std::to_string(types[i].cycles));
  }
  return text;
}

}  // namespace

TEST_CASE("from gfx10 on, each type has its effect, category and cycles") {
  // The digits name the generations that have a row: gfx10, gfx11, gfx12 and gfx1250 are 1 to 4.
  constexpr std::array rows{
      "1234 0 salu 1; 1 smem 1 1; 3 jump 1; 4 next 1; 5 call salu 1; 6 trap none 0; 7 salu 1; ",
      "123  8 context 1; 9 message 1; ",
      "1    10 valu 1 4 8 16 32 128 8 8 1; 19 barrier immediate 1; 30 flat 1..5; 35 vmem 1 1..5; ",
      " 2   10 valu 8 4 1 2 4 8 1 1 1; 19 barrier immediate 1; 28 flat 2..6; 33 vmem 1 2 1..6; ",
      "  3  10 valu 1 4 1 2 4 16; 18 valu 1; 19 barrier immediate 1; 28 flat 2..6; 33 vmem 1 2 1..6; ",
      "   4 8 message 1 1; 10 valu 1 4 1 2 4 16 32 8 1; 19 barrier immediate 1; 26 flat 1 2 2..6; 33 vmem 1 2 1..6; ",
      "1234 41 lds 1 1..5; 47 vmem 1 2 1..6 1..12; 68 vmem 1..4 2..8; ",
      " 2   80 other lds 1..5; 85 other flat 2..6; 90 other vmem 1..13; ",
      "  3  80 other lds 1..5; 85 other flat 2..6; ",
      "   4 79 replay none 0; 80 other lds 1..5; 85 other flat 2..6; ",
      "1234 103 bvh 8 9 11 12; 110 lds 1 1; ",
      "1    112 salu 1 1; 117 return none 0",
      " 2   112 salu 1 1 1; 115 valu 1 2; 117 return none 0; 118 lds 6; 119 other lds 6",
      "  3  114 salu 1; 115 valu 1 2; 117 return none 0; 118 bvh 6; 119 other lds 6 10; 121 bvh 10; 122 message 1; ",
      "  3  135 salu 1 1 1; 138 message 1; 140 valu 8 16 32 64; 146 valu 8 8; ",
      "   4 114 salu 1; 115 valu 1 2; 117 return none 0; 119 other lds 6 10; 122 message 1; 135 salu 1 1 1; ",
      "   4 138 message 1; ",
      "  34 150 smem 1 1; 152 salu 3; 153 valu 1; 155 salu 2 5; ",
      "  3  188 other vmem 1..34; 222 vmem 1..34",
      "   4 157 vmem 1 1 1 2 2 3 5; 169 valu 1; 170 vmem 1 1; 173 lds 1; 174 message 1; 175 valu 16 32 16 8 16 1 4 2; ",
      "   4 183 scale none 0; 184 valu 4; 187 valu 32; 188 other vmem 1..34; 222 vmem 1..290"};
  for (std::size_t i = 1; i <= 4; ++i) {
    std::string expected;
    for (const std::string_view row : rows) expected += row[i - 1] == ' ' ? "" : row.substr(5);
    CHECK(types_of(all_generations[i]) == expected);
  }
}

TEST_CASE("gfx9: each type has its category, its lag on each SIMD, and its replay") {
  // A duration is 16 less the lag. Each replay comes at 4 times its type, and so the duration names it.
  std::string text;
  for (std::uint64_t op = 0; op < 32; ++op) {
    WaveScript trace(Generation::gfx9);
    const auto on_each_simd = [&](Kind kind, FieldValue field) {
      for (std::uint64_t simd = 0; simd < 4; ++simd) trace.put(kind, {{Field::simd, simd}, field});
    };
    on_each_simd(Kind::wave_start, {Field::count, 64});
    on_each_simd(Kind::issue, {Field::slots, 2});
    trace.at(12);
    on_each_simd(Kind::inst, {Field::op, op});
    const Decoded all = trace.decoded();
    if (all.waves.at(0).instructions.empty()) continue;
    text.append(std::to_string(op)).append(" ").append(name(all.waves[0].instructions[0].category()));
    for (const KeptWave& kept : all.waves) (text += ' ') += std::to_string(kept.instructions.at(0).duration);
    trace.at(40).immediate();
    for (std::uint64_t replay = 19; replay <= 24; ++replay) trace.at(4 * replay).issued(), trace.inst(replay);
    const std::int64_t stretched = trace.decoded().waves.at(0).instructions.at(0).duration;
    if (stretched >= 80) (text += " replay ") += std::to_string(stretched / 4 - 1);
    text += "; ";
  }
  CHECK(text ==
        "0 smem 8 12 12 12 replay 19; 1 salu 8 12 12 12; 2 vmem 16 16 16 16 replay 21; 3 vmem 16 16 16 16 replay 22; "
        "4 flat 16 16 16 16 replay 23; 5 valu 12 16 16 12; 6 lds 12 16 16 16; 7 salu 16 16 16 16; "
        "12 jump 12 16 16 16; 13 next 12 16 16 16; 14 flat 16 16 16 16 replay 24; 16 smem 8 12 12 12 replay 20; "
        "17 salu 8 12 12 12; 18 valu 12 16 16 12; 28 valu 12 16 16 12; 29 context 16 16 16 16; ");
}
