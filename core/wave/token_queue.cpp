#include "core/wave/token_queue.hpp"

#include <algorithm>

namespace wavescan {
namespace {

const ShortTokens& short_tokens_of(Generation generation) {
  static constexpr ShortTokens gfx10(table_of<Generation::gfx10>);  // Those of gfx11 are the same.
  static constexpr ShortTokens gfx12(table_of<Generation::gfx12>);
  static constexpr ShortTokens gfx1250(table_of<Generation::gfx1250>);
  switch (generation) {
    case Generation::gfx9:  // It has no queue.
    case Generation::gfx10:
    case Generation::gfx11: break;
    case Generation::gfx12: return gfx12;
    case Generation::gfx1250: return gfx1250;
  }
  return gfx10;
}

bool matters(Kind kind, const Wanted& wanted) {
  using enum Kind;
  switch (kind) {
    case extension: return false;
    case valu_inst:
    case imm_one:
    case immediate:
    case wave_ready: return wanted.instructions;
    default: return !ShortTokens::passes_only_time(kind);
  }
}

}  // namespace

TokenQueue::TokenQueue(const TokenTable& table, const Wanted& wanted)
    : short_tokens_(&short_tokens_of(table.generation())),
      ready_is_late_(table.traits().wave_ready_is_late && wanted.instructions) {
  for (std::size_t kind = 0; kind < kept_.size(); ++kind) kept_[kind] = matters(static_cast<Kind>(kind), wanted);
  for (unsigned byte = 0; byte < meanings_.size(); ++byte) {
    const TokenShape& shape = table.shape(byte);
    meanings_[byte] = {wrapping_cast<std::uint8_t>(shape.delta(byte)),
                       static_cast<std::uint8_t>(keeps(shape.kind) ? 1 : 0), shape.kind};
  }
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
    const std::size_t first = start_of_cycle(size, time);
    if (size - first == most_overtaken) ++crowded_cycles_;
    for (; place > first; --place) {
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
  const ShortTokens& tables = *short_tokens_;
  do {
    const std::size_t key = first_bits % ShortTokens::keys;
    if (const unsigned bits = tables.step_bits[key]; bits != 0) [[likely]] {
      const std::uint64_t word = first_bits >> tables.leads[key].bits;
      // The next step's bits come from a load at this one, which need not wait for this one's length.
      static_assert(2 * ShortTokens::longest_step <= 60);
      first_bits = block.word(at / 8) >> at % 8 >> bits;
      at += bits;
      const Meaning& token = meanings_[word & 0xFFU];
      time.value = wrapping_add<std::uint64_t>(time.value, tables.leads[key].delta + std::uint64_t{token.delta});
      Entry& entry = entries_[size % capacity];
      size += token.kept;
      entry.set(token.kind, word, time);
      continue;
    }

    const std::uint64_t word = block.word(at / 8) >> at % 8;
    const TokenShape& shape = reader.table->shape(word);
    const std::size_t next = at + std::size_t{4} * shape.nibbles;
    if (4U * shape.nibbles + at % 8 > 64 || next >= end || shape.kind == Kind::wave_start_ext || size >= enough) break;
    time.value = wrapping_add(time.value, reader.table->delta(word));
    size = add(size, shape.kind, word, time, {origin + at / 4});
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
  bool ended = false;
  while (size_ < enough) {
    if (!reader.cursor.extension_open && read_block(reader, window)) continue;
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
