// gfx10 and later: tables that frame the short, common tokens without a branch, and often two at a time.
#pragma once

#include <array>
#include <cstdint>

#include "core/token/table.hpp"

namespace wavescan {

struct ShortTokens {
  /// One short token, and before it perhaps a *lead*: a token that only passes time.
  struct alignas(4) Step {
    std::uint8_t bits = 0;  ///< Of both. 0 if no short token starts here.
    std::uint8_t lead_bits = 0;
    std::uint8_t lead_delta = 0;
  };
  static constexpr unsigned longest_step = 28;

  std::array<Step, 4096> steps{};  ///< By the first 12 bits.

  consteval explicit ShortTokens(const TokenTable& table) {
    std::array<Step, 256> alone{};
    for (unsigned byte = 0; byte < alone.size(); ++byte) {
      const TokenShape& shape = table.shape(byte);
      if (is_short(shape, table.generation())) alone[byte].bits = static_cast<std::uint8_t>(4 * shape.nibbles);
    }
    // The length that a first nibble tells on its own, or 0.
    std::array<unsigned, 16> told{};
    for (unsigned nibble = 0; nibble < told.size(); ++nibble) {
      told[nibble] = alone[nibble].bits;
      for (unsigned byte = nibble; byte < alone.size(); byte += 16) {
        if (alone[byte].bits != alone[nibble].bits) told[nibble] = 0;
      }
    }
    for (unsigned byte = 0; byte < alone.size(); ++byte) {
      const unsigned lead = passes_only_time(table.shape(byte).kind) ? alone[byte].bits : 0;
      const auto delta = static_cast<std::uint8_t>(table.shape(byte).delta(byte));
      for (unsigned key = byte; key < 4096; key += 256) {
        const unsigned next = lead == 4 ? alone[key >> 4U].bits : lead == 8 ? told[key >> 8U] : 0;
        steps[key] = next == 0 || lead + next > longest_step
                         ? alone[byte]
                         : Step{static_cast<std::uint8_t>(lead + next), static_cast<std::uint8_t>(lead), delta};
      }
    }
  }

  [[nodiscard]] static constexpr bool passes_only_time(Kind kind) {
    using enum Kind;
    return kind == nop || kind == time || kind == medium_time || kind == alu_exec || kind == vmem_exec;
  }

 private:
  /// Its first byte gives its delta, and it acts in its place in the stream.
  [[nodiscard]] static consteval bool is_short(const TokenShape& shape, Generation generation) {
    using enum Kind;
    const Kind kind = shape.kind;
    const bool is_common = passes_only_time(kind) || kind == inst || kind == valu_inst || kind == imm_one ||
                           kind == immediate || (kind == wave_ready && generation >= Generation::gfx12);
    return is_common && shape.delta_mask << shape.delta_shift <= 0xFF;
  }
};

}  // namespace wavescan
