#include "core/token/clock.hpp"

#include <algorithm>

namespace wavescan {

void Clock::observe(const Token& token, std::uint64_t elapsed) {
  if (open_ && open_->offset == token.offset) return;
  if (open_ && is_too_late(token.offset)) open_.reset();
  if (open_) {
    // Whichever of the two kinds comes next closes the reset, and its own delta does not count.
    if (is_waiting()) answer_with(token);
    correction_ = wrapping_subtract(correction_, token.table->delta(token.word));
    open_.reset();
  } else if (token.kind == Kind::misc) {
    open_ = OpenReset{.offset = token.offset, .time = stamp(elapsed), .searched = token.end()};
    ++unknown_gaps_;
  }
}

bool Clock::look_ahead(const Window& window, NibbleOffset next) {
  const TokenTable& table = token_table(Generation::gfx9);
  const NibbleOffset end = first_nibble(window.end());
  NibbleOffset& at = open_->searched;
  at = std::max(at, next);
  while (!is_too_late(at)) {
    const std::uint64_t word = load_at_nibble(window.bytes, window.index_of(at));
    const TokenShape& shape = table.shape(word);
    const Token token{.table = &table, .word = word, .offset = at, .kind = shape.kind, .nibbles = shape.nibbles};
    if (token.end() > end) {
      if (!window.last) return false;
      break;
    }
    if (is_moved_by(token)) {
      answer_with(token);
      return true;
    }
    at = token.end();
  }
  open_->answer = OpenReset::Answer::none;
  return true;
}

void Clock::answer_with(const Token& token) {
  if (token.kind != Kind::timestamp) {
    open_->answer = OpenReset::Answer::second_reset;
    return;
  }
  open_->answer = OpenReset::Answer::timestamp;
  open_->timestamp = token.word;

  // The first pair fixes the origin. As in AMD's decoder, it puts the reset one delta earlier than the sum said.
  const std::uint64_t value = token.get(Field::value);
  const bool is_first = !base_;
  if (is_first) base_ = wrapping_add(wrapping_subtract(value, open_->time.value), 4);
  // The free-running clock has 48 bits, and wraps every day or two. The gap is the shorter way round.
  const std::uint64_t wrapped = wrapping_subtract(wrapping_subtract(value, *base_), open_->time.value);
  const std::int64_t gap = wrapping_cast<std::int64_t>(wrapping_shift_left(wrapped, 16)) >> 16;
  if (is_first || gap >= 0) --unknown_gaps_;
  const std::uint64_t since_origin = wrapping_add(open_->time.value, wrapping_cast<std::uint64_t>(gap));
  if (wrapping_cast<std::int64_t>(since_origin) <= 0) return;
  if (gap < 0) ++steps_back_;
  correction_ = wrapping_add(correction_, wrapping_subtract(since_origin / 4 * 4, open_->time.value));
}

std::optional<std::uint64_t> Clock::anchor(std::uint64_t elapsed) const {
  if (!base_) return std::nullopt;
  const std::uint64_t now = wrapping_add(*base_, stamp(elapsed).value);
  return wrapping_subtract(now, 4) & token_table(Generation::gfx9).bits(Kind::timestamp, Field::value).max();
}

}  // namespace wavescan
