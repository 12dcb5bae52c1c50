#include "core/token/writer.hpp"

#include <algorithm>

namespace wavescan {

Header plain_header(Generation generation) {
  if (generation == Generation::gfx9) {
    return {generation, gfx9_prefix::tag.put(0x11) | gfx9_prefix::chip.put(5) | gfx9_prefix::simd_mask.put(0xF)};
  }
  const TokenTable& table = token_table(generation);
  const std::uint64_t version = static_cast<std::uint64_t>(generation) + 1;
  return {generation, table.format(Kind::header)->prefix.value | table.bits(Kind::header, Field::version).put(version)};
}

Result<> TokenWriter::raw(std::uint64_t bits, std::size_t nibbles) {
  TRY(bytes_.resize((position_.value + nibbles + 1) / 2));
  for (; nibbles > 0; --nibbles, ++position_.value, bits >>= 4U) {
    bytes_[position_.byte().value] |= static_cast<std::byte>((bits & 0xFU) << (position_.is_high() ? 4U : 0U));
  }
  return {};
}

Result<> TokenWriter::put(Kind kind, gsl::span<const FieldValue> fields) {
  const TokenFormat* const format = table_->format(kind);
  if (format == nullptr) return fail(Cause::token_not_in_generation, position_.byte());
  std::uint64_t word = 0;
  for (const auto& [field, value] : fields) {
    const Bits place = table_->bits(kind, field);
    if (place.width == 0) return fail(Cause::field_not_in_token, position_.byte());
    if (value > place.max()) return fail(Cause::number_out_of_range, position_.byte());
    word |= place.put(value);
  }

  if (extension_open_ && format->prefix.value % 2 != 0) {
    TRY(put(table_->generation() == Generation::gfx1250 ? Kind::medium_time : Kind::alu_exec));
  }
  const bool is_long = format->length > 64;
  const std::uint64_t first_bits = (is_long ? wrapping_shift_left(word, 8) : word) | format->prefix.value;
  TRY(raw(first_bits, std::min(format->length / 4U, 16U)));
  if (is_long) TRY(raw(word >> 56U, 2));

  const Frame frame =
      frame_token(*table_, ExtensionReading::trailing_bytes, first_bits, extension_open_ && kind == Kind::nop);
  extension_open_ = frame.extension_open;
  time_.value = wrapping_add(time_.value, frame.delta);
  return {};
}

Result<> TokenWriter::reset_clock(std::uint64_t value) {
  TRY(put(Kind::misc, {{Field::type, std::to_underlying(Gfx9Misc::time_reset)}}));
  return put(Kind::timestamp, {{Field::value, value}});
}

Result<> TokenWriter::start_clock(std::uint64_t value) {
  TRY(reset_clock(value));
  clock_base_ = value + 4;
  return {};
}

Result<> TokenWriter::wait(std::uint64_t cycles) {
  const Generation generation = table_->generation();
  const std::uint64_t unit = generation == Generation::gfx9 ? 4 : 1;
  if (cycles % unit != 0) return fail(Cause::number_out_of_range, position_.byte());
  const Kind filler = generation == Generation::gfx1250 ? Kind::medium_time : Kind::misc;
  const std::uint64_t longest = table_->bits(filler, Field::delta).max() * unit;

  if (cycles > longest && generation == Generation::gfx10) {
    return put(Kind::timestamp, {{Field::type, std::to_underlying(Gfx10Timestamp::gap)}, {Field::value, cycles}});
  }
  if (cycles > longest && generation != Generation::gfx9) return put(Kind::timestamp, {{Field::value, cycles}});
  if (cycles > longest && clock_base_) {
    const std::uint64_t then = TRY(checked_add(time_.value, cycles));
    TRY(reset_clock(TRY(checked_add(*clock_base_, then))));
    time_.value = then;
    return {};
  }
  while (cycles > 0) {
    const std::uint64_t step = std::min(cycles, longest);
    TRY(put(filler, {{Field::delta, step / unit}}));
    cycles -= step;
  }
  return {};
}

Result<> TokenWriter::pad(std::size_t count) {
  TRY(bytes_.resize(TRY(checked_add(bytes_.size(), count))));
  position_ = first_nibble({bytes_.size()});
  return {};
}

}  // namespace wavescan
