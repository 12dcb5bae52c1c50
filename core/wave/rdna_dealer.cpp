#include "core/wave/rdna_dealer.hpp"

#include <bit>

namespace wavescan {
namespace {

/// A list with this many events is drained before it gets more, so that it stays in the cache.
constexpr std::size_t long_list = 1024;
static_assert(long_list + RdnaBlock::most_events < most_drained);

constexpr std::int32_t reach = 1 << 26;

std::int32_t field(std::int32_t event, Bits place) {
  return place.as<std::int32_t>(wrapping_cast<std::uint32_t>(event));
}

}  // namespace

Result<> RdnaDealer::deal(std::size_t end, Slots slots) {
  const std::size_t first = std::exchange(dealt_, end);
  if (first >= end) return {};
  for (std::uint32_t named = routines_->named_slots(*block_, first, end); named != 0; named &= named - 1) {
    const auto index = static_cast<unsigned>(std::countr_zero(named));
    while (lists_.size() <= index) TRY(lists_.push(List(lists_.memory())));
    List& list = lists_[index];
    SlotEvents& events = *TRY(list.events.make());
    if (list.size >= long_list) TRY(drain(index, slots[index]));
    list.size = routines_->deal(*block_, first, end, index, events, list.size);
  }
  return {};
}

Result<> RdnaDealer::drain(std::size_t index, RdnaSlot& slot) {
  if (index >= lists_.size()) return {};
  List& list = lists_[index];
  for (std::size_t at = 1; at < list.size;) {
    const std::size_t taken = TRY(take_many(list, at, slot));
    if (taken == 0) TRY(take_singly((*list.events)[at], slot));
    at += std::max<std::size_t>(taken, 1);
  }
  list.size = 1;
  return {};
}

Result<> RdnaDealer::take_singly(std::int32_t event, RdnaSlot& slot) const {
  const Cycles time = epoch_ + field(event, rdna_event::time);
  const std::int32_t code = field(event, rdna_event::code);
  const std::int32_t cycles = field(event, rdna_event::cycles);
  if (code == rdna_event::ready) return slot.take_ready(time);
  if (code == rdna_event::wait) return slot.take_immediate(time);
  if (code == rdna_event::short_valu) return slot.take_short_valu(cycles, time);
  const InstructionType type = code == rdna_event::barrier
                                   ? InstructionType{InstructionType::Effect::barrier, Category::immediate, 1}
                                   : InstructionType{InstructionType::Effect::issue, static_cast<Category>(code),
                                                     static_cast<std::uint32_t>(cycles)};
  return slot.take_inst(type, 1, time, rules_.generation, rules_.quirks);
}

// Returns how many events the vector rules have taken.
Result<std::size_t> RdnaDealer::take_many(List& list, std::size_t first, RdnaSlot& slot) {
  SlotEvents& events = *list.events;
  OpenWave& wave = slot.wave;
  if (!slot.is_plain_from(epoch_ + field(events[first], rdna_event::time))) return 0;
  const std::optional<std::int32_t> since = since_epoch(wave.timeline.since(), epoch_, reach);
  const std::optional<std::int32_t> finish =
      wave.instructions.empty() ? never : since_epoch(wave.instructions.back().finish(), epoch_, reach);
  if (!since || !finish) return 0;
  // A run of READY events is not searched again and again.
  if (first > 1 && field(events[first - 1], rdna_event::code) == rdna_event::ready &&
      field(events[first], rdna_event::code) == rdna_event::ready) {
    return 0;
  }

  RecordScratch& scratch = *TRY(scratch_.make());
  RdnaRecordJob job{
      {.epoch = epoch_, .wants_timeline = rules_.wants_timeline}, first, list.size, *since, *finish, barriers_last()};
  // A barrier needs the event after it.
  if (job.barriers_last && field(events[job.end - 1], rdna_event::code) == rdna_event::barrier) --job.end;
  const std::int32_t before =
      std::exchange(events[first - 1], wave.timeline.state() == WaveState::stall ? rdna_event::ready : 0);
  for (std::size_t stop = 0; stop != job.end;) {
    if (stop != 0) job.end = stop;
    while (job.end > first && field(events[job.end - 1], rdna_event::code) == rdna_event::ready) --job.end;
    if (job.end == first) break;
    job.records = TRY(wave.instructions.room(job.end - first + column_slack));
    stop = routines_->make_records(events, job, scratch);
  }
  events[first - 1] = before;
  if (job.end == first) return 0;

  wave.instructions.add(job.record_count);
  records_made_ += job.record_count;
  TRY(wave.timeline.add_pauses(scratch, job, Timeline::Waits::joined));
  return job.end - first;
}

}  // namespace wavescan
