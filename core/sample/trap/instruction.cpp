#include "core/sample/trap/instruction.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"

namespace wavescan::trap {
namespace {

constexpr unsigned literal = 255;

/// Operands 240 to 248, from 0.5 to 1 / (2 pi). Assemblers also use them for integers with the same bits.
constexpr std::array<std::uint32_t, 9> inline_floats{0x3F000000, 0xBF000000, 0x3F800000, 0xBF800000, 0x40000000,
                                                     0xC0000000, 0x40800000, 0xC0800000, 0x3E22F983};

constexpr std::int32_t sign_extended(Bits field, std::uint64_t word) {
  const std::int32_t sign = std::int32_t{1} << (field.width - 1U);
  return (field.as<std::int32_t>(word) ^ sign) - sign;
}

class Decoder {
 public:
  explicit Decoder(Bytes code) : code_(code), word_(load_padded(code, 0)) {}

  std::optional<Instruction> run() {
    if (field(31, 30) == 0b10) {
      scalar();
    } else if (field(31, 31) == 0) {
      short_vector();
    } else if (field(31, 26) == 0b110101) {
      long_vector();
    } else if (field(31, 26) == 0b111101) {
      scalar_memory();
    } else {
      require(field(31, 24) == 0xEE);
      global_memory();
    }
    if (has_literal_) made_.bytes += 4;
    return is_known_ && made_.bytes <= code_.size() ? std::optional(made_) : std::nullopt;
  }

 private:
  [[nodiscard]] unsigned field(unsigned high, unsigned low) const { return bits(high, low).as<unsigned>(word_); }
  void require(bool holds) { is_known_ = is_known_ && holds; }

  void look_up(Encoding encoding, unsigned number) {
    const auto* const found = std::ranges::find_if(
        opcodes, [&](const Opcode& opcode) { return opcode.number == number && opcode.encoding == encoding; });
    require(found != opcodes.end());
    if (!is_known_) return;
    made_.action = found->action;
    made_.alu = found->alu;
    sizes_ = found->sizes;
  }

  Operand registers(unsigned first, unsigned size) {
    if (size == 0 || first == reg::null) return {.size = size};
    const unsigned end = first >= reg::v0     ? reg::v0 + reg::vectors
                         : first < reg::vcc   ? reg::vcc
                         : first < reg::ttmp0 ? reg::ttmp0
                         : first < reg::null  ? reg::null
                                              : reg::scalars;
    require(first + size <= end && (first >= reg::v0 || first % std::bit_ceil(size) == 0));
    return {first, size};
  }

  Operand source(unsigned code, unsigned size) {
    if (size == 0 || code < reg::scalars || code >= reg::v0) return registers(code, size);
    if (code == reg::scc) return {code, 1};
    std::uint64_t value = 0;
    if (code <= 192) {
      value = code - 128;
    } else if (code <= 208) {
      value = wrapping_subtract(std::uint64_t{192}, code);
    } else if (code >= 240 && code <= 248 && size == 1) {
      value = inline_floats[code - 240];
    } else {
      require(code == literal);
      has_literal_ = true;
      value = bits(31, 0).get(load_padded(code_, made_.bytes));
    }
    return {std::nullopt, size, size == 1 ? bits(31, 0).get(value) : value};
  }

  void operands(unsigned destination, const std::array<unsigned, 3>& sources) {
    made_.destination = registers(destination, sizes_[0]);
    for (std::size_t index = 0; index < sources.size(); ++index) {
      made_.sources[index] = source(sources[index], sizes_[index + 1]);
    }
  }

  void scalar() {
    const unsigned destination = field(22, 16);
    const unsigned group = field(29, 23);
    made_.immediate = sign_extended(bits(15, 0), word_);
    if (group == 0x7F) return look_up(Encoding::sopp, field(22, 16));
    if (group == 0x7E) {
      look_up(Encoding::sopc, field(22, 16));
    } else if (group == 0x7D) {
      look_up(Encoding::sop1, field(15, 8));
      made_.immediate = bits(7, 0).as<std::int32_t>(word_);
    } else if (group >= 0x60) {
      look_up(Encoding::sopk, field(27, 23));
      operands(destination, {made_.action == Action::set_register_to_literal ? literal : destination, reg::null});
      // The constant is the last source of those that write a register.
      if (sizes_[0] != 0 && sizes_[1] != 0) {
        made_.sources[sizes_[2]] = {std::nullopt, 1, wrapping_cast<std::uint32_t>(made_.immediate)};
      }
      return;
    } else {
      look_up(Encoding::sop2, group);
    }
    operands(destination, {field(7, 0), field(15, 8)});
  }

  void vector_operands(unsigned destination, const std::array<unsigned, 3>& sources) {
    const bool reads_lane = made_.action == Action::read_lane || made_.action == Action::read_first_lane;
    require(!reads_lane || destination < reg::scalars);
    operands(reads_lane ? destination : reg::v0 + destination, sources);
    if (reads_lane || made_.action == Action::write_lane) {
      require(made_.sources[0].is_vector() == reads_lane && !made_.sources[1].is_vector());
    }
  }

  void short_vector() {
    const bool has_one_source = field(30, 25) == 0x3F;
    look_up(Encoding::vop, has_one_source ? 0x180 + field(15, 9) : 0x100 + field(30, 25));
    require(!has_one_source || field(16, 16) == 0);
    vector_operands(field(24, 17), {field(8, 0), reg::v0 + field(16, 9)});
  }

  void long_vector() {
    made_.bytes = 8;
    look_up(Encoding::vop, field(25, 16));
    require(field(15, 8) == 0 && field(63, 59) == 0);  // The modifiers.
    vector_operands(field(7, 0), {field(40, 32), field(49, 41), field(58, 50)});
  }

  void scalar_memory() {
    made_.bytes = 8;
    look_up(Encoding::smem, field(18, 13));
    if (made_.action == Action::nothing) return;
    made_.destination = registers(field(12, 6), sizes_[0]);
    made_.sources = {registers(2 * field(5, 0), 2), registers(field(63, 57), 1)};
    made_.immediate = sign_extended(bits(55, 32), word_);
  }

  void global_memory() {
    made_.bytes = 12;
    look_up(Encoding::global, field(21, 14));
    if (made_.action == Action::nothing) return;
    const std::uint64_t third_word = load_padded(code_, 8);
    const bool is_load = made_.action == Action::load;
    const bool returns = is_load || (made_.action != Action::store && field(52, 52) != 0);
    made_.destination = registers(reg::v0 + field(39, 32), returns ? sizes_[0] : 0);
    made_.sources = {registers(field(6, 0), 2),
                     registers(reg::v0 + bits(7, 0).as<unsigned>(third_word), field(6, 0) == reg::null ? 2 : 1),
                     registers(reg::v0 + field(62, 55), is_load ? 0 : sizes_[0])};
    made_.immediate = sign_extended(bits(31, 8), third_word);
    made_.system_scope = field(51, 50) == 3;
  }

  Bytes code_;
  std::uint64_t word_;
  Instruction made_;
  std::array<std::uint8_t, 4> sizes_{};
  bool has_literal_ = false;
  bool is_known_ = true;
};

}  // namespace

std::optional<Instruction> decode(Bytes code) { return Decoder(code).run(); }

}  // namespace wavescan::trap
