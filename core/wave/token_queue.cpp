#include "core/wave/token_queue.hpp"

#include <algorithm>

namespace wavescan {
namespace {

/// Whether the first nibble is enough to frame a token.
bool is_told_by_nibble(const TokenTable& table, unsigned nibble) {
  for (unsigned high = 0; high < 16; ++high) {
    if (table.shape(high << 4U | nibble).kind != table.shape(nibble).kind) return false;
  }
  return true;
}

bool matters(Kind kind, const Wanted& wanted) {
  using enum Kind;
  switch (kind) {
    case nop:
    case time:
    case medium_time:
    case alu_exec:
    case vmem_exec:
    case extension: return false;
    case inst: return wanted.instructions || wanted.other_simd;
    case valu_inst:
    case imm_one:
    case immediate:
    case wave_ready: return wanted.instructions;
    default: return true;
  }
}

}  // namespace

TokenQueue::TokenQueue(const TokenTable& table, const Wanted& wanted)
    : ready_is_late_(table.generation() <= Generation::gfx11 && wanted.instructions) {
  for (std::size_t kind = 0; kind < kept_.size(); ++kind) kept_[kind] = matters(static_cast<Kind>(kind), wanted);
  for (unsigned byte = 0; byte < shortcuts_.size(); ++byte) {
    const TokenShape& shape = table.shape(byte);
    shortcuts_[byte] = shortcut_for(shape, 0);
    if (shape.kind != Kind::nop || shape.nibbles != 1 || !is_told_by_nibble(table, byte >> 4U)) continue;
    if (const Shortcut both = shortcut_for(table.shape(byte >> 4U), 4); both.bits != 0) shortcuts_[byte] = both;
  }
}

TokenQueue::Shortcut TokenQueue::shortcut_for(const TokenShape& shape, unsigned nop_bits) const {
  using enum Kind;
  constexpr std::array short_kinds{nop,  time,      medium_time, alu_exec,  vmem_exec,
                                   inst, valu_inst, imm_one,     immediate, wave_ready};
  if (std::ranges::find(short_kinds, shape.kind) == short_kinds.end()) return {};
  if (shape.kind == wave_ready && ready_is_late_) return {};
  return {.bits = static_cast<std::uint8_t>(4U * shape.nibbles + nop_bits),
          .nop_bits = static_cast<std::uint8_t>(nop_bits),
          .delta_shift = shape.delta_shift,
          .delta_mask = static_cast<std::uint8_t>(shape.delta_mask),
          .delta_bias = shape.delta_bias,
          .kept = static_cast<std::uint8_t>(keeps(shape.kind) ? 1 : 0),
          .kind = shape.kind};
}

inline std::size_t TokenQueue::start_of_cycle(std::size_t size, Cycles time) const {
  std::size_t start = size;
  while (start > 0 && size - start < most_overtaken && entries_[start - 1].time == time) --start;
  return start;
}

// Returns the new size.
[[gnu::always_inline]] inline std::size_t TokenQueue::add(std::size_t size, Kind kind, std::uint64_t word, Cycles time,
                                                          NibbleOffset offset) {
  if (!keeps(kind)) return size;
  std::size_t place = size;
  if (kind == Kind::wave_ready && ready_is_late_) {
    for (const std::size_t first = start_of_cycle(size, time); place > first; --place) {
      const Entry& before = entries_[place - 1];
      entries_[place].set(before.kind, before.word, before.time);
      entries_[place].offset = before.offset;
    }
    time = time - 1;
  }
  entries_[place].set(kind, word, time);
  entries_[place].offset = offset;
  return size + 1;
}

// Returns false if it stopped at a token that it leaves to the plain reader.
template <bool with_offsets>
bool TokenQueue::read_block(TokenReader& reader, const Window& window) {
  const std::size_t start = window.index_of(reader.cursor.position);
  const Block block(window.bytes.subspan(start / 2));
  const std::uint64_t origin = reader.cursor.position.value - start % 2;
  const std::size_t end = 8 * block.starts();
  std::size_t at = 4 * (start % 2);  // In bits.
  if (at >= end) return false;
  Cycles time{reader.cursor.elapsed};
  std::size_t size = size_;
  std::uint64_t first_bits = block.word(0) >> at;
  do {
    const Shortcut& token = shortcuts_[first_bits & 0xFFU];
    const NibbleOffset offset{origin + at / 4};
    if (token.bits != 0) [[likely]] {
      const std::uint64_t word = first_bits >> token.nop_bits;
      // The next token's bits come from a load at this one, which need not wait for this one's length. It gives at
      // least 60 bits, and neither of the two is longer than 28.
      first_bits = block.word(at / 8) >> at % 8 >> token.bits;
      at += token.bits;
      time.value = wrapping_add(time.value, (word >> token.delta_shift & token.delta_mask) + token.delta_bias);
      Entry& entry = entries_[size % capacity];
      size += token.kept;
      entry.set(token.kind, word, time);
      if constexpr (with_offsets) entry.offset = offset;
      continue;
    }

    const std::uint64_t word = block.word(at / 8) >> at % 8;
    const TokenShape& shape = reader.table->shape(word);
    const std::size_t next = at + std::size_t{4} * shape.nibbles;
    if (4U * shape.nibbles + at % 8 > 64 || next >= end || shape.kind == Kind::wave_start_ext || size >= enough) break;
    time.value = wrapping_add(time.value, reader.table->delta(word));
    size = add(size, shape.kind, word, time, offset);
    at = next;
    first_bits = block.word(at / 8) >> at % 8;
  } while (at < end);
  size_ = size;
  reader.cursor.position = {origin + at / 4};
  reader.cursor.elapsed = time.value;
  return at >= end;
}

gsl::span<const TokenQueue::Entry> TokenQueue::next(TokenReader& reader, const Window& window) {
  for (std::size_t i = returned_; i < size_; ++i) entries_[i - returned_] = entries_[i];
  size_ -= returned_;
  const bool with_offsets = reader.table->generation() == Generation::gfx1250;
  bool ended = false;
  while (size_ < enough) {
    if (!reader.cursor.extension_open &&
        (with_offsets ? read_block<true>(reader, window) : read_block<false>(reader, window))) {
      continue;
    }
    if (size_ >= enough) break;
    const std::optional<Token> token = reader.next(window);
    if (!token) {
      ended = window.last;
      break;
    }
    size_ = add(size_, token->kind, token->word, token->time, token->offset);
  }
  returned_ = ready_is_late_ && !ended ? start_of_cycle(size_, reader.time()) : size_;
  return gsl::span(entries_).first(returned_);
}

}  // namespace wavescan
