#include "core/wave/rdna_blocks.hpp"

namespace wavescan {
namespace {

// An event has 21 bits for its time since the epoch. A block starts within the first 2^20 cycles, so it may last
// another 2^20. That is enough for its short deltas, at most 511 cycles per 6 nibbles, plus `gaps_of_block`.
constexpr std::uint64_t epoch_cycles = std::uint64_t{1} << 20U;
constexpr std::uint64_t gaps_of_block = std::uint64_t{1} << 18U;
static_assert((RdnaBlock::enough_nibbles + 2 * RdnaBlock::group) / 6 * 511 + gaps_of_block < epoch_cycles &&
              2 * epoch_cycles - 1 == rdna_event::time.max() && RdnaBlock::most_held == most_overtaken);

TokenLengths lengths_of(const TokenTable& table) {
  TokenLengths lengths;
  for (std::size_t byte = 0; byte < lengths.by_byte.size(); ++byte) {
    const TokenShape& shape = table.shape(byte);
    const bool may_be_longer = shape.kind == Kind::wave_start_ext && table.has_extensions();
    lengths.by_byte[byte] = may_be_longer || shape.kind == Kind::unknown ? TokenLengths::unknown : shape.nibbles;
  }
  for (std::size_t low = 0, row = 0; low < 16; ++low) {
    TokenLengths::ByNibble by_high{};
    for (std::size_t high = 0; high < 16; ++high) by_high[high] = lengths.by_byte[16 * high + low];
    if (std::ranges::count(by_high, by_high[0]) != 16) {
      lengths.row_masks[row][low] = 0xFF;
      lengths.by_high[row++] = by_high;
      continue;
    }
    lengths.by_low[low] = by_high[0];
    if (const TokenShape& shape = table.shape(low); shape.nibbles <= 2 && passes_only_time(shape.kind)) {
      Expects(shape.delta_mask == 0 || shape.delta_shift == 4);
      lengths.filler_lengths[low] = shape.nibbles;
      lengths.filler_masks[low] = static_cast<std::uint8_t>(shape.delta_mask);
      lengths.filler_biases[low] = shape.delta_bias;
    }
  }
  return lengths;
}

/// 0 for the types that only the scalar rules know.
std::int32_t event_of(const InstructionType& type) {
  if (type.effect == InstructionType::Effect::barrier) return rdna_event::barrier;
  if (type.effect != InstructionType::Effect::issue || 2 * type.cycles > rdna_event::cycles.max()) return 0;
  return static_cast<std::int32_t>(rdna_event::cycles.put(type.cycles) | std::to_underlying(type.category));
}

std::size_t index_in(std::int32_t number) { return wrapping_cast<std::uint32_t>(number); }

}  // namespace

RdnaBlocks::RdnaBlocks(Memory& memory, const RdnaRoutines& routines, const TokenTable& table, bool ready_is_late)
    : routines_(&routines),
      table_(&table),
      lengths_(lengths_of(table)),
      storage_(memory),
      ready_is_late_(ready_is_late) {}

Result<> RdnaBlocks::set_types(const InstructionTypes& types) {
  if (storage_.empty()) TRY(storage_.add())->rare.back().kind = Kind::valu_inst;
  RdnaBlock& columns = storage_[0].block;
  for (std::size_t op = 0; op < columns.type_bytes[0].size(); ++op) {
    columns.types[op] = event_of(types[op]);
    columns.type_bytes[0][op] = wrapping_cast<std::uint8_t>(columns.types[op]);
    columns.type_bytes[1][op] = wrapping_cast<std::uint8_t>(columns.types[op] >> 8);
  }
  if (reached_ == released_) return {};
  listed_ = routines_->classify(columns, reached_ + 1, released_);
  next_listed_ = 0;
  return {};
}

// Epochs.

/// The delta of the next token, if that is whole and too long for a block; or else 0.
std::uint64_t RdnaBlocks::long_gap(const TokenReader& reader, const Window& window) const {
  const std::size_t at = window.index_of(reader.cursor.position);
  const Frame next =
      frame_token(*table_, reader.reading, load_at_nibble(window.bytes, at), reader.cursor.extension_open);
  return next.delta > gaps_of_block && at + next.nibbles <= 2 * window.bytes.size() ? next.delta : 0;
}

bool RdnaBlocks::needs_epoch(const TokenReader& reader, const Window& window) const {
  return !has_epoch_ || wrapping_subtract(reader.time().value, epoch_.value) >= epoch_cycles ||
         long_gap(reader, window) != 0;
}

void RdnaBlocks::release_held(const TokenReader& reader, const Window& window) {
  keep_held();
  release(long_gap(reader, window) != 0 ? events_ : 0);
}

// A WAVE_READY may go a cycle back, so the epoch lies one before the time.
void RdnaBlocks::begin_epoch(const TokenReader& reader, const Window& window) {
  keep_held();
  epoch_ = Cycles{wrapping_add(reader.time().value, long_gap(reader, window))} - 1;
  has_epoch_ = true;
  std::ranges::fill(gsl::span(storage_[0].block.times).first(events_), 1);
}

// Blocks.

void RdnaBlocks::keep_held() {
  auto& [columns, rare] = storage_[0];
  rare_count_ = 0;
  for (std::size_t from = released_; from < events_; ++from) {
    std::int32_t word = columns.words[from];
    if (index_in(word) % 16 == RdnaBlock::rare_tag) {
      rare[rare_count_] = rare[index_in(word) / 16];
      word = static_cast<std::int32_t>(16 * rare_count_++) + RdnaBlock::rare_tag;
    }
    columns.words[from - released_] = word;
    columns.times[from - released_] = columns.times[from];
  }
  events_ -= released_;
  released_ = reached_ = listed_ = next_listed_ = 0;
}

// Frames tokens while their length depends on more than their first byte, and all from `near_end` on.
void RdnaBlocks::frame_singly(ExtensionReading reading, std::size_t near_end, Framed& framed) {
  RdnaBlock& columns = storage_[0].block;
  while (framed.tokens < RdnaBlock::most_tokens && framed.end < RdnaBlock::enough_nibbles + RdnaBlock::group) {
    const std::uint64_t word = load_at_nibble(framed.bytes, framed.end);
    const bool is_plain = !framed.extension_open && lengths_.by_byte[word % 256] != TokenLengths::unknown;
    if (is_plain && framed.end < near_end) return;
    const Frame token = frame_token(*table_, reading, word, framed.extension_open);
    if (framed.end + token.nibbles > 2 * framed.bytes.size()) return;
    if (token.kind != Kind::extension && token.kind != Kind::nop) {
      columns.token_words[framed.tokens] = wrapping_cast<std::int32_t>(word);
      columns.filler_times[framed.tokens] = 0;
      columns.places[framed.tokens++] = static_cast<std::int32_t>(framed.end);
    }
    framed.end += token.nibbles;
    framed.extension_open = token.extension_open;
  }
}

RdnaBlocks::Framed RdnaBlocks::frame(const TokenReader& reader, const Window& window) {
  RdnaBlock& columns = storage_[0].block;
  const std::size_t start = window.index_of(reader.cursor.position);
  Framed framed{.bytes = window.bytes.subspan(start / 2),
                .origin = {reader.cursor.position.value - start % 2},
                .start = start % 2,
                .end = start % 2,
                .extension_open = reader.cursor.extension_open};
  // A group that starts from here on would read past the end.
  const std::size_t near_end = saturating_subtract(2 * framed.bytes.size(), 2 * RdnaBlock::group_bytes);
  const std::size_t stop = std::min(near_end, allowed_);
  while (true) {
    frame_singly(reader.reading, near_end, framed);
    if (framed.extension_open || framed.end >= stop || framed.tokens >= RdnaBlock::enough_tokens) return framed;
    FramingJob job{framed.bytes, stop, framed.end, framed.tokens};
    routines_->frame(lengths_, job, columns);
    framed.tokens = job.tokens;
    framed.end = job.is_stuck ? index_in(columns.places[--framed.tokens]) : job.place;
  }
}

// Gives the rare tokens their deltas, and keeps their whole words. The block may end before one of them.
void RdnaBlocks::take_rare(Framed& framed) {
  auto& [columns, rare] = storage_[0];
  const std::size_t count = routines_->find_deltas(columns, framed.tokens);
  const std::size_t room = rare_count_ + most_rare;
  std::uint64_t gaps = 0;
  allowed_ = std::min(2 * allowed_, RdnaBlock::enough_nibbles);
  for (const std::int32_t listed : gsl::span(columns.listed).first(count)) {
    const std::size_t token = index_in(listed);
    const std::size_t place = index_in(columns.places[token]);
    std::uint64_t word = load_at_nibble(framed.bytes, place);
    const TokenShape& shape = table_->shape(word);
    std::uint64_t delta = table_->delta(word);
    // The epoch has been moved over a long gap at the block's start.
    if (delta > gaps_of_block && place == framed.start) delta = 0;
    gaps += shape.kind == Kind::timestamp ? delta : 0;
    if (gaps > gaps_of_block || rare_count_ == room) [[unlikely]] {
      framed.tokens = token;
      framed.end = place;
      framed.extension_open = false;  // Or this token would have been an extension, or has closed it.
      allowed_ = std::min(place + place / 2 + 1, RdnaBlock::enough_nibbles);
      return;
    }
    columns.deltas[token] = static_cast<std::int32_t>(delta);
    if (shape.nibbles > 16) word = load_at_nibble(framed.bytes, place + 2);
    columns.token_words[token] =
        passes_only_time(shape.kind) ? 0 : static_cast<std::int32_t>(16 * rare_count_) + RdnaBlock::rare_tag;
    rare[rare_count_++] = {word, {framed.origin.value + place}, shape.kind};
  }
}

void RdnaBlocks::put_ready_first(std::size_t first) {
  RdnaBlock& columns = storage_[0].block;
  const std::size_t count = routines_->find_late(columns, first, events_);
  for (const std::int32_t listed : gsl::span(columns.listed).first(count)) {
    std::size_t place = index_in(listed);
    const std::int32_t word = columns.words[place];
    const std::int32_t time = columns.times[place];
    const std::size_t start = start_of_cycle(place, time + 1, [&](std::size_t event) { return columns.times[event]; });
    if (place - start == most_overtaken) ++crowded_cycles_;
    for (; place > start; --place) {
      columns.words[place] = columns.words[place - 1];
      columns.times[place] = columns.times[place - 1];
    }
    columns.words[place] = word;
    columns.times[place] = time;
  }
}

void RdnaBlocks::follow_recent(std::size_t first) {
  RdnaBlock& columns = storage_[0].block;
  for (std::int32_t& word : gsl::span(columns.words).first(events_).subspan(first)) {
    const std::size_t own = index_in(word) % (1U << RdnaBlock::recent_slot.low);
    const Kind kind = table_->shape(own).kind;
    if (kind != Kind::inst && kind != Kind::valu_inst) continue;
    const std::uint8_t slot = recent_.follow(kind, own);
    word =
        static_cast<std::int32_t>(slot != RecentWaves::unknown ? own | RdnaBlock::recent_slot.put(slot) : unknown_valu);
  }
}

void RdnaBlocks::release(std::size_t count) {
  released_ = count;
  listed_ = routines_->classify(storage_[0].block, 0, count);
}

bool RdnaBlocks::read(TokenReader& reader, const Window& window) {
  keep_held();
  RdnaBlock& columns = storage_[0].block;
  Framed framed = frame(reader, window);
  take_rare(framed);

  const Cycles start{wrapping_add(reader.time().value, long_gap(reader, window))};
  auto time = static_cast<std::int32_t>(start - epoch_);
  const std::size_t held = events_;
  events_ = routines_->list_events(columns, framed.tokens, held, time, ready_is_late_);
  if (ready_is_late_) put_ready_first(held);
  if (table_->traits().has_recency_codes) follow_recent(held);

  const NibbleOffset end{framed.origin.value + framed.end};
  const bool has_moved = end != reader.cursor.position;
  reader.cursor = {end, (epoch_ + time).value, framed.extension_open};
  const bool holds = ready_is_late_ && (has_moved || !window.last);
  release(holds ? start_of_cycle(events_, time, [&](std::size_t event) { return columns.times[event]; }) : events_);
  return has_moved;
}

}  // namespace wavescan
