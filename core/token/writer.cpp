#include "core/token/writer.hpp"

#include <algorithm>

namespace wavescan {

void TokenWriter::restart(Generation generation, Drain drain) {
  bytes_.clear();
  table_ = &token_table(generation);
  position_ = {};
  time_ = {};
  extension_open_ = false;
  drain_ = drain;
}

Result<> TokenWriter::raw(std::uint64_t bits, std::size_t nibbles) {
  if (drain_ && bytes_.size() >= piece_size && !position_.is_high()) {
    TRY((*drain_)(*this));
    bytes_.clear();
    position_ = {};
  }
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
    const TokenFormat* const short_wait = table_->format(Kind::medium_time);
    TRY(emit(short_wait != nullptr ? *short_wait : *table_->format(Kind::alu_exec), 0));
  }
  return emit(*format, word);
}

Result<> TokenWriter::emit(const TokenFormat& format, std::uint64_t word) {
  const bool is_long = format.length > 64;
  const std::uint64_t first_bits = (is_long ? wrapping_shift_left(word, 8) : word) | format.prefix.value;
  TRY(raw(first_bits, std::min(format.length / 4U, 16U)));
  if (is_long) TRY(raw(word >> 56U, 2));

  const Frame frame =
      frame_token(*table_, ExtensionReading::trailing_bytes, first_bits, extension_open_ && format.kind == Kind::nop);
  extension_open_ = frame.extension_open;
  time_.value = wrapping_add(time_.value, frame.delta);
  return {};
}

Result<> TokenWriter::reset_clock(std::uint64_t value) {
  TRY(put(Kind::misc, {{Field::type, std::to_underlying(Gfx9Misc::time_reset)}}));
  return put(Kind::timestamp, {{Field::value, value}});
}

}  // namespace wavescan
