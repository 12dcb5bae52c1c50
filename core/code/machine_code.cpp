#include "core/code/machine_code.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/base/generations.hpp"
#include "core/code/matrix_cycles.hpp"
#include "core/code/opcodes.hpp"
#include "core/code/waits.hpp"

namespace wavescan {
namespace {

using opcodes::Format;
using opcodes::Role;

/// The rows of opcodes.hpp for one generation, arranged for looking up.
struct OpcodeTable {
  struct Start {
    Format format = Format::unassigned;
    std::uint8_t size = 0;
    Bits opcode;
  };
  struct Range {
    Format format = Format::unassigned;
    Role role{};
    std::uint16_t first = 0;
    std::uint16_t last = 0;
  };

  std::array<Start, 512> by_top_bits{};
  std::array<Range, 80> ranges{};
  opcodes::EncodingRules rules;
};

constexpr Bits top_bits = bits(31, 23);

template <std::size_t Count>
consteval void add_encodings(OpcodeTable& table, const std::array<opcodes::Encoding, Count>& encodings) {
  for (const opcodes::Encoding& encoding : encodings) {
    std::size_t prefix = 0;
    for (const char digit : encoding.leading_bits) prefix = 2 * prefix + (digit == '1' ? 1 : 0);
    const std::size_t free_bits = top_bits.width - encoding.leading_bits.size();
    for (std::size_t index = prefix << free_bits; index < (prefix + 1) << free_bits; ++index) {
      OpcodeTable::Start& start = table.by_top_bits[index];
      if (start.format == Format::unassigned) start = {encoding.format, encoding.size, encoding.opcode};
    }
  }
}

template <std::size_t Count>
consteval OpcodeTable make_opcode_table(Generation generation, const std::array<opcodes::Encoding, Count>& encodings,
                                        const opcodes::EncodingRules& rules) {
  OpcodeTable table{.rules = rules};
  add_encodings(table, opcodes::common_encodings);
  add_encodings(table, encodings);
  std::size_t used = 0;
  for (const opcodes::RoleRow& row : opcodes::role_rows) {
    opcodes::for_each_range(row.opcodes[std::to_underlying(generation)], [&](std::uint16_t first, std::uint16_t last) {
      table.ranges[used++] = {row.format, row.role, first, last};
    });
  }
  return table;
}

const OpcodeTable& opcode_table(Generation generation) {
  using namespace opcodes;
  static constexpr OpcodeTable gfx9 = make_opcode_table(Generation::gfx9, gfx9_encodings, gfx9_rules);
  static constexpr OpcodeTable gfx10 = make_opcode_table(Generation::gfx10, gfx10_encodings, gfx10_rules);
  static constexpr OpcodeTable gfx11 = make_opcode_table(Generation::gfx11, gfx11_encodings, gfx11_rules);
  static constexpr OpcodeTable gfx12 = make_opcode_table(Generation::gfx12, gfx12_encodings, gfx12_rules);
  static constexpr OpcodeTable gfx1250 = make_opcode_table(Generation::gfx1250, gfx1250_encodings, gfx1250_rules);
  switch (generation) {
    case Generation::gfx9: break;
    case Generation::gfx10: return gfx10;
    case Generation::gfx11: return gfx11;
    case Generation::gfx12: return gfx12;
    case Generation::gfx1250: return gfx1250;
  }
  return gfx9;
}

// Codes in a source operand's field that announce more dwords.
constexpr std::uint64_t dpp8_code = 233, dpp8_fi_code = 234, sdwa_code = 249, dpp_code = 250;
constexpr std::uint64_t literal64_code = 254, literal_code = 255;

constexpr std::uint64_t flat_segment = 0, unassigned_segment = 3;
constexpr Bits constant_field = bits(15, 0);

/// The first 64 bits of an instruction, and what the tables say of them.
struct Opening {
  Opening(const OpcodeTable& table, std::uint64_t bits_at_start) : rules(table.rules), word(bits_at_start) {
    const OpcodeTable::Start& start = table.by_top_bits[top_bits.get(word)];
    format = start.format;
    base_size = start.size;
    opcode = start.opcode.get(word);
    if (format == Format::image) opcode |= rules.image_opcode_top.get(word) << 7U;
    if (format == Format::memory && rules.segment.get(word) == unassigned_segment) format = Format::unassigned;
    role = opcodes::default_role(format);
    for (const OpcodeTable::Range& range : table.ranges) {
      if (range.format == Format::unassigned) break;
      if (range.format == format && range.first <= opcode && opcode <= range.last) role = range.role;
    }
  }

  /// Operands share one literal.
  [[nodiscard]] std::uint32_t literal_size(Bits first, Bits second = {}) const {
    const auto either_is = [&](std::uint64_t code) { return first.get(word) == code || second.get(word) == code; };
    return rules.has_literal64 && either_is(literal64_code) ? 8 : either_is(literal_code) ? 4 : 0;
  }

