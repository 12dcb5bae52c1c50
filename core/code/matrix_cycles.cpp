#include "core/code/matrix_cycles.hpp"

#include "core/base/text.hpp"
#include "core/code/opcodes.hpp"

namespace wavescan {
namespace {

enum class Pipe : std::uint8_t { mi200, mi300, mi350, gfx11, gfx12, gfx1250 };
constexpr std::size_t pipe_count = 6;

/// The pipes that a GPU could have, from `first` up to but not including `end`.
struct Pipes {
  Pipes() = default;
  Pipes(Pipe only) : Pipes(only, only) {}
  Pipes(Pipe from, Pipe to) : first(std::to_underlying(from)), end(std::to_underlying(to) + 1U) {}

  std::size_t first = 0;
  std::size_t end = 0;
};

Pipes pipes_of_cdna(const Chip* chip) {
  if (chip == nullptr) return {Pipe::mi200, Pipe::mi350};
  if (chip->family == Family::mi100 || chip->family == Family::mi200) return Pipe::mi200;
  if (chip->family == Family::mi300)
    return {Pipe::mi300, chip->kind == Chip::Kind::generic ? Pipe::mi350 : Pipe::mi300};
  return chip->family == Family::mi350 ? Pipe::mi350 : Pipes{};
}

Pipes pipes_of(Isa isa) {
  switch (isa.generation) {
    case Generation::gfx9: return pipes_of_cdna(isa.chip);
    case Generation::gfx10: break;
    case Generation::gfx11: return Pipe::gfx11;
    case Generation::gfx12: return Pipe::gfx12;
    case Generation::gfx1250: return Pipe::gfx1250;
  }
  return {};
}

/// What the pipes that have the instruction agree on.
std::uint8_t agreed_cycles(Isa isa, auto cycles_on) {
  const Pipes pipes = pipes_of(isa);
  unsigned agreed = 0;
  for (std::size_t pipe = pipes.first; pipe < pipes.end; ++pipe) {
    const unsigned cycles = cycles_on(static_cast<Pipe>(pipe));
    if (cycles != 0 && agreed != 0 && cycles != agreed) return 0;
    agreed = std::max(agreed, cycles);
  }
  return static_cast<std::uint8_t>(agreed);
}

struct CycleRow {
  Pipe pipe{};
  std::uint8_t cycles = 0;
  std::string_view opcodes;
};

// The `f8f6f4` instructions are listed with 8-bit inputs. With narrow ones they take half as long.
constexpr auto cycle_rows = std::to_array<CycleRow>({
    {Pipe::mi200, 8, "66,74,82,101,107"},
    {Pipe::mi200, 16, "111"},
    {Pipe::mi200, 32, "65,69,73,77,81,85,100,103,105,109-110"},
    {Pipe::mi200, 64, "64,68,72,76,80,84,99,102,104,108"},
    {Pipe::mi300, 8, "66,74,82,95"},
    {Pipe::mi300, 16, "62,77,87,97-98,102,106,111-115,120-123"},
    {Pipe::mi300, 32, "63,65,69,73,76,81,86,94,96,100,104,108,110,116-119,124-127"},
    {Pipe::mi300, 64, "64,68,72,80,93"},
    {Pipe::mi350, 8, "66,74,82,95"},
    {Pipe::mi350, 16, "53-54,57-61,67,77,84,87,90,97-98,102,106,111-115,120-123"},
    {Pipe::mi350, 32, "45,55-56,65,69-71,73,75-76,78-79,81,83,85-86,91,94,96,100,104,108,116-119,124-127"},
    {Pipe::mi350, 64, "46,64,68,72,80,93,110"},
    {Pipe::gfx11, 16, "69"},
    {Pipe::gfx11, 32, "64-68"},
    {Pipe::gfx12, 8, "68-74,84-90"},
    {Pipe::gfx12, 16, "64-67,80-83"},
    {Pipe::gfx1250, 4, "106-113"},
    {Pipe::gfx1250, 8, "51,96-105,115-122,128-136"},
    {Pipe::gfx1250, 16, "93,114,123"},
});

constexpr auto cycles_by_opcode = []() consteval {
  std::array<std::array<std::uint8_t, 256>, pipe_count> all{};
  for (const CycleRow& row : cycle_rows) {
    opcodes::for_each_range(row.opcodes, [&](std::size_t first, std::size_t last) {
      for (std::size_t opcode = first; opcode <= last; ++opcode) all[std::to_underlying(row.pipe)][opcode] = row.cycles;
    });
  }
  return all;
}();

// An input's format: 0 and 1 have 8 bits, 2 and 3 have 6, and 4 has 4.
constexpr std::uint64_t first_fp6_format = 2, fp4_format = 4;

bool has_narrow_inputs(Pipe pipe, std::uint64_t opcode, std::uint64_t word) {
  if (pipe == Pipe::mi350 && (opcode == 45 || opcode == 46)) {
    return bits(10, 8).get(word) >= first_fp6_format && bits(63, 61).get(word) >= first_fp6_format;  // cbsz and blgp
  }
  return pipe == Pipe::gfx1250 && opcode == 51 && bits(13, 11).get(word) == fp4_format &&
         (bit(14).get(word) << 2U | bits(60, 59).get(word)) == fp4_format;
}

/// The parts of `v_mfma_f32_32x32x8_f16`.
struct MatrixName {
  std::uint64_t rows = 0;   ///< The first number of the shape.
  std::uint64_t depth = 0;  ///< The last.
  std::string_view inputs;  ///< What follows the shape.
};

std::optional<MatrixName> parse_matrix_name(std::string_view mnemonic) {
  while (!mnemonic.empty()) {
    static_cast<void>(take_until(mnemonic, '_'));
    std::string_view rest = mnemonic;
    const std::optional rows = take_number(rest);
    if (!rows || !take_prefix(rest, "x") || !take_number(rest) || !take_prefix(rest, "x")) continue;
    const std::optional depth = take_number(rest);
    if (depth && (*rows == 4 || *rows == 16 || *rows == 32)) return MatrixName{*rows, *depth, rest};
  }
  return std::nullopt;
}

bool names_narrow_format(std::string_view text, std::string_view modifier) {
  std::string_view value = after(after(text, text.find(modifier)), modifier.size());
  return take_number(value).value_or(0) >= first_fp6_format;
}

unsigned cycles_by_name(Pipe pipe, const MatrixName& name, std::string_view text) {
  const auto rows = static_cast<unsigned>(name.rows);
  const std::string_view inputs = name.inputs;
  const bool is_f64 = inputs.ends_with("f64");
  const bool is_mixed = inputs == "_f8f6f4";
  switch (pipe) {
    case Pipe::mi200:
      if (inputs.starts_with('_')) return 0;  // That is how later GPUs spell theirs.
      return is_f64 && rows == 4 ? 16 : 2 * rows;
    case Pipe::mi300:
    case Pipe::mi350: {
      if (!inputs.starts_with('_')) return 0;
      if (is_f64) return rows == 4 ? 16 : pipe == Pipe::mi300 ? 32 : 64;
      const bool is_narrow = names_narrow_format(text, "cbsz:") && names_narrow_format(text, "blgp:");
      const bool has_blocks = inputs.contains("b_");
      return has_blocks || inputs == "_f32" || (is_mixed && !is_narrow) ? 2 * rows : rows;
    }
    case Pipe::gfx11: return inputs == "_iu4" ? 16 : 32;
    case Pipe::gfx12: return inputs.ends_with("f16") ? 16 : 8;
    case Pipe::gfx1250: {
      if (inputs == "_iu8" || inputs == "_f32") return 16;
      const bool is_fp4 = text.contains("a_fmt:MATRIX_FMT_FP4") && text.contains("b_fmt:MATRIX_FMT_FP4");
      return (name.depth == 64 && inputs.ends_with('8')) || (is_mixed && is_fp4) ? 4 : 8;
    }
  }
  return 0;
}

}  // namespace

std::uint8_t matrix_cycles_of_encoding(std::uint64_t opcode, std::uint64_t word, Isa isa) {
  return agreed_cycles(isa, [&](Pipe pipe) {
    const unsigned cycles = cycles_by_opcode[std::to_underlying(pipe)][opcode];
    return has_narrow_inputs(pipe, opcode, word) ? cycles / 2 : cycles;
  });
}

std::uint8_t matrix_cycles_of_text(std::string_view text, Isa isa) {
  const std::optional<MatrixName> name = parse_matrix_name(first_of(text, text.find_first_of(" \t")));
  return name ? agreed_cycles(isa, [&](Pipe pipe) { return cycles_by_name(pipe, *name, text); }) : 0;
}

}  // namespace wavescan
