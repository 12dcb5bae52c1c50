#include "core/state/state_writer.hpp"

#include <utility>

namespace wavescan {
namespace {

/// The inverse of queue_of.
std::uint64_t gfx9_me(Queue queue) { return 1U - queue.me; }

std::uint32_t marker_word(MarkerOpcode opcode, std::uint8_t subtype, std::uint32_t payload) {
  return static_cast<std::uint32_t>(marker_bits::opcode.put(std::to_underlying(opcode)) |
                                    marker_bits::type.put(subtype) | marker_bits::data.put(payload));
}

}  // namespace

Result<> StateWriter::gfx9_compute_write(Kind kind, Queue queue, std::uint32_t address, std::uint32_t word) {
  return tokens_->put(
      kind, {{Field::pipe, queue.pipe}, {Field::me, gfx9_me(queue)}, {Field::address, address}, {Field::data, word}});
}

Result<> StateWriter::write(Queue queue, Register name, std::uint32_t word) {
  const std::uint32_t address = address_of(name, tokens_->table().generation());
  if (has_word_tokens()) return gfx9_compute_write(Kind::reg_cs_priv, queue, address, word);
  return tokens_->put(Kind::reg, {{Field::pipe, queue.pipe},
                                  {Field::me, queue.me},
                                  {Field::compute, 1},
                                  {Field::address, address},
                                  {Field::data, word}});
}

Result<> StateWriter::user_data(Queue queue, std::uint32_t address, std::uint32_t word) {
  if (!has_word_tokens())
    return tokens_->put(
        Kind::reg, {{Field::pipe, queue.pipe}, {Field::me, queue.me}, {Field::address, address}, {Field::data, word}});
  constexpr std::uint64_t user_data_class = 3;
  return tokens_->put(Kind::reg, {{Field::pipe, queue.pipe},
                                  {Field::me, gfx9_me(queue)},
                                  {Field::type, user_data_class},
                                  {Field::write, 1},
                                  {Field::address, address},
                                  {Field::data, word}});
}

Result<> StateWriter::agent_info(AgentInfo type, std::uint32_t value) {
  if (value > marker_bits::data.max()) return fail(Cause::number_out_of_range);
  return user_data({}, marker_register, marker_word(MarkerOpcode::agent_info, std::to_underlying(type), value));
}

Result<> StateWriter::marker_header(Queue queue, MarkerType type) {
  return user_data(queue, marker_register, marker_word(MarkerOpcode::code_object, std::to_underlying(type), 0));
}

Result<> StateWriter::marker(Queue queue, MarkerType type, std::uint32_t payload) {
  TRY(marker_header(queue, type));
  return user_data(queue, marker_register, payload);
}

Result<> StateWriter::marker_pair(Queue queue, MarkerType low, MarkerType high, std::uint64_t value) {
  TRY(marker(queue, low, wrapping_cast<std::uint32_t>(value)));
  return marker(queue, high, static_cast<std::uint32_t>(value >> 32U));
}

Result<> StateWriter::load(const CodeObject& object, Queue queue) {
  TRY(marker_pair(queue, MarkerType::id_low, MarkerType::id_high, object.id));
  TRY(marker_pair(queue, MarkerType::size_low, MarkerType::size_high, object.size));
  TRY(marker_pair(queue, MarkerType::address_low, MarkerType::address_high, object.address));
  return marker(queue, MarkerType::tail,
                static_cast<std::uint32_t>(marker_bits::from_start.put(object.from_start ? 1 : 0)));
}

}  // namespace wavescan
