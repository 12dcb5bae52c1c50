// From a stint of records to its sums and its work. Compiled once per SIMD target, from simd.cpp alone.
//
// These are the rules of Profile::take_singly, for many records at once. For a stint that begins at 100:
//
//   time, stall, duration    110 2 20    120 0 4    135 10 10    145 0 4
//   end of its share         130         130        145          149        a running maximum of the finishes
//   idle, cycles             10 30       0 0        5 15         0 4        from the end before
//   work                     112..130               (a wait)     145..149   from the issue, or from the end before

constexpr hn::Repartition<std::uint64_t, Tag> wide_tag;
using WideVector = hn::Vec<decltype(wide_tag)>;

/// The low halves of a column's numbers, less `base`. `seen` gets all their bits.
template <class T>
HWY_INLINE Vector load_narrow(gsl::span<const T> column, std::size_t at, WideVector base, WideVector& seen) {
  const hn::Repartition<T, Tag> d;
  const WideVector upper = hn::BitCast(wide_tag, load(d, column, at + lanes / 2)) - base;
  const WideVector lower = hn::BitCast(wide_tag, load(d, column, at)) - base;
  seen = seen | upper | lower;
  return hn::ConcatEven(tag, hn::BitCast(tag, upper), hn::BitCast(tag, lower));
}

HWY_INLINE bool lies_below(WideVector seen, std::uint64_t power_of_two) {
  return hn::AllTrue(tag, hn::BitCast(tag, seen & hn::Set(wide_tag, ~(power_of_two - 1))) == hn::Zero(tag));
}

WAVESCAN_ROUTINE bool find_shares(const InstructionList& all, std::uint64_t base, Stint& stint,
                                  gsl::span<std::uint64_t> all_ends) {
  const std::size_t count = stint.count;
  Expects(count >= lanes && count <= Stint::most_records);
  const InstructionList list = all.first(count);
  const gsl::span<std::uint64_t> ends = all_ends.first(count);
  const WideVector none = hn::Zero(wide_tag);
  WideVector times_seen = none;
  WideVector lengths_seen = none;
  Vector reached = splat(stint.ends[0]);
  const auto take = [&](std::size_t at) HWY_ATTR {
    const Vector times = load_narrow(list.times, at, hn::Set(wide_tag, base), times_seen);
    const Vector durations = load_narrow(list.durations, at, none, lengths_seen);
    store(times, stint.times, at);
    store(durations, stint.durations, at);
    store(load_narrow(list.stalls, at, none, lengths_seen), stint.stalls, at);
    const Vector highest = running_max(times + durations);
    store(hn::Max(highest, reached), stint.ends, at + 1);
    store_wide(hn::Max(highest, reached), base, ends, at);
    reached = hn::Max(reached, spread_last(highest));
  };
  for (std::size_t at = 0; at + lanes <= count; at += lanes) take(at);
  // The last vector goes over some records again.
  reached = splat(stint.ends[count - lanes]);
  take(count - lanes);
  return lies_below(times_seen, Stint::reach) && lies_below(lengths_seen, Stint::longest_record);
}

/// As long as `job.work`, so that one check covers all.
HWY_INLINE decltype(SumJob::sums) sums_of(const SumJob& job) {
  const auto column = [&](std::size_t index) { return job.sums[index].first(job.work.size()); };
  return {column(0), column(1), column(2), column(3), column(4)};
}

/// Takes the records from `at` on singly. None is a matrix instruction.
WAVESCAN_ROUTINE void add_scattered(gsl::span<const std::uint32_t> rows, std::size_t at, SumJob& job, Stint& stint) {
  const gsl::span<const std::int32_t> all_work = job.work;
  const std::array sums = sums_of(job);
  const bool counted = job.counted;
  Expects(at <= Stint::most_records && rows.size() <= Stint::most_records - at);
  std::int32_t sums_seen = 0;
  for (std::size_t index = 0; index < rows.size(); ++index, ++at) {
    const std::size_t row = rows[index];
    stint.work[at] = all_work[row];
    if (!counted) continue;
    const std::int32_t reached = stint.ends[at];
    const std::array own{1, stint.durations[at], stint.stalls[at], std::max(stint.times[at], reached) - reached,
                         stint.ends[at + 1] - reached};
    WAVESCAN_UNROLLED
    for (std::size_t measure = 0; measure < own.size(); ++measure)
      sums_seen |= sums[measure][row] = wrapping_add(sums[measure][row], own[measure]);
  }
  if (sums_seen < 0) job.has_large_sum = true;
}

