#include "core/wave/gfx9_dealer.hpp"

#include <bit>

namespace wavescan {
namespace {

using gfx9_key::code_mask;

/// A block begins within this many cycles of the epoch, and its keys then lie far below `never`.
constexpr std::int32_t gfx9_epoch_cycles = 1 << 22;
/// How old a slot's state may be for the vector rules.
constexpr std::int32_t reach_back = 1 << 23;
/// A list with this many events is drained before it gets more, so that it stays in the cache.
constexpr std::size_t gfx9_long_list = 640;
static_assert(gfx9_long_list + Gfx9Block::most_issues < Gfx9SlotLists::capacity &&
              Gfx9SlotLists::capacity < most_drained);

constexpr auto one_turn = static_cast<std::uint32_t>(gfx9_answer::quarters.put(1));

IssueCode code_of(std::int32_t event) { return static_cast<IssueCode>(event & code_mask); }

/// The slot's number among those of the CU. The SIMD lies just above the slot.
std::size_t slot_of_inst(std::uint64_t word) {
  constexpr Bits slot = gfx9_table.bits(Kind::inst, Field::wave);
  constexpr Bits simd = gfx9_table.bits(Kind::inst, Field::simd);
  static_assert(slot.width == 4 && simd.low == slot.low + slot.width);
  return (word & (slot.mask() | simd.mask())) >> slot.low;
}

/// The first element from `first` up to `end` that is greater than `key`.
template <std::size_t Size>
std::uint32_t first_after(const std::array<std::int32_t, Size>& keys, std::size_t first, std::size_t end,
                          std::int32_t key) {
  const gsl::span<const std::int32_t> some = gsl::span(keys).first(end).subspan(first);
  return static_cast<std::uint32_t>(
      first + static_cast<std::size_t>(std::upper_bound(some.begin(), some.end(), key) - some.begin()));
}

}  // namespace

Result<bool> Gfx9Dealer::read(Bytes bytes, Cycles now, Slots slots) {
  Gfx9Block& block = *TRY(block_.make());
  const std::int32_t cycles = since_epoch(now, epoch_, gfx9_epoch_cycles).value_or(-1);
  if (reached_ == 0 || cycles < gfx9_key::cycles(reached_) || cycles % 4 != 0) {
    TRY(catch_up(slots));
    epoch_ = now - 16;  // No lag then leads before it.
    reached_ = 0;
    last_issue_ = {};
  }
  block.key = std::max(reached_ & ~code_mask, gfx9_key::of_cycles(static_cast<std::int32_t>(now - epoch_)));
  reach(block.key);
  routines_->frame(bytes, block);
  routines_->prepare_insts(block);
  next_inst_ = 0;
  if (block.issues.count == 0) return true;

  std::array<std::uint32_t, 4> codes{};
  for (unsigned simd = 0; simd < codes.size(); ++simd) {
    const std::optional<std::uint32_t> named = routines_->deal_to_simd(block, simd, last_issue_[simd]);
    if (!named) return false;
    codes[simd] = gfx9_table.bits(Kind::issue, Field::slots).as<std::uint32_t>(*named);
  }
  for (std::size_t simd = 0; simd < codes.size(); ++simd) TRY(deal(simd, codes[simd], slots));
  return true;
}

Result<> Gfx9Dealer::deal(std::size_t simd, std::uint32_t codes, Slots slots) {
  const Gfx9Block::Issues& issues = block_->by_simd[simd];
  if (issues.count != 0) last_issue_[simd] = issues.keys[issues.count - 1];
  for (codes = (codes | codes >> 1U) & 0x5555'5555U; codes != 0; codes &= codes - 1) {
    const unsigned slot = static_cast<unsigned>(std::countr_zero(codes)) / 2;
    const std::size_t index = 16 * simd + slot;
    Progress& progress = progress_[index];
    if (progress.lists == nullptr) {
      TRY(lists_.push(AlignedBox<Gfx9SlotLists>(lists_.memory())));
      progress.lists = TRY(lists_.back().make());
    }
    if (progress.lists->event_count >= gfx9_long_list) {
      if (progress.answerable != 0) TRY(drain(progress, slots[index]));
      if (progress.answerable == 0 || progress.lists->event_count - progress.first_event >= gfx9_long_list / 2) {
        TRY(catch_up(index, slots[index]));
      }
      move_to_front(progress);
    }
    routines_->deal_to_slot(issues, slot, *progress.lists);
    if (progress.answerable != 0) progress.answerable = static_cast<std::uint32_t>(progress.lists->issue_count);
    waiting_ |= std::uint64_t{1} << index;
  }
  return {};
}

// Drops the used part of a slot's lists. The last used record stays as element 0.
void Gfx9Dealer::move_to_front(Progress& progress) {
  Gfx9SlotLists& lists = *progress.lists;
  const std::uint32_t events = std::exchange(progress.first_event, 1) - 1;
  const std::uint32_t records = std::exchange(progress.first_record, 1) - 1;
  const std::uint32_t issues = std::exchange(progress.next_issue, 1) - 1;
  lists.event_count -= events;
  lists.record_count -= records;
  lists.issue_count -= issues;
  for (std::size_t at = 1; at < lists.event_count; ++at) lists.events[at] = lists.events[at + events];
  for (std::size_t at = 0; at < lists.record_count + 2; ++at) lists.records[at] = lists.records[at + records];
  for (std::size_t at = 1; at < lists.issue_count; ++at) {
    lists.issues[at] = lists.issues[at + issues] - static_cast<std::int32_t>(records);
  }
}

// Answers the slot's oldest open issue, and moves the phase as Gfx9Waves::take_inst would, but from keys alone. The
// phase moves on in two cases: the issue is the wave's last record and overlaps the instruction before it, or two more
// records have come since the issue. In the usual case the token's key lies between `earliest` and `second_next`.
// `phase` is kept in the bits of gfx9_answer::quarters.
[[gnu::always_inline]] inline bool Gfx9Dealer::answer_one(const Gfx9Block& block, std::size_t inst, std::size_t place,
                                                          Progress& progress, std::uint32_t& phase) {
  const std::size_t issue = progress.next_issue;
  if (issue >= progress.answerable) [[unlikely]] {
    return false;
  }
  Gfx9SlotLists& lists = *progress.lists;
  const std::size_t before =
      wrapping_cast<std::uint32_t>(lists.issues[issue % Gfx9SlotLists::capacity]) % Gfx9SlotLists::capacity;
  const std::int32_t key = block.inst_keys[inst];
  const std::int32_t own = lists.records[before + 1];
  const std::int32_t next = lists.records[before + 2];
  const std::int32_t second_next = lists.records[before + 3];
  const bool may_overlap = own <= (progress.last_answer | ~gfx9_key::tick_mask);
  const std::int32_t earliest = __builtin_expect_with_probability(may_overlap, true, 0.5) ? next : own;
  if (key < earliest || key >= second_next) [[unlikely]] {
    if (key < own) return false;
    if (key >= second_next || code_of(lists.records[before]) == IssueCode::issued)
      phase = wrapping_add(phase, one_turn);
  }
  // 3 less the rotation, which is the phase plus the SIMD.
  const std::uint32_t quarters = ~wrapping_add(static_cast<std::uint32_t>(place), phase) & gfx9_answer::quarters.mask();
  lists.answers[before + 1] = progress.last_answer =
      block.inst_answers[inst] + static_cast<std::int32_t>(quarters) +
      (wrapping_cast<std::uint32_t>(key) < wrapping_cast<std::uint32_t>(next) ? 1 : 0);  // No key is negative.
  progress.next_issue = static_cast<std::uint32_t>(issue + 1);
  return true;
}

[[gnu::noinline]] std::size_t Gfx9Dealer::answer_plainly(std::size_t first, std::size_t end, std::uint32_t& phase) {
  const Gfx9Block& block = *block_;
  Expects(end <= block.inst_keys.size());
  std::size_t inst = first;
  std::uint32_t own_phase = phase;
#pragma GCC unroll 2
  for (; inst < end; ++inst) {
    const std::size_t place = wrapping_cast<std::uint32_t>(block.inst_slots[inst]) & (4 * Slots::extent - 4);
    Progress* progress = &progress_[place / 4];
    __asm__("" : "+r"(progress));  // GCC would work out the address anew for one of the fields.
    if (!answer_one(block, inst, place, *progress, own_phase)) break;
  }
  phase = own_phase;
  return inst;
}

// Refuses a message that directly follows another, since the vector rules look back over only one message.
bool Gfx9Dealer::answer_message(std::size_t index, std::uint32_t& phase) {
  Progress& progress = progress_[index];
  if (progress.next_issue >= progress.answerable) return false;
  const Gfx9SlotLists& lists = *progress.lists;
  const auto before = static_cast<std::size_t>(lists.issues[progress.next_issue]);
  if (code_of(lists.records[before]) == IssueCode::issued && progress.last_answer < 0) return false;
  // A message that is answered this late keeps its record, which only the scalar rules provide for.
  const std::size_t too_far = before + 1 + furthest_edit;
  if (too_far < lists.record_count && lists.records[too_far] <= block_->inst_keys[next_inst_]) return false;
  if (!answer_one(*block_, next_inst_, 4 * index, progress, phase)) return false;
  progress.last_message = lists.records[before + 1];
  return true;
}

std::optional<Gfx9Dealer::Inst> Gfx9Dealer::answer(std::size_t end, std::uint64_t& phase, Slots slots) {
  std::uint32_t turns = static_cast<std::uint32_t>(phase % 4) * one_turn;
  std::optional<Inst> left;
  while (!left && (next_inst_ = answer_plainly(next_inst_, end, turns)) < end) {
    const auto word = wrapping_cast<std::uint16_t>(block_->inst_words[next_inst_]);
    const std::size_t index = slot_of_inst(word);
    if (take_over(progress_[index], slots[index])) continue;
    const bool is_message = block_->inst_answers[next_inst_] < 0;
    if (!is_message || !answer_message(index, turns)) left = {word, reach(block_->inst_keys[next_inst_])};
    ++next_inst_;
  }
  phase = turns / one_turn;
  return left;
}

// The vector rules take a slot over if no issue awaits its INST token, and all that has happened to the wave lies
// before its next event, but not long before.
bool Gfx9Dealer::take_over(Progress& progress, const Gfx9Slot& slot) const {
  if (progress.answerable != 0 || progress.lists == nullptr || progress.first_event == progress.lists->event_count)
    return false;
  if (slot.mode != Gfx9Slot::Mode::running || slot.pending != 0) return false;
  Gfx9SlotLists& lists = *progress.lists;
  const Cycles next = epoch_ + gfx9_key::cycles(lists.events[progress.first_event]);
  const auto is_near = [&](Cycles time) {
    return since_epoch(time, epoch_, reach_back).has_value() && (time - epoch_) % 4 == 0;
  };
  const Timeline& timeline = slot.wave.timeline;
  const std::optional<Cycles> stall = slot.open_stall();
  if (!is_near(timeline.since()) || precedes(next, timeline.since()) || !precedes(slot.last_message, next))
    return false;
  if (stall && (!is_near(*stall) || !precedes(*stall, next))) return false;
  if (timeline.state() == WaveState::stall && stall != timeline.since()) return false;

  std::int32_t answer = long_ago;
  if (!slot.wave.instructions.empty()) {
    const Instruction last = slot.wave.instructions.back();
    const Cycles finish = last.finish();
    if (last.category() == Category::none || !precedes(last.time, next) || !is_near(finish) ||
        !is_near(later(finish, slot.last_message)))
      return false;
    if (precedes(slot.last_message, finish))
      answer = std::max(gfx9_key::of_cycles(static_cast<std::int32_t>(finish - epoch_) - 4), 0);
  }
  lists.records[progress.first_record - 1] = std::to_underlying(IssueCode::issued);
  progress.last_answer = answer;
  progress.answerable = static_cast<std::uint32_t>(lists.issue_count);
  return true;
}

// Makes the records that have been reached, up to the first issue without an answer.
Result<> Gfx9Dealer::drain(Progress& progress, Gfx9Slot& slot) {
  Gfx9SlotLists& lists = *progress.lists;
  const std::size_t unanswered = progress.next_issue < lists.issue_count
                                     ? static_cast<std::size_t>(lists.issues[progress.next_issue]) + 1
                                     : lists.record_count;
  const std::uint32_t first = progress.first_record;
  const std::uint32_t end = first_after(lists.records, first, unanswered, reached_);
  if (end == first) return {};
  RecordScratch& scratch = *TRY(scratch_.make());

  InstructionStore& records = slot.wave.instructions;
  Timeline& timeline = slot.wave.timeline;
  const auto relative = [&](Cycles time) { return static_cast<std::int32_t>(time - epoch_); };
  if (!records.empty()) clip(records, records.size() - 1, epoch_ + gfx9_key::cycles(lists.records[first]));
  const std::optional<Cycles> stall = slot.open_stall();
  Gfx9RecordJob job{{epoch_, TRY(records.room(end - first + column_slack)), wants_timeline_},
                    progress.first_event,
                    first_after(lists.events, progress.first_event, lists.event_count, lists.records[end - 1]),
                    first,
                    records.empty() ? long_ago : relative(records.back().finish()),
                    records.empty() ? never : relative(later(records.back().finish(), slot.last_message)),
                    stall ? relative(*stall) + 1 : long_ago};
  lists.events[job.first_event - 1] =
      timeline.state() == WaveState::stall
          ? gfx9_key::of_cycles(relative(timeline.since())) + std::to_underlying(IssueCode::stalled)
          : 0;
  routines_->make_records(lists, job, scratch);

  for (std::size_t type = 1; type < slot.replayable.size(); ++type) {
    if (job.replayable[type] != 0) slot.replayable[type] = records.size() + job.replayable[type];
  }
  if (progress.last_message != 0) slot.last_message = epoch_ + gfx9_key::cycles(progress.last_message);
  progress.first_event = static_cast<std::uint32_t>(job.end_event);
  progress.first_record = end;
  progress.last_message = 0;
  records.add(job.record_count);
  records_made_ += job.record_count;
  slot.stalls.clear();
  slot.first_stall = 0;
  if (job.stall % 2 != 0) TRY(slot.stalls.push(epoch_ + (job.stall - 1)));
  return timeline.add_pauses(scratch, job, Timeline::Waits::apart);
}

Result<> Gfx9Dealer::catch_up(std::size_t index, Gfx9Slot& slot) {
  Progress& progress = progress_[index];
  if (progress.lists == nullptr) return {};
  const Gfx9SlotLists& lists = *progress.lists;
  if (progress.answerable != 0 || take_over(progress, slot)) TRY(drain(progress, slot));
  progress.answerable = 0;
  for (; progress.first_event < lists.event_count && lists.events[progress.first_event] <= reached_;
       ++progress.first_event) {
    const std::int32_t event = lists.events[progress.first_event];
    TRY(slot.take_code(code_of(event), epoch_ + gfx9_key::cycles(event)));
    if (code_of(event) != IssueCode::stalled) ++progress.first_record;
    if (code_of(event) == IssueCode::issued) ++progress.next_issue;
  }
  if (progress.first_event == lists.event_count) {
    move_to_front(progress);
    waiting_ &= ~(std::uint64_t{1} << index);
  }
  return {};
}

Result<> Gfx9Dealer::catch_up(Slots slots) {
  for (std::uint64_t left = waiting_; left != 0; left &= left - 1) {
    const auto index = static_cast<std::size_t>(std::countr_zero(left));
    TRY(catch_up(index, slots[index]));
  }
  return {};
}

}  // namespace wavescan
