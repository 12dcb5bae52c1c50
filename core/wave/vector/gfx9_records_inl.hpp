// gfx9: from one wave's events and answers to its records. Compiled once per SIMD target, from routines.cpp alone.
//
// These are the rules of Gfx9Slot, for many events at once:
//
//   event       issued 100   stalled 104   issued 112   issued 116   immediate 200
//   answer      VALU 100                   LDS 120      message
//   finish      104                        124          116          204    a message finishes as it is issued
//   clipped     104                        116                       204    to the next issue
//   start       100                        104                       116    from the stall; from the finish before
//
// The message then loses its record.

HWY_INLINE Vector cycles_of(Vector keys) { return hn::ShiftLeft<2>(hn::ShiftRight<gfx9_key::tick_shift>(keys)); }

HWY_INLINE Mask has_code(Vector events, IssueCode code) {
  return (events & splat(gfx9_key::code_mask)) == splat(std::to_underlying(code));
}

HWY_INLINE std::size_t list_gfx9_entries(std::size_t count, RecordScratch& scratch) {
  const Pauses& pauses = scratch.pauses;
  Vector earlier_end = splat(never);
  return list_entries(count, scratch, [&](std::size_t at) HWY_ATTR {
    const auto lasting = [](WaveState state, Vector from, Vector to)
                             HWY_ATTR { return entry_where(to > from, state, to - from); };
    const Vector from = load(pauses.from, at);
    const Vector to = load(pauses.wait_end, at);
    return std::array{lasting(WaveState::exec, shift_on(to, earlier_end), from),
                      lasting(WaveState::stall, from, load(pauses.stall_end, at)),
                      lasting(WaveState::wait, load(pauses.wait_start, at), to)};
  });
}

/// Goes back through the records, each of which has its replay class above its category in `types`.
HWY_INLINE void find_replayable(Column<most_drained>& types, Gfx9RecordJob& job) {
  store(hn::Zero(tag), types, job.record_count);
  std::uint32_t missing = 0x7E;
  for (std::size_t end = (job.record_count + lanes - 1) / lanes * lanes; end != 0; end -= lanes) {
    const Vector classes = splat(1) << hn::ShiftRight<site::category_bits>(load(types, end - lanes));
    while (const std::uint64_t found = bits_of(tag, hn::TestBit(splat(missing), classes))) [[unlikely]] {
      const std::size_t after = end - lanes + static_cast<std::size_t>(std::bit_width(found));
      const auto replay_class = static_cast<unsigned>(types[after - 1] >> site::category_bits);
      job.replayable[replay_class] = after;
      missing &= ~(1U << replay_class);
    }
  }
}

