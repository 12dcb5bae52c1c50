#include "tests/support/synthetic_writers.hpp"

#include <algorithm>
#include <utility>

namespace wavescan::support {

Header plain_header(Generation generation) {
  if (generation == Generation::gfx9) {
    return {generation, gfx9_prefix::tag.put(0x11) | gfx9_prefix::chip.put(5) | gfx9_prefix::simd_mask.put(0xF)};
  }
  const TokenTable& table = token_table(generation);
  const std::uint64_t version = static_cast<std::uint64_t>(generation) + 1;
  return {generation, table.format(Kind::header)->prefix.value | table.bits(Kind::header, Field::version).put(version)};
}

Result<> SyntheticTokens::start_clock(std::uint64_t value) {
  TRY(reset_clock(value));
  clock_base_ = value + 4;
  return {};
}

Result<> SyntheticTokens::wait(std::uint64_t cycles) {
  const Generation generation = table().generation();
  const std::uint64_t unit = generation == Generation::gfx9 ? 4 : 1;
  if (cycles % unit != 0) return fail(Cause::number_out_of_range, position().byte());
  const Kind filler = generation == Generation::gfx1250 ? Kind::medium_time : Kind::misc;
  const std::uint64_t longest = table().bits(filler, Field::delta).max() * unit;

  if (cycles > longest && generation == Generation::gfx10) {
    return put(Kind::timestamp, {{Field::type, std::to_underlying(Gfx10Timestamp::gap)}, {Field::value, cycles}});
  }
  if (cycles > longest && generation != Generation::gfx9) return put(Kind::timestamp, {{Field::value, cycles}});
  if (cycles > longest && clock_base_) {
    const std::uint64_t then = TRY(checked_add(time().value, cycles));
    TRY(reset_clock(TRY(checked_add(*clock_base_, then))));
    skipped_ += cycles;
    return {};
  }
  while (cycles > 0) {
    const std::uint64_t step = std::min(cycles, longest);
    TRY(put(filler, {{Field::delta, step / unit}}));
    cycles -= step;
  }
  return {};
}

Result<> SyntheticTokens::pad(std::size_t count) {
  TRY(raw(0, position().is_high() ? 1 : 0));
  return raw(0, 2 * count);
}

Result<> SyntheticState::unload(std::uint64_t id, Queue queue) {
  TRY(marker_pair(queue, MarkerType::id_low, MarkerType::id_high, id));
  return marker(queue, MarkerType::tail, static_cast<std::uint32_t>(marker_bits::unload.mask()));
}

Result<> SyntheticState::launch(Queue queue, std::uint32_t initiator) {
  if (has_word_tokens()) return gfx9_compute_write(Kind::reg_cs, queue, initiator_address, initiator);
  return tokens().put(Kind::reg_init, {{Field::pipe, queue.pipe},
                                       {Field::me, queue.me},
                                       {Field::type, compute_initiator_type},
                                       {Field::data, initiator}});
}

Result<> SyntheticState::event(Queue queue, EventId id) {
  if (has_word_tokens())
    return gfx9_compute_write(Kind::reg_cs_priv, queue, gfx9_event_address, std::to_underlying(id));
  return tokens().put(Kind::event,
                      {{Field::pipe, queue.pipe}, {Field::me, queue.me}, {Field::id, std::to_underlying(id)}});
}

}  // namespace wavescan::support