  [[nodiscard]] bool has_extension(Bits source) const {
    const std::uint64_t code = source.get(word);
    return code == dpp_code || (rules.has_sdwa && code == sdwa_code) ||
           (rules.has_dpp8 && (code == dpp8_code || code == dpp8_fi_code));
  }

  [[nodiscard]] std::uint32_t extra_size() const {
    if (role == Role::salu_k32 || role == Role::valu_k32) return 4;
    if (role == Role::valu_k64) return 8;
    const auto is_literal = [&](Bits source) { return source.get(word) == literal_code; };
    switch (format) {
      case Format::sop2:
      case Format::sopc: return literal_size(bits(7, 0), bits(15, 8));
      case Format::sop1: return role == Role::message ? 0 : literal_size(bits(7, 0));  // That field is its number.
      case Format::vop1:
      case Format::vop2:
      case Format::vopc: return has_extension(bits(8, 0)) ? 4 : literal_size(bits(8, 0));
      case Format::vop3:
      case Format::vop3p: {
        if (role == Role::scale_prefix) return 0;
        const bool has_literal = is_literal(bits(40, 32)) || is_literal(bits(49, 41)) || is_literal(bits(58, 50));
        return (rules.vop3_has_literal && has_literal) || (rules.vop3_has_dpp && has_extension(bits(40, 32))) ? 4 : 0;
      }
      case Format::vopd: {
        const auto has_constant = [&](Bits half) {
          return half.get(word) == 1 || half.get(word) == 2;
        };  // fmaak, fmamk
        const bool has_literal = is_literal(bits(8, 0)) || is_literal(bits(40, 32));
        return has_literal || has_constant(bits(25, 22)) || has_constant(bits(21, 17)) ? 4 : 0;
      }
      case Format::image: return 4 * rules.image_extra_words.as<std::uint32_t>(word);
      default: return 0;
    }
  }

  [[nodiscard]] bool atomic_returns() const {
    const Bits flag = format == Format::memory   ? rules.memory_returns
                      : format == Format::buffer ? rules.buffer_returns
                                                 : rules.image_returns;
    return flag.get(word) != 0;
  }

