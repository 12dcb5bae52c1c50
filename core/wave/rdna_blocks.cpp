#include "core/wave/rdna_blocks.hpp"

namespace wavescan {
namespace {

// An event has 21 bits for its time since the epoch. A block starts within the first 2^20 cycles, so it may last
// another 2^20. That is enough for its short deltas, at most 511 cycles per 6 nibbles, plus `gaps_of_block`.
constexpr std::uint64_t epoch_cycles = std::uint64_t{1} << 20U;
constexpr std::uint64_t gaps_of_block = std::uint64_t{1} << 18U;
static_assert((RdnaBlock::enough_nibbles + 3 * TokenMarks::lane_rows) / 6 * 511 + gaps_of_block < epoch_cycles &&
              2 * epoch_cycles - 1 == rdna_event::time.max() && RdnaBlock::most_held == most_overtaken);

/// 0 for the types that only the scalar rules know.
std::int32_t event_of(const InstructionType& type) {
  if (type.effect == InstructionType::Effect::barrier) return rdna_event::barrier;
  if (type.effect != InstructionType::Effect::issue || 2 * type.cycles > rdna_event::cycles.max()) return 0;
  return static_cast<std::int32_t>(rdna_event::cycles.put(type.cycles) | std::to_underlying(type.category));
}

std::size_t index_in(std::int32_t number) { return wrapping_cast<std::uint32_t>(number); }

}  // namespace

RdnaBlocks::RdnaBlocks(Memory& memory, const RdnaRoutines& routines, const TokenTable& table, bool ready_is_late)
    : routines_(&routines), table_(&table), framer_(routines, table), storage_(memory), ready_is_late_(ready_is_late) {}

Result<> RdnaBlocks::set_types(const InstructionTypes& types) {
  TRY(storage_.make())->kept.back().kind = Kind::valu_inst;
  RdnaBlock& columns = storage_->block;
  for (std::size_t op = 0; op < columns.type_bytes[0].size(); ++op) {
    columns.types[op] = event_of(types[op]);
    columns.type_bytes[0][op] = wrapping_cast<std::uint8_t>(columns.types[op]);
    columns.type_bytes[1][op] = wrapping_cast<std::uint8_t>(columns.types[op] >> 8);
  }
  if (reached_ == released_) return {};
  listed_ = routines_->classify(columns, reached_ + 1, released_);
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
  std::ranges::fill(gsl::span(storage_->block.times).first(events_), 1);
}

// Blocks.

void RdnaBlocks::keep_held() {
  RdnaBlock& columns = storage_->block;
  for (std::size_t from = released_; from < events_; ++from) {
    columns.words[from - released_] = columns.words[from];
    columns.times[from - released_] = columns.times[from];
  }
  events_ -= released_;
  released_ = reached_ = listed_ = 0;
}

// The rare tokens among the held events are read now, since the window may be gone when their turn comes.
void RdnaBlocks::keep_rare() {
  auto& [columns, kept] = *storage_;
  for (std::size_t event = released_; event < events_; ++event) {
    const auto word = wrapping_cast<std::uint32_t>(columns.words[event]);
    if (word % 16 != RdnaBlock::rare_tag || (word & is_kept) != 0) continue;
    next_kept_ = (next_kept_ + 1) % most_kept;
    kept[next_kept_] = rare_of(word);
    columns.words[event] = static_cast<std::int32_t>(is_kept + 16 * next_kept_) + RdnaBlock::rare_tag;
  }
}

// The block may end before one of the tokens that have them.
void RdnaBlocks::add_long_deltas() {
  RdnaBlock& columns = storage_->block;
  const std::size_t count = routines_->find_deltas(columns, framed_.tokens);
  std::uint64_t gaps = 0;
  allowed_ = std::min(2 * allowed_, RdnaBlock::enough_nibbles);
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t token = index_in(columns.listed[index]);
    const std::size_t place = framed_.place_of(columns.notes[token]);
    const std::uint64_t word = load_at_nibble(window_, place);
    const Kind kind = table_->shape(word).kind;
    std::uint64_t delta = table_->delta(word);
    // The epoch has been moved over a long gap at the block's start.
    if (delta > gaps_of_block && place == framed_.start) delta = 0;
    gaps += kind == Kind::timestamp ? delta : 0;
    if (gaps > gaps_of_block) [[unlikely]] {
      framed_.end_before(token, columns);
      const std::size_t length = place - framed_.start;
      allowed_ = std::min(length + length / 2 + 1, RdnaBlock::enough_nibbles);
      return;
    }
    columns.deltas[token] += static_cast<std::int32_t>(delta);
    if (passes_only_time(kind)) columns.token_words[token] = 0;
  }
}

void RdnaBlocks::put_ready_first(std::size_t count) {
  RdnaBlock& columns = storage_->block;
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t from = index_in(columns.listed[index]);
    const std::int32_t word = columns.words[from];
    const std::int32_t time = columns.times[from];
    const std::size_t furthest = saturating_subtract(from, most_overtaken);
    std::size_t place = from;
    for (; place > furthest && columns.times[place - 1] == time + 1; --place)
      columns.words[place] = columns.words[place - 1];
    if (from - place == most_overtaken) ++crowded_cycles_;
    // The events that have moved all have one time.
    columns.times[from] = time + 1;
    columns.words[place] = word;
    columns.times[place] = time;
  }
}

void RdnaBlocks::follow_recent(std::size_t first) {
  RdnaBlock& columns = storage_->block;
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
  listed_ = routines_->classify(storage_->block, 0, count);
}

bool RdnaBlocks::read(TokenReader& reader, const Window& window) {
  keep_held();
  RdnaBlock& columns = storage_->block;
  window_ = window.bytes;
  origin_ = first_nibble(window.start);
  framed_ = framer_.frame(reader, window, allowed_, columns);
  add_long_deltas();

  const Cycles start{wrapping_add(reader.time().value, long_gap(reader, window))};
  EventJob job{framed_.tokens, ready_is_late_, events_, static_cast<std::int32_t>(start - epoch_)};
  routines_->list_events(columns, job);
  const std::size_t held = std::exchange(events_, job.events);
  const std::int32_t time = job.time;
  put_ready_first(job.late);
  if (table_->traits().has_recency_codes) follow_recent(held);

  const NibbleOffset end{origin_.value + framed_.end};
  const bool has_moved = end != reader.cursor.position;
  reader.cursor = {end, (epoch_ + time).value, framed_.extension_open};
  const bool holds = ready_is_late_ && (has_moved || !window.last);
  release(holds ? start_of_cycle(events_, time, [&](std::size_t event) { return columns.times[event]; }) : events_);
  keep_rare();
  return has_moved;
}

}  // namespace wavescan
