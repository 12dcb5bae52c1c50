// gfx10 and later: from one wave's events to its records. Compiled once per SIMD target, from routines.cpp alone.
//
// These are the rules of RdnaSlot::issue, wait and take_ready, for many events at once. A record depends only on the
// event before it, on the record before it, and on `since`, which is a running maximum:
//
//   event      VALU 10   READY 12   LDS 15   wait 40
//   since      10        12         15       41        a wait ends a cycle after its token
//   finish     11                   17       41
//   start      10                   12       17        after a READY from `since`; a wait from the finish before
//   pause                           12..15   17..41

HWY_INLINE Mask has_code(Vector events, std::int32_t code) { return get<rdna_event::code>(events) == splat(code); }

/// The first pass drops the READY events, and leaves what they mean with the instruction that follows.
struct RdnaInstructions {
  Column<most_drained>& events;
  Column<most_drained>& finishes;  ///< From element 1 on.
  Column<most_drained>& since;     ///< Twice its value before the event, plus 1 if the wave is stalled.
  Column<most_drained>& after;     ///< From element 1 on: its value after the next event, if that is a READY.
};

/// Returns `job.end`, or the number of a barrier that the wave leaves before it has come.
HWY_INLINE std::size_t list_instructions(const SlotEvents& events, RdnaRecordJob& job, const RdnaInstructions& to) {
  const std::size_t end = job.end;
  Expects(end <= most_drained);
  const Vector lasting = splat(job.barriers_last ? rdna_event::barrier : -1);
  std::size_t count = 0;
  LaneBits instructions(0);
  Vector reached = splat(job.since);
  for (std::size_t at = job.first; at < end; at += lanes) {
    const Vector own = load(events, at);
    const Vector next = load(events, at + 1);
    const Vector time = get<rdna_event::time>(own);
    const Mask is_wait = hn::Or(has_code(own, rdna_event::wait), has_code(own, rdna_event::barrier));
    Vector finish = time + choose(is_wait, splat(1), get<rdna_event::cycles>(own));
    Vector reach = choose(is_wait, finish, time);
    if (!hn::AllFalse(tag, get<rdna_event::code>(own) == lasting)) [[unlikely]] {
      const Mask lasts = hn::And(get<rdna_event::code>(own) == lasting, before(at, end));
      const Vector heard_of = get<rdna_event::time>(next) + hn::VecFromMask(tag, has_code(next, rdna_event::ready));
      if (const std::uint64_t odd = bits_of(tag, hn::And(lasts, heard_of < time)); odd != 0) {
        return at + static_cast<std::size_t>(std::countr_zero(odd));
      }
      finish = choose(lasts, heard_of, finish);
      reach = choose(lasts, heard_of + splat(1), reach);
    }
    const Vector highest = running_max(reach);
    const Vector since = hn::Max(highest, reached);
    const Vector since_before = shift_in(since, reached);
    reached = hn::Max(reached, spread_last(highest));

    instructions = LaneBits(~bits_of(tag, has_code(own, rdna_event::ready)));
    const Vector stalled = hn::VecFromMask(tag, has_code(load(events, at - 1), rdna_event::ready));
    store_some(own, instructions, to.events, count);
    store_some(finish, instructions, to.finishes, count + 1);
    store_some(since_before + since_before - stalled, instructions, to.since, count);
    store_some(hn::Max(since, get<rdna_event::time>(next)), instructions, to.after, count + 1);
    count += count_of(instructions);
  }
  job.record_count = count - surplus_of(instructions, end - job.first);
  return end;
}

