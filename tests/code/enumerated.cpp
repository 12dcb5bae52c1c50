// Every opcode of every format, read from its bytes and from LLVM's text for them. The two ways share no table.
#include <doctest/doctest.h>

#include <map>
#include <set>

#include "core/base/text.hpp"
#include "core/code/machine_code.hpp"
#include "tests/code/llvm_oracle.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// It is an `s_nop` too, so that LLVM finds its way to the next candidate whatever it made of this one.
constexpr std::uint32_t filler = 0xBF80'3C34;
constexpr std::size_t candidate_bytes = 24;

struct Candidates {
  ByteVector code;
  /// For each, a word that LLVM's text has if the opcode uses the field under test. LLVM ignores an unused field.
  std::vector<std::string_view> signs;

  void add(std::initializer_list<std::uint32_t> words, std::string_view sign = "") {
    for (const std::uint32_t word : words) append(code, to_bytes(word));
    while (code.size() % candidate_bytes != 0) append(code, to_bytes(filler));
    signs.push_back(sign);
  }
};

constexpr std::string_view literal_sign = "3c34";
constexpr std::uint32_t vgpr = 0x104;

void add_scalar(Candidates& all) {
  for (std::uint32_t opcode = 0; opcode < 128; ++opcode) {
    for (const std::uint32_t constant : {0x0U, 0x1U, 0x0102U, 0x4F73U, 0xFC07U, 0xFFFEU, 0xFFFFU}) {
      all.add({0xBF80'0000 | opcode << 16U | constant});
    }
    for (const std::uint32_t sources : {0x0U, 0x0404U, 0x00C1U, 0x00C2U, 0x04FFU, 0xFF04U, 0x00FFU, 0x00FEU, 0xFE04U}) {
      const std::string_view sign = (sources & 0xFEU) == 0xFE || sources >= 0xFE00 ? literal_sign : "";
      all.add({0xBF00'0000 | opcode << 16U | sources}, sign);
      if (opcode < 96) all.add({0x8000'0000 | opcode << 23U | sources}, sign);
      const bool crashes_llvm = opcode >= 78 && opcode <= 87 && !sign.empty();  // A barrier with a literal.
      if (sources <= 0xFF && !crashes_llvm) all.add({0xBE80'0000 | opcode << 8U | sources}, sign);
    }
    for (const std::uint32_t destination : {0U, 124U, 125U}) {
      if (opcode < 29) all.add({0xB000'0000 | opcode << 23U | destination << 16U | 0xFF03});
    }
  }
}

void add_short_vector(Candidates& all, std::uint32_t word) {
  all.add({word});
  all.add({word | vgpr});
  all.add({word | 255}, literal_sign);
  all.add({word | 254}, literal_sign);
  all.add({word | 250, 0xFF01'5004}, "_dpp");
  all.add({word | 233, 4}, "_dpp");
  all.add({word | 234, 4}, "_dpp");
  all.add({word | 249, 0x0006'0604}, "_sdwa");
  all.add({word | 249, 0x0606'0004}, "_sdwa");
}

void add_long_vector(Candidates& all, std::uint32_t word, bool has_literals) {
  for (const std::uint32_t rest : {0U, vgpr << 9U, vgpr << 9U | vgpr << 18U}) {
    all.add({word, rest | vgpr});
    if (!has_literals) continue;  // LLVM crashes on some.
    all.add({word, rest | 255}, literal_sign);
    all.add({word, rest | 250, 0xFF01'5004}, "_dpp");
    all.add({word, rest | 233, 4}, "_dpp");
  }
  if (has_literals) all.add({word, vgpr | 255U << 9U}, literal_sign);
  if (has_literals) all.add({word, vgpr | vgpr << 9U | 255U << 18U}, literal_sign);
}

void add_vector(Candidates& all, bool is_gfx9) {
  for (std::uint32_t opcode = 0; opcode < 256; ++opcode) {
    add_short_vector(all, 0x7E00'0000 | opcode << 9U);
    add_short_vector(all, 0x7C00'0000 | opcode << 17U);
    if (opcode < 62) add_short_vector(all, opcode << 25U);
  }
  for (std::uint32_t opcode = 0; opcode < 1024; ++opcode) {
    add_long_vector(all, (is_gfx9 ? 0xD000'0000 : 0xD400'0000) | opcode << 16U, !is_gfx9);
  }

  // Packed and matrix instructions, with each pair of input formats, and behind each scale prefix.
  const std::uint32_t packed = is_gfx9 ? 0xD380'0000 : 0xCC00'0000;
  const std::uint32_t sources = vgpr | vgpr << 9U | vgpr << 18U;
  for (std::uint32_t opcode = 0; opcode < (is_gfx9 ? 128 : 256); ++opcode) {
    add_long_vector(all, packed | opcode << 16U, !is_gfx9);
    all.add({packed | opcode << 16U | 0x4000, sources | 3U << 27U});
    all.add({packed | opcode << 16U | 0x4000, vgpr | 3U << 27U});
  }
  for (std::uint32_t a = 0; a < 5; ++a) {
    for (std::uint32_t b = 0; b < 5; ++b) {
      for (const std::uint32_t opcode : {45U, 46U, 51U, 136U}) {
        if (is_gfx9 != (opcode < 50)) continue;
        const std::uint32_t first = packed | opcode << 16U | (is_gfx9 ? a << 8U : a << 11U | b / 4 << 14U);
        const std::uint32_t second = sources | (is_gfx9 ? b << 29U : b % 4 << 27U);
        all.add({first, second});
        for (const std::uint32_t prefix : {44U, 53U, 58U}) {
          const std::uint32_t scales = vgpr | vgpr << 9U | (is_gfx9 ? 0 : 1U << 26U);
          all.add({packed | prefix << 16U, scales, is_gfx9 ? first | 0x800 : first, second}, "_scale");
        }
      }
    }
  }

  // Two operations in one instruction.
  for (std::uint32_t both = 0; both < 512 && !is_gfx9; ++both) {
    all.add({0xC800'0000 | both << 17U | vgpr, vgpr});
    all.add({0xC800'0000 | both << 17U | 255, vgpr}, literal_sign);
    all.add({0xC800'0000 | both << 17U | vgpr, 255}, literal_sign);
    all.add({0xCF00'0000 | both / 32 << 18U | both % 32 << 12U | vgpr, vgpr, 0x0100'0000});
  }
}

/// Whatever starts with two ones, under each value of the bits in which formats keep their opcodes.
void add_memory(Candidates& all, Generation generation) {
  const bool is_long = generation >= Generation::gfx12;
  for (std::uint32_t top = 0x30; top < 0x40; ++top) {
    const bool is_vector_alu = generation == Generation::gfx9 ? top == 0x34 : top == 0x35 || top == 0x33;
    for (std::uint32_t opcode = 0; opcode < 256; ++opcode) {
      const std::uint32_t word = top << 26U;
      if (is_vector_alu) {
        if (top == 0x33 && opcode < 32) all.add({word | (1 + opcode / 16) << 24U | opcode % 16 << 17U, 0x0412'0904});
      } else if (is_long) {
        all.add({word | opcode << 18U, 0});
        all.add({word | opcode << 13U, 0});
        for (const std::uint32_t segment : {0U, 1U, 2U}) {
          all.add({word | segment << 24U | opcode << 14U | (top == 0x3B || top == 0x31 ? 0x7C : 0), 0, 0});
          all.add({word | segment << 24U | opcode << 14U | 0x7C, 1U << 20U | 1U << 23U, 0});
          all.add({word | segment << 24U | opcode << 14U | 0x7C, 1U << 20U, 0});
        }
        all.add({word | opcode << 14U | 0x40'0000, 0, 0});
        all.add({word | opcode << 14U | 0x40'0000, 1U << 20U, 0});
        all.add({word | opcode << 14U | 0x3C0'0010, 0, 0});
        all.add({word | opcode << 14U | 0x40'0001, 0x7C00'0000, 0x7C7C'0400});
      } else {
        const bool is_image = top == 0x3C;
        for (const std::uint32_t flags :
             {0x0U, 0x2000U, 0x4000U, 0x8000U, 0x1'0000U, 0x1'8000U, 0x2'0000U, 0x2'4000U}) {
          all.add({word | opcode << 18U | flags | (is_image ? 0x100 : 0), 0});
        }
        for (const std::uint32_t more : {0x109U, 0x10AU, 0x10CU, 0x9F01U, 0x9F07U, 0xF80U, 0xF81U}) {
          if (is_image) all.add({word | opcode << 18U | more, 0, 0, 0, 0});
        }
      }
    }
  }
}

bool is_known_difference(const Chip& chip, std::string_view text, const InstructionTraits& ours) {
  // LLVM ignores the GDS bit from gfx90a on.
  if (chip.target.has_unified_vgprs()) return ours.operation == Operation::gds;
  // It takes gfx9's encoding of these on later GPUs too.
  if (text.starts_with("v_fma_mix")) return ours.token != TokenClass::valu;
  if (chip.family != Family::gfx1250 || ours.operation != Operation::matrix) return false;
  // It splits a scaled WMMA whose unused fields are not as it would fill them, and accepts the shapes of gfx12.
  const bool is_of_gfx12 = text.contains("16x16x16_") || text.contains("_iu4") ||
                           (text.starts_with("v_swmmac") && text.contains("16x16x32_"));
  return text.starts_with("v_wmma_ld_scale") || (is_of_gfx12 && ours.matrix_cycles == 0);
}

}  // namespace

TEST_CASE("size, branch target and every other trait equal what LLVM's text gives, on enumerated encodings") {
  for (const std::string_view name : {"gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1151", "gfx1201", "gfx1250"}) {
    CAPTURE(name);
    const Chip& chip = *find_chip(name);
    const Isa isa{chip.target.generation(), &chip};
    Candidates all;
    add_scalar(all);
    add_vector(all, isa.generation == Generation::gfx9);
    add_memory(all, isa.generation);
    TestMemory memory;
    const Disassembly listing = disassemble(memory, chip, all.code);

    std::set<std::string_view> mnemonics;
    std::map<std::string_view, std::string> differences;
    for (std::size_t index = 0; index < all.signs.size(); ++index) {
      const std::optional<DisassembledInstruction> line = listing.find(index * candidate_bytes);
      if (!line || line->instruction.text.starts_with('.') || line->instruction.text.contains("/*")) continue;
      const std::string_view text = line->instruction.text;
      if (!text.contains(all.signs[index])) continue;
      const std::string_view mnemonic = first_of(text, text.find(' '));
      mnemonics.insert(mnemonic);
      const auto ours = read_instruction(Bytes(all.code).subspan(line->address), isa);
      const auto theirs = traits_by_llvm(line->instruction, isa);
      if (ours == theirs || is_known_difference(chip, text, ours.value_or(InstructionTraits{}))) continue;
      differences[mnemonic] = std::string(text) + "\n  bytes: " + describe(ours) + "\n  text:  " + describe(theirs);
    }
    for (const auto& [mnemonic, difference] : differences) FAIL_CHECK(difference);
    CHECK(mnemonics.size() > 1600);
  }
}
