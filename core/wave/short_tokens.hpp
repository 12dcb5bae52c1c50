// gfx10 and later: tables that frame the short, common tokens without a branch, and often two at a time.
#pragma once

#include <array>
#include <cstdint>

#include "core/token/table.hpp"

namespace wavescan {

struct ShortTokens {
  /// A *step* is one short token, and before it perhaps a *lead*: a token that only passes time.
  struct Lead {
    std::uint8_t bits = 0;
    std::uint8_t delta = 0;
  };
  static constexpr unsigned longest_step = 28;
  static constexpr unsigned keys = 4096;  ///< The tables go by a step's first 12 bits.

  /// The length of both, or 0 if no short token starts here. Each look-up waits for the last, so it is a table apart.
  std::array<std::uint8_t, keys> step_bits{};
  std::array<Lead, keys> leads{};

  consteval explicit ShortTokens(const TokenTable& table) {
    std::array<std::uint8_t, 256> alone{};
    for (unsigned byte = 0; byte < alone.size(); ++byte) {
      const TokenShape& shape = table.shape(byte);
      if (is_short(shape, table.generation())) alone[byte] = static_cast<std::uint8_t>(4 * shape.nibbles);
    }
    // The length that a first nibble tells on its own, or 0.
    std::array<unsigned, 16> told{};
    for (unsigned nibble = 0; nibble < told.size(); ++nibble) {
      told[nibble] = alone[nibble];
      for (unsigned byte = nibble; byte < alone.size(); byte += 16) {
        if (alone[byte] != alone[nibble]) told[nibble] = 0;
      }
    }
    for (unsigned byte = 0; byte < alone.size(); ++byte) {
      const unsigned lead = passes_only_time(table.shape(byte).kind) ? alone[byte] : 0;
      const auto delta = static_cast<std::uint8_t>(table.shape(byte).delta(byte));
      for (unsigned key = byte; key < keys; key += 256) {
        const unsigned next = lead == 4 ? alone[key >> 4U] : lead == 8 ? told[key >> 8U] : 0;
        const bool has_lead = next != 0 && lead + next <= longest_step;
        step_bits[key] = has_lead ? static_cast<std::uint8_t>(lead + next) : alone[byte];
        if (has_lead) leads[key] = {static_cast<std::uint8_t>(lead), delta};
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
                           kind == immediate || (kind == wave_ready && !traits_of(generation).wave_ready_is_late);
    return is_common && shape.delta_mask << shape.delta_shift <= 0xFF;
  }
};

}  // namespace wavescan
