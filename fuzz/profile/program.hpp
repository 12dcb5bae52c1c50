// A small kernel that a fuzzer's input spells out, as a listing and as gfx9's machine code.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "fuzz/support/input.hpp"
#include "tests/support/trace_builder.hpp"

namespace wavescan::support {

/// What a wave does at an instruction, besides leaving its token.
enum class Step : std::uint8_t { plain, valu, immediate, silent, message, barrier, branch, skip, call, back, end };

struct ProgramLine {
  Step step{};
  std::string text;
  std::vector<std::uint32_t> gfx9_words;  ///< They give the size on every generation.
  std::uint64_t gfx9_type = 0;
  std::uint64_t rdna_type = 0;
  std::size_t target = 0;  ///< A line.
  std::uint64_t address = 0;
};

/// Two bytes choose each instruction and its operand. One instruction comes before those, since a wave that leaves no
/// token looks untraced, and `s_endpgm` comes behind them.
class Program {
 public:
  Program(Generation generation, Bytes bytes) : generation_(generation) {
    const std::size_t count = 1 + bytes.size() / 2;
    lines.push_back(choose(0, 0));
    for (std::size_t line = 1; line < count; ++line) {
      const auto operand = std::to_integer<std::uint32_t>(bytes[2 * line - 1]);
      ProgramLine& made = lines.emplace_back(choose(std::to_integer<unsigned>(bytes[2 * line - 2]), operand % 4));
      // An unconditional branch leads forward, so that every wave can end.
      made.target = made.step == Step::skip ? line + 1 + operand % (count - line) : operand % (count + 1);
    }
    lines.push_back({Step::end, "s_endpgm", {0xBF81'0000}, 15});
    std::uint64_t address = Launch{}.entry;
    for (ProgramLine& line : lines) line.address = std::exchange(address, address + 4 * line.gfx9_words.size());
    for (ProgramLine& line : lines) write(line);
  }

  std::vector<ProgramLine> lines;
  std::string listing;
  ByteVector gfx9_code;

 private:
  [[nodiscard]] ProgramLine choose(unsigned choice, std::uint32_t limit) const {
    using enum Step;
    const bool is_gfx9 = generation_ == Generation::gfx9;
    const bool splits = generation_ >= Generation::gfx12;
    const std::string number = std::to_string(limit);
    switch (choice % 20) {
      case 0: return {plain, "s_add_u32 s0, s0, 1", {0x8000'8100}, 1, 0};
      case 1: return {plain, "s_load_dword s0, s[0:1], 0x0", {0xC002'0000, 0}, 0, 1};
      case 2: return {plain, "global_load_dword v0, v0, s[0:1]", {0xDC50'8000, 0}, 14, 35};
      case 3: return {plain, "global_store_dword v0, v0, s[0:1]", {0xDC70'8000, 0}, 4, 36};
      case 4: return {plain, "flat_load_dword v0, v[0:1]", {0xDC50'0000, 0}, 14, 30};
      case 5: return {plain, "ds_read_b32 v0, v0", {0xD86C'0000, 0}, 6, 41};
      case 6:
        return {
            immediate, splits ? "s_wait_loadcnt " + number : "s_waitcnt vmcnt(" + number + ")", {0xBF8C'0F70 | limit}};
      case 7:
        return {immediate,
                splits ? "s_wait_dscnt " + number : "s_waitcnt lgkmcnt(" + number + ")",
                {0xBF8C'C07F | limit << 8U}};
      case 8: return {immediate, splits ? "s_wait_loadcnt_dscnt 0" : "s_waitcnt vmcnt(0) lgkmcnt(0)", {0xBF8C'0070}};
      case 9: return {barrier, splits ? "s_barrier_wait -1" : "s_barrier", {0xBF8A'0000}};
      case 10: return {message, splits ? "s_barrier_signal -1" : "s_sendmsg 1", {0xBF90'0001}, 15, splits ? 122U : 9U};
      case 11:
      case 12: return {branch, "s_cbranch_scc1", {0xBF85'0000}};
      case 13: return {skip, "s_branch", {0xBF82'0000}};
      case 14: return {call, "s_swappc_b64 s[30:31], s[4:5]", {0xBE9E'1E04}, 7, 5};
      case 15: return {back, "s_setpc_b64 s[30:31]", {0xBE80'1D1E}, 7, 5};
      case 16:
        return {plain,
                is_gfx9 ? "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]"
                        : "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]",
                {0xD3CC'8000, 0x0402'0500},
                5,
                10};
      case 17:
        if (generation_ >= Generation::gfx11) return {silent, "s_delay_alu instid0(VALU_DEP_1)", {0}};
        return {immediate, "s_nop 0", {0xBF80'0000}};
      default: return {generation_ == Generation::gfx1250 ? plain : valu, "v_add_f32 v0, v1, v2", {0x0200'0501}, 5, 10};
    }
  }

  void write(ProgramLine& line) {
    if (line.step == Step::branch || line.step == Step::skip) {
      const auto words =
          wrapping_cast<std::uint16_t>(wrapping_subtract(lines[line.target].address, line.address + 4) / 4);
      line.text += ' ' + std::to_string(words);
      line.gfx9_words[0] |= words;
    }
    std::array<char, 32> columns{};
    std::snprintf(columns.data(), columns.size(), "%lx\t0\t%zu\t", line.address, 4 * line.gfx9_words.size());
    listing += columns.data() + line.text + '\n';
    append(gfx9_code, gsl::as_bytes(gsl::span(line.gfx9_words)));
  }

  Generation generation_;
};

}  // namespace wavescan::support