  const opcodes::EncodingRules& rules;
  std::uint64_t word;
  Format format = Format::unassigned;
  Role role = Role::refused;
  std::uint64_t opcode = 0;
  std::uint32_t base_size = 0;
};

InstructionTraits read_wait(const Opening& opening, Generation generation) {
  using enum Counter;
  InstructionTraits wait{.token = TokenClass::immediate, .operation = Operation::wait};
  const std::uint64_t operand = constant_field.get(opening.word);
  if (opening.role == Role::waitcnt) limit_by_waitcnt(wait, operand, generation);
  if (opening.role == Role::wait_idle) limit_all(wait, generation);
  if (opening.role == Role::wait_one || opening.role == Role::wait_two) {
    constexpr std::array from_opcode_64{load, store, sample, bvh, exp, x, ds, km, load, store, async, tensor};
    const Counter counter = from_opcode_64[opening.opcode - 64];
    opening.role == Role::wait_one ? limit_one(wait, counter, operand) : limit_with_lds(wait, counter, operand);
  }
  if (opening.role == Role::wait_register) {
    constexpr std::array in_opcode_order{vs, vm, exp, lgkm};
    const Counter counter = in_opcode_order[opening.opcode - opening.rules.first_register_wait];
    const bool is_constant = bits(22, 16).get(opening.word) == opening.rules.null_register;
    is_constant ? limit_one(wait, counter, operand) : limit_by_register(wait, counter);
  }
  return wait;
}

InstructionTraits read_matrix(const Opening& opening, Isa isa) {
  return {.token = TokenClass::valu,
          .operation = Operation::matrix,
          .matrix_cycles = matrix_cycles_of_encoding(opening.opcode, opening.word, isa)};
}

/// All but the size.
InstructionTraits read_role(const Opening& opening, Isa isa) {
  using Token = TokenClass;
  const auto make = [&](Token token, Operation operation = Operation::other) {
    return InstructionTraits::of(token, operation, isa.generation);
  };
  const auto signed_constant = wrapping_cast<std::int16_t>(constant_field.get(opening.word));
  const auto with_target = [&](Token token, Operation operation) {
    return InstructionTraits{.branch_words = signed_constant, .token = token, .operation = operation};
  };
  const auto as_call = [](InstructionTraits traits) {
    traits.is_call = true;
    return traits;
  };
  const bool is_flat = opening.format == Format::memory && opening.rules.segment.get(opening.word) == flat_segment;
  const Token vector_memory = is_flat ? Token::flat : Token::vmem;

  switch (opening.role) {
    case Role::refused:
    case Role::silent: break;
    case Role::salu:
    case Role::salu_k32: return make(Token::salu);
    case Role::salu_km: return make(Token::salu, Operation::scalar_memory);
    case Role::immediate: return make(Token::immediate);
    case Role::pause: return make(Token::immediate, Operation::pause);
    case Role::padding: return make(Token::salu, Operation::padding);
    case Role::end: return make(Token::immediate, Operation::end);
    case Role::jump: return with_target(Token::branch, Operation::jump);
    case Role::branch: return with_target(Token::branch, Operation::branch);
    case Role::call: return as_call(with_target(Token::salu, Operation::call));
    case Role::swap_pc: return as_call(make(Token::salu, Operation::indirect_jump));
    case Role::indirect: return make(Token::salu, Operation::indirect_jump);
    case Role::message: return make(Token::immediate, Operation::message);
    case Role::wakeup: return {.token = Token::immediate, .operation = Operation::message};
    case Role::shader_data: return make(Token::immediate, Operation::shader_data);

    case Role::barrier: return make(Token::immediate, Operation::barrier);
    case Role::barrier_signal:
    case Role::barrier_first: {
      // The operand's codes from 193 on stand for -1, -2 and so on.
      const auto code = bits(7, 0).as<std::int64_t>(opening.word);
      const std::int64_t id = code > 192 ? 192 - code : 0;
      return barrier_signal(id, opening.role == Role::barrier_first, isa.generation);
    }
    case Role::barrier_wait: return barrier_wait(signed_constant, isa.generation);
    case Role::barrier_leave: return barrier_leave();
    case Role::waitcnt:
    case Role::wait_idle:
    case Role::wait_register:
    case Role::wait_one:
    case Role::wait_two: return read_wait(opening, isa.generation);

    case Role::valu:
    case Role::valu_k32:
    case Role::valu_k64:
    case Role::scale_prefix: return make(Token::valu);
    case Role::wide_move: return make(Token::valu, Operation::wide_move);
    case Role::matrix: return read_matrix(opening, isa);

    case Role::smem: return make(Token::smem, Operation::scalar_memory);
    case Role::smem_cache: return make(Token::smem, Operation::scalar_cache);
    case Role::smem_prefetch: return make(Token::smem);
    case Role::ds: return make(Token::lds, opening.rules.gds.get(opening.word) != 0 ? Operation::gds : Operation::lds);
    case Role::ds_bvh: return make(Token::bvh, Operation::lds);
    case Role::ds_async: return make(Token::lds, Operation::async_store);
    case Role::direct: return make(Token::lds, Operation::parameter_load);
    case Role::export_data: return make(Token::none, Operation::export_data);
    case Role::load: return make(vector_memory, Operation::load);
    case Role::store: return make(vector_memory, Operation::store);
    case Role::atomic: return make(vector_memory, opening.atomic_returns() ? Operation::load : Operation::store);
    case Role::sample: return make(Token::vmem, Operation::sample);
    case Role::bvh: return make(Token::bvh, Operation::bvh);
    case Role::async_load: return make(vector_memory, Operation::async_load);
    case Role::async_store: return make(vector_memory, Operation::async_store);
    case Role::tensor: return make(vector_memory, Operation::tensor);
    case Role::uncounted: return make(vector_memory);
  }
  return {};
}

/// A scale prefix and the matrix instruction behind it. Real code fills their unused fields in several ways, so only
/// the two opcodes count.
std::optional<InstructionTraits> read_scaled(const OpcodeTable& table, Bytes code, Isa isa) {
  constexpr std::uint32_t pair_size = 16;
  const Opening second(table, load_padded(code, 8));
  const bool is_scalable = second.opcode == table.rules.scalable[0] || second.opcode == table.rules.scalable[1];
  if (code.size() < pair_size || second.format != Format::vop3p || !is_scalable) return std::nullopt;
  InstructionTraits traits = read_matrix(second, isa);
  traits.size = pair_size;
  if (traits_of(isa.generation).scale_load_is_untraced) traits.token = TokenClass::scaled_matrix;
  return traits;
}

}  // namespace

std::optional<InstructionTraits> read_instruction(Bytes code, Isa isa) {
  const OpcodeTable& table = opcode_table(isa.generation);
  const Opening opening(table, load_padded(code, 0));
  if (opening.role == Role::refused) return std::nullopt;
  if (opening.role == Role::scale_prefix) {
    if (const std::optional<InstructionTraits> pair = read_scaled(table, code, isa)) return pair;
  }
  InstructionTraits traits = read_role(opening, isa);
  traits.size = opening.base_size + opening.extra_size();
  return traits.size <= code.size() ? std::optional(traits) : std::nullopt;
}

}  // namespace wavescan