// An entry begins where the state changes. So a stall that begins as the stall before ends has none, nor has a wait.
HWY_INLINE std::size_t list_rdna_entries(std::size_t count, RecordScratch& scratch) {
  const Pauses& pauses = scratch.pauses;
  Vector earlier_end = splat(pauses.from[0]);
  Vector earlier_state = hn::Zero(tag);
  const std::size_t entries = list_entries(count, scratch, [&](std::size_t at) HWY_ATTR {
    const auto code = [](WaveState state) HWY_ATTR { return splat(std::to_underlying(state)); };
    const Vector from = load(pauses.from, at);
    const Vector stall_end = load(pauses.stall_end, at);
    const Vector to = load(pauses.wait_end, at);
    const Vector last_state = choose(to > stall_end, code(WaveState::wait), code(WaveState::stall));
    const Vector resumed = shift_on(to, earlier_end);
    const Mask executes = from > resumed;
    const Mask stalls = stall_end > from;
    const Vector state = hn::IfThenZeroElse(executes, shift_on(last_state, earlier_state));
    return std::array{entry_where(executes, WaveState::exec, resumed),
                      entry_where(hn::And(stalls, state != code(WaveState::stall)), WaveState::stall, from),
                      entry_where(hn::And(to > stall_end, hn::Or(stalls, state != code(WaveState::wait))),
                                  WaveState::wait, stall_end)};
  });
  // So far each has its start in place of its duration.
  if (entries != 0) scratch.entries[entries] = pauses.wait_end[count - 1] * (1 << state_bits);
  for (std::size_t at = 0; at < entries; at += lanes) {
    const Vector own = load(scratch.entries, at);
    const Vector state = own & splat((1 << state_bits) - 1);
    const Vector next = hn::AndNot(splat((1 << state_bits) - 1), load(scratch.entries, at + 1));
    store(next - (own - state) + state, scratch.entries, at);
  }
  return entries;
}

WAVESCAN_ROUTINE std::size_t make_rdna_records(const SlotEvents& events, RdnaRecordJob& job, RecordScratch& scratch) {
  const RdnaInstructions listed{scratch.passed[0], scratch.passed[1], scratch.passed[2], scratch.passed[3]};
  const auto first_event = wrapping_cast<std::uint32_t>(events[job.first]);
  const bool is_stalled =
      rdna_event::code.as<std::int32_t>(wrapping_cast<std::uint32_t>(events[job.first - 1])) == rdna_event::ready;
  listed.finishes[0] = job.finish;
  listed.after[0] = is_stalled ? job.since : std::max(job.since, rdna_event::time.as<std::int32_t>(first_event));
  if (const std::size_t stop = list_instructions(events, job, listed); stop != job.end) return stop;

  NibbleTable categories{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  categories[rdna_event::short_valu] = std::to_underlying(Category::valu);
  categories[rdna_event::barrier] = std::to_underlying(job.barriers_last ? Category::message : Category::immediate);
  const Vector lasting = splat(job.barriers_last ? rdna_event::barrier : -1);
  const std::size_t count = job.record_count;
  const InstructionStore::Columns records = room_for(job, count);
  const Cycles epoch = job.epoch;
  const bool wants_pauses = job.wants_timeline;
  std::size_t pauses = 0;
  LaneBits pausing(0);
  for (std::size_t at = 0; at < count; at += lanes) {
    const Vector own = load(listed.events, at);
    const Vector time = get<rdna_event::time>(own);
    const Vector finish = load(listed.finishes, at + 1);
    const Vector state = load(listed.since, at);
    const Vector since = hn::ShiftRight<1>(state);
    const Mask stalled = hn::TestBit(state, splat(1));
    const Mask is_wait = hn::Or(has_code(own, rdna_event::wait), has_code(own, rdna_event::barrier));
    const Vector start = hn::Min(time, choose(is_wait, load(listed.finishes, at), choose(stalled, since, time)));
    store_records({look_up(categories, own), start, time - start, finish - start}, records, epoch, at);
    if (!wants_pauses && at != 0 && at + lanes < count) continue;

    const Vector stall_end = hn::Max(since, choose(is_wait, start, time));
    const Vector from = choose(stalled, load(listed.after, at), stall_end);
    const Vector heard_of = finish - hn::VecFromMask(tag, get<rdna_event::code>(own) == lasting);
    const Vector to = choose(is_wait, hn::Max(since, heard_of), stall_end);
    pausing = to > from;
    store_some(from, pausing, scratch.pauses.from, pauses);
    store_some(stall_end, pausing, scratch.pauses.stall_end, pauses);
    store_some(to, pausing, scratch.pauses.wait_end, pauses);
    pauses += count_of(pausing);
    if (at == 0) job.first_change = hn::GetLane(from);
    if (at + lanes >= count) job.last_change = lane(to, count - 1 - at);
  }
  if (wants_pauses) {
    job.pause_count = pauses - surplus_of(pausing, count);
    job.entry_count = list_rdna_entries(job.pause_count, scratch);
  }
  return job.end;
}