WAVESCAN_ROUTINE void make_gfx9_records(const Gfx9SlotLists& lists, Gfx9RecordJob& job, RecordScratch& scratch) {
  // For each record the event before it, and from element 1 on the one after it. They matter if they are stalls.
  Column<most_drained>& preceding = scratch.passed[0];
  Column<most_drained>& following = scratch.passed[1];
  const bool is_stalled =
      (lists.events[job.first_event - 1] & gfx9_key::code_mask) == std::to_underlying(IssueCode::stalled);
  following[0] = lists.events[job.first_event - (is_stalled ? 1 : 0)];
  std::size_t count = 0;
  LaneBits is_record(0);
  Expects(job.end_event <= Gfx9SlotLists::capacity);
  for (std::size_t at = job.first_event, end = job.end_event; at < end; at += lanes) {
    is_record = LaneBits(~bits_of(tag, has_code(load(lists.events, at), IssueCode::stalled)));
    store_some(load(lists.events, at + 1), is_record, following, count + 1);
    store_some(load(lists.events, at - 1), is_record, preceding, count);
    count += count_of(is_record);
  }
  count -= surplus_of(is_record, job.end_event - job.first_event);

  static constexpr auto meanings = by_gfx9_type([](const Gfx9Type& type) {
    return std::to_underlying(type.category) | type.replay_class << site::category_bits;
  });
  Column<most_drained>& types = scratch.passed[2];
  // Times are multiples of 4, which leaves a finish room for two flags.
  constexpr std::int32_t of_message = 1;
  constexpr std::int32_t of_late_answer = 2;
  const Vector flags = splat(of_message | of_late_answer);
  const InstructionStore::Columns records = room_for(job, count);
  const Cycles epoch = job.epoch;
  const std::size_t first = job.first_record;
  Expects(first <= Gfx9SlotLists::capacity && count <= Gfx9SlotLists::capacity - first);
  const bool wants_pauses = job.wants_timeline;
  // The wave's earlier records enter as two lanes: a record that ends at `finish`, then a message at `free_from`.
  Vector earlier = choose(hn::FirstN(tag, lanes - 1), splat(job.finish), splat(job.free_from | of_message));
  std::uint64_t earlier_messages = 1;
  Vector latest_stall = splat(job.stall);
  std::size_t made = 0;
  std::size_t pauses = 0;
  Vector left = splat(count) - count_from(0);
  for (std::size_t at = 0; at < count; at += lanes, left = left - splat(lanes)) {
    const Mask inside = left > hn::Zero(tag);
    const Vector own = load(lists.records, first + at);
    const Vector answer = load(lists.answers, first + at);
    const Vector time = cycles_of(own);
    const Mask is_immediate = has_code(own, IssueCode::immediate);
    const Mask is_message = hn::AndNot(is_immediate, answer < hn::Zero(tag));
    const Mask is_typed = hn::AndNot(hn::Or(is_immediate, is_message), inside);
    const Vector next = load(lists.records, first + at + 1);
    const Mask is_late = hn::AndNot(is_immediate, get<gfx9_answer::was_last>(answer) == hn::Zero(tag));
    const Vector finish =
        choose(is_message, time, choose(is_immediate, time, hn::Max(cycles_of(answer), time)) + splat(4));
    const Vector marked =
        finish | hn::IfThenElseZero(is_message, splat(of_message)) | hn::IfThenElseZero(is_late, splat(of_late_answer));
    const Vector one_back = shift_in(marked, earlier);
    const Vector finish_before = hn::AndNot(flags, one_back);
    Vector free_from = finish_before;
    const LaneBits messages = hn::And(is_message, inside);
    if ((messages.bits | std::exchange(earlier_messages, messages.bits)) != 0) [[unlikely]] {
      const Vector two_back = hn::AndNot(flags, shift_in<2>(marked, earlier));
      free_from = choose(hn::TestBit(one_back, splat(of_message)), hn::Min(two_back, finish_before), finish_before);
    }
    earlier = marked;

    // An issue is charged with the latest stall since the last issue that has a type. One running maximum finds that
    // stall: a stall enters as its time plus 1 and an issue as its time, so an odd maximum is an uncharged stall.
    const Vector before_own = load(preceding, at);
    const Mask follows_stall = hn::And(has_code(before_own, IssueCode::stalled), inside);
    const Vector own_stall = choose(follows_stall, cycles_of(before_own) + splat(1), splat(long_ago));
    const Vector highest = running_max(choose(is_typed, time, own_stall));
    const Vector stall = hn::Max(shift_in(hn::Max(highest, latest_stall), latest_stall), own_stall);
    latest_stall = hn::Max(latest_stall, spread_last(highest));
    const Vector issue_start =
        choose(hn::TestBit(stall, splat(1)), hn::Max(stall - splat(1), hn::Min(free_from, time)), time);
    const Vector wait_start = choose(hn::TestBit(one_back, splat(of_late_answer)), time, hn::Min(finish_before, time));

    // An immediate that comes before the INST token does not clip.
    const Mask is_clipped = hn::AndNot(hn::And(is_late, has_code(next, IssueCode::immediate)), left > splat(1));
    const Vector end = choose(is_clipped, hn::Min(finish, cycles_of(next)), finish);
    RecordLanes found{.category = choose(is_immediate, splat(std::to_underlying(Category::immediate)),
                                         look_up(meanings, hn::ShiftRight<gfx9_answer::type.low>(answer))),
                      .start = choose(is_immediate, wait_start, issue_start)};
    found.stall = choose(is_immediate, finish, time) - found.start;
    found.duration = end - found.start;
    const LaneBits is_kept(~messages.bits);
    if (messages.bits != 0) [[unlikely]] {
      found = {compress(found.category, is_kept), compress(found.start, is_kept), compress(found.stall, is_kept),
               compress(found.duration, is_kept)};
    }
    store(found.category, types, made);
    found.category = found.category & splat(site::category_mask);
    store_records(found, records, epoch, made);
    made += count_of(is_kept);
    const LaneBits pausing = hn::Or(follows_stall, hn::And(is_immediate, inside));
    if ((!wants_pauses || pausing.bits == 0) && at != 0 && at + lanes < count) continue;

    const Vector change = choose(is_immediate, wait_start, time);
    const Vector from = choose(follows_stall, cycles_of(load(following, at)), change);
    const Vector to = choose(is_immediate, finish, time);
    store_some(from, pausing, scratch.pauses.from, pauses);
    store_some(hn::Max(change, own_stall - splat(1)), pausing, scratch.pauses.stall_end, pauses);
    store_some(change, pausing, scratch.pauses.wait_start, pauses);
    store_some(to, pausing, scratch.pauses.wait_end, pauses);
    pauses += count_of(pausing);
    if (at == 0) job.first_change = hn::GetLane(from);
    if (at + lanes >= count) job.last_change = lane(to, count - 1 - at);
  }
  job.record_count = made - surplus_of(LaneBits(~earlier_messages), count);
  if (wants_pauses) {
    job.pause_count = pauses;
    job.entry_count = list_gfx9_entries(pauses, scratch);
  }
  find_replayable(types, job);
  job.stall = hn::GetLane(latest_stall);
}