WAVESCAN_ROUTINE void add_to_rows(SumJob& job, Stint& stint) {
  const gsl::span<const std::int32_t> all_work = job.work;
  const std::array sums = sums_of(job);
  const gsl::span<const Run> runs = job.rows.runs;
  gsl::span<const std::uint32_t> scattered = job.rows.scattered;
  const bool counted = job.counted;
  Vector sums_seen = hn::Zero(tag);
  Vector most_work = hn::Zero(tag);
  std::size_t at = 0;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const std::size_t end = at + runs[index].count;
    Expects(end <= Stint::most_records);
    if (runs[index].row == Run::scattered) {
      add_scattered(scattered.first(end - at), at, job, stint);
      scattered = scattered.subspan(end - at);
      at = end;
    }
    for (std::size_t row = runs[index].row; at < end; at += lanes, row += lanes) {
      // What lies behind the run's end is written again by the next run.
      const Vector work = load(tag, all_work, row);
      store(work, stint.work, at);
      most_work = hn::Max(most_work, work);
      if (!counted) continue;

      const Vector reached = load(stint.ends, at);
      const std::array<Vector, summed_measures.size()> own{splat(1), load(stint.durations, at), load(stint.stalls, at),
                                                           hn::Max(load(stint.times, at), reached) - reached,
                                                           load(stint.ends, at + 1) - reached};
      const Mask inside = before(at, end);
      WAVESCAN_UNROLLED
      for (std::size_t measure = 0; measure < own.size(); ++measure) {
        const Vector sum = load(tag, sums[measure], row) + hn::IfThenElseZero(inside, own[measure]);
        store(sum, tag, sums[measure], row);
        sums_seen = sums_seen | sum;
      }
    }
    at = end;
  }
  store(hn::Zero(tag), stint.work, at);
  job.has_matrix_work = !hn::AllFalse(tag, most_work > hn::Zero(tag));
  job.has_large_sum = job.has_large_sum || !hn::AllFalse(tag, sums_seen < hn::Zero(tag));
}

WAVESCAN_ROUTINE std::size_t list_matrix_work(Stint& stint) {
  std::size_t count = 0;
  for (std::size_t at = 0, end = std::min(stint.count, Stint::most_records); at < end; at += lanes)
    count = list_lanes(load(stint.work, at) > hn::Zero(tag), splat(at), stint.listed, count);
  return count;
}

// Work that begins where the work before ends is one stretch with it. So only the gaps are listed: each ends one
// stretch and starts the next.
WAVESCAN_ROUTINE std::size_t list_work(Stint& stint, bool& was_shortened) {
  Vector covered = splat(stint.work_starts[0]);
  Vector longest = hn::Zero(tag);
  std::size_t gaps = 0;
  for (std::size_t at = 0, count = std::min(stint.count, Stint::most_records); at < count; at += lanes) {
    const Vector work = load(stint.work, at);
    const Vector from = hn::Max(load(stint.ends, at), load(stint.times, at) + load(stint.stalls, at));
    const Vector length = hn::IfThenZeroElse(work == hn::Zero(tag), load(stint.ends, at + 1) - from);
    longest = hn::Max(longest, length);
    const Vector end = hn::Max(from + hn::Min(length, splat(longest_work)), work);
    const Vector to = hn::IfThenElseZero(end > from, end);
    const Vector highest = running_max(to);
    const Vector covered_before = shift_in(hn::Max(highest, covered), covered);
    covered = hn::Max(covered, spread_last(highest));
    const LaneBits follows_gap = hn::Min(from, to) > covered_before;
    store_some(covered_before, follows_gap, stint.work_ends, gaps);
    store_some(from, follows_gap, stint.work_starts, gaps + 1);
    gaps += count_of(follows_gap);
  }
  stint.work_ends[gaps] = hn::GetLane(covered);
  if (!hn::AllFalse(tag, longest > splat(longest_work))) was_shortened = true;
  return gaps + 1;
}

// It is no vector routine, but gains as much from the target's shifts.
WAVESCAN_ROUTINE std::size_t mark_work(const Stint& stint, std::size_t first, std::size_t end, std::int32_t start,
                                       CycleBits& page) {
  Expects(end <= stint.work_starts.size());
  for (; first < end; ++first) {
    const auto from = wrapping_cast<std::uint32_t>(stint.work_starts[first] - start);
    const auto more = wrapping_cast<std::uint32_t>(stint.work_ends[first] - stint.work_starts[first] - 1);
    if (more >= 64 || from >= page_cycles - 64) break;
    const std::uint64_t ones = ~std::uint64_t{0} >> ~more % 64;
    page[from / 64] |= wrapping_multiply(ones, std::uint64_t{1} << from % 64);
    page[from / 64 + 1] = ones >> 1U >> ~from % 64;  // No later cycle is marked yet.
  }
  return first;
}
