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

}  // namespace

TokenQueue::TokenQueue(const TokenTable& table, const Wanted& wanted)
    : wanted_(wanted), ready_is_late_(table.generation() <= Generation::gfx11 && wanted.instructions) {
  for (unsigned byte = 0; byte < shortcuts_.size(); ++byte) {
    const TokenShape& shape = table.shape(byte);
    shortcuts_[byte] = shortcut_for(shape, 0);
    if (shape.kind != Kind::nop || shape.nibbles != 1 || !is_told_by_nibble(table, byte >> 4U)) continue;
    if (const Shortcut both = shortcut_for(table.shape(byte >> 4U), 4); both.bits != 0) shortcuts_[byte] = both;
  }
}

bool TokenQueue::keeps(Kind kind) const {
  using enum Kind;
  switch (kind) {
    case nop:
    case time:
    case medium_time:
    case alu_exec:
    case vmem_exec:
    case extension: return false;
    case inst: return wanted_.instructions || wanted_.other_simd;
    case valu_inst:
    case imm_one:
    case immediate:
    case wave_ready: return wanted_.instructions;
    default: return true;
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

void TokenQueue::read_short_tokens(TokenReader& reader, const Window& window) {
  const Bytes bytes = window.bytes;
  const std::size_t start = 4 * window.index_of(reader.cursor.position);
  const std::uint64_t origin = first_nibble(window.start).value;
  std::size_t at = start;  // In bits.
  std::uint64_t elapsed = reader.cursor.elapsed;
  std::size_t size = size_;
  std::uint64_t first_bits = load_at_nibble(bytes, at / 4);
  while (size < capacity && at / 8 + sizeof(std::uint64_t) <= bytes.size()) {
    const Shortcut& token = shortcuts_[first_bits & 0xFFU];
    if (token.bits == 0) break;
    const std::uint64_t word = first_bits >> token.nop_bits;
    // The next token's bits come from a load at this one, which need not wait for this one's length. It gives at
    // least 60 bits, and neither of the two is longer than 28.
    first_bits = load<std::uint64_t>(bytes, at / 8) >> at % 8 >> token.bits;
    const NibbleOffset offset{origin + at / 4};
    at += token.bits;
    elapsed = wrapping_add(elapsed, (word >> token.delta_shift & token.delta_mask) + token.delta_bias);
    Entry& entry = entries_[size];
    size += token.kept;
    entry.word = word;
    entry.time = {elapsed};
    entry.offset = offset;
    entry.kind = token.kind;
  }
  size_ = size;
  reader.cursor.position.value += (at - start) / 4;
  reader.cursor.elapsed = elapsed;
}

std::size_t TokenQueue::start_of_cycle(Cycles time) const {
  std::size_t start = size_;
  while (start > 0 && size_ - start < most_overtaken && entries_[start - 1].time == time) --start;
  return start;
}

void TokenQueue::add(const Token& token) {
  if (!keeps(token.kind)) return;
  const bool is_late = token.kind == Kind::wave_ready && ready_is_late_;
  const std::size_t place = is_late ? start_of_cycle(token.time) : size_;
  for (std::size_t i = size_++; i > place; --i) entries_[i] = entries_[i - 1];
  entries_[place] = {token.word, is_late ? token.time - 1 : token.time, token.offset, token.kind};
}

gsl::span<const TokenQueue::Entry> TokenQueue::next(TokenReader& reader, const Window& window) {
  for (std::size_t i = returned_; i < size_; ++i) entries_[i - returned_] = entries_[i];
  size_ -= returned_;
  bool ended = false;
  while (true) {
    if (!reader.cursor.extension_open) read_short_tokens(reader, window);
    if (size_ == capacity) break;
    const std::optional<Token> token = reader.next(window);
    if (!token) {
      ended = window.last;
      break;
    }
    add(*token);
  }
  returned_ = ready_is_late_ && !ended ? start_of_cycle(reader.time()) : size_;
  return gsl::span(entries_).first(returned_);
}

}  // namespace wavescan
