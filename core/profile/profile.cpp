#include "core/profile/profile.hpp"

namespace wavescan {
namespace {

/// Matrix instructions can issue in successive cycles and wait for the pipe, but no more than this many.
constexpr std::uint64_t longest_matrix_queue = 8;

/// When the matrix pipe is done with an instruction, if it is done with the wave's earlier ones at `free_from`.
std::uint64_t matrix_end(std::uint64_t free_from, std::uint64_t issue, std::uint64_t cycles) {
  const std::uint64_t end = saturating_add(std::max(free_from, issue), cycles);
  return std::max(free_from, std::min(end, saturating_add(issue, longest_matrix_queue * cycles)));
}

/// The routines take no fewer records than this.
constexpr std::size_t least_stint = 16;

}  // namespace

// Each instruction's share of its wave's life ends where it finishes, or where the share before ends.
Result<> Profile::take_singly(const Records& records, Place& place, HeldWave& held) {
  const InstructionList& list = records.list;
  std::size_t index = 0;
  return records.rows.for_each([&](std::size_t row) -> Result<> {
    const std::uint64_t time = list.times[index];
    const auto stall = wrapping_cast<std::uint64_t>(list.stalls[index]);
    const std::uint64_t duration = cycles_or_zero(list.durations[index]);
    const std::uint64_t reached = place.reached;
    const std::uint64_t end = records.ends[index++] = place.reached = std::max(reached, saturating_add(time, duration));
    if (held.shares != 0) sums_[row] += {1, duration, stall, std::max(time, reached) - reached, end - reached};
    const std::int32_t work = rows_.work()[row];
    if (work == 0) return {};

    const std::uint64_t issue = saturating_add(time, stall);
    std::uint64_t from = std::max(reached, issue);
    std::uint64_t to = std::min(end, saturating_add<std::uint64_t>(from, longest_work));
    if (to != end) work_was_shortened_ = true;
    from = std::max(from, place.matrix_busy_until);  // Those cycles are marked already.
    if (work != plain_work) {
      place.matrix_busy_until = matrix_end(place.matrix_busy_until, issue, wrapping_cast<std::uint8_t>(work));
      to = std::max(to, place.matrix_busy_until);
    }
    return held.add_work(from, to);
  });
}

// Returns false, and has added to no sum, unless the routines can take these records.
Result<bool> Profile::take_stint(const Records& records, Place& place, HeldWave& held) {
  const std::size_t count = records.list.size();
  const std::uint64_t covered = std::max(place.reached, place.matrix_busy_until);
  const std::uint64_t base = saturating_subtract(place.reached, Stint::reach / 2) / page_cycles * page_cycles;
  if (routines_ == nullptr || count < least_stint || covered - base >= Stint::reach || base > UINT64_MAX / 2) {
    return false;
  }
  Stint& stint = *TRY(stint_.make());
  const auto relative = [base](std::uint64_t time) { return static_cast<std::int32_t>(time - base); };
  const auto absolute = [base](std::int32_t time) { return base + wrapping_cast<std::uint32_t>(time); };
  stint.count = count;
  stint.ends[0] = relative(place.reached);
  if (!routines_->find_shares(records.list, base, stint, records.ends)) return false;
  place.reached = absolute(stint.ends[count]);

  SumJob job{records.rows, rows_.work(), {}, held.shares != 0};
  for (std::size_t measure = 0; measure < job.sums.size(); ++measure) job.sums[measure] = recent_sums_[measure].span();
  routines_->add_to_rows(job, stint);
  if (job.has_large_sum) {
    TRY(records.rows.for_each([&](std::size_t row) -> Result<> {
      sums_[row] = sum_of(row);
      for (Recent& recent : recent_sums_) recent[row] = 0;
      return {};
    }));
  }

  std::uint64_t busy_until = place.matrix_busy_until;
  for (std::size_t index = 0, end = job.has_matrix_work ? routines_->list_matrix_work(stint) : 0; index < end;
       ++index) {
    const auto at = wrapping_cast<std::uint32_t>(stint.listed[index]);
    const std::uint64_t issue = absolute(stint.times[at] + stint.stalls[at]);
    busy_until = matrix_end(busy_until, issue, wrapping_cast<std::uint8_t>(stint.work[at]));
    stint.work[at] = relative(busy_until);
  }
  place.matrix_busy_until = busy_until;

  stint.work_starts[0] = relative(covered);
  for (std::size_t index = 0, end = routines_->list_work(stint, work_was_shortened_); index < end;) {
    const std::uint64_t from = absolute(stint.work_starts[index]);
    const std::uint64_t to = absolute(stint.work_ends[index++]);
    if (from == to) continue;
    TRY(held.add_work(from, to));
    WorkPage& page = held.work.back();
    index = routines_->mark_work(stint, index, end, relative(page.index * page_cycles), page.bits);
  }
  return true;
}

Result<> Profile::take_records(const Wave& wave, Place& place, HeldWave& held) {
  TRY(rows_.find_runs(wave, held));
  if (sums_.size() < rows_.size()) {
    for (Buffer<std::int32_t>& recent : recent_sums_) TRY(recent.resize(rows_.work().size()));
    TRY(exposed_.resize(rows_.size()));
    TRY(sums_.resize(rows_.size()));
  }
  for (const Run run : held.runs.span()) place.raised = rows_.follow_counters(run, place.raised);

  gsl::span<const std::uint32_t> scattered = held.scattered.span();
  Run rest;
  for (std::size_t first = 0, next_run = 0; first < wave.instructions.size(); first += Stint::most_records) {
    const std::size_t count = std::min(wave.instructions.size() - first, Stint::most_records);
    std::size_t scattered_count = 0;
    stint_runs_.clear();
    for (std::size_t room = count; room != 0;) {
      if (rest.count == 0) rest = held.runs[next_run++];
      const auto part = static_cast<std::uint32_t>(std::min<std::size_t>(rest.count, room));
      TRY(stint_runs_.push({rest.row, part}));
      if (rest.row == Run::scattered) {
        scattered_count += part;
      } else {
        rest.row += part;
      }
      rest.count -= part;
      room -= part;
    }
    const Records records{wave.instructions.subspan(first).first(count),
                          {stint_runs_.span(), scattered},
                          held.ends.span().subspan(first)};
    if (!TRY(take_stint(records, place, held))) TRY(take_singly(records, place, held));
    scattered = scattered.subspan(scattered_count);
  }
  return {};
}

Result<> Profile::add(const Wave& wave, std::optional<Cycles> earliest_open, bool counted) {
  if (wave.has_wrong_code() && wrong_code_.find(wave.entry) == nullptr) {
    TRY(wrong_code_.insert(wave.entry, true));
  }
  const Place* const earlier = wave.is_first_piece() ? nullptr : unfinished_.find(wave.number);
  Place place = earlier != nullptr ? *earlier : Place{wave.begin_time.value};
  if (earlier != nullptr) unfinished_.erase(wave.number);

  Overlap& simd = simds_[wave.simd % simds_.size()];
  const InstructionList& list = wave.instructions;
  HeldWave held = simd.blank_wave();
  held.begin = place.reached;
  held.shares = counted ? list.size() : 0;
  TRY(held.ends.resize_for_overwrite(list.size()));
  // The matrix pipe can still be busy when a piece ends. Those cycles are marked as work of the next piece, so that
  // they do not look like another wave's.
  TRY(held.add_work(place.reached, place.matrix_busy_until));
  TRY(take_records(wave, place, held));
  if (wave.goes_on) {
    held.end_work(place.reached);
    TRY(unfinished_.insert(wave.number, place));
  }

  // A wave that has not begun yet begins after this one's last token.
  const std::uint64_t now = wave.has_end ? wave.end_time.value : wave.goes_on ? list.back().time.value : held.begin;
  const std::uint64_t horizon = earliest_open ? std::min(earliest_open->value, now) : now;
  return simd.add(std::move(held), horizon, exposed_.span());
}

void Profile::finish() {
  for (Overlap& simd : simds_) simd.finish(exposed_.span());
}

Totals Profile::sum_of(std::size_t row) const {
  Totals recent;
  for (std::size_t measure = 0; measure < summed_measures.size(); ++measure)
    recent.*summed_measures[measure] = wrapping_cast<std::uint32_t>(recent_sums_[measure][row]);
  return recent += sums_[row];
}

Result<> Profile::for_each_row(FunctionRef<Result<>(const ProfileKey&, const Totals&)> visit) const {
  // The rows of an entry come one after another. Those of wrong code are summed by category, and visited at its end.
  Pc entry;
  std::array<Totals, category_count> without_pc{};
  const auto visit_sums = [&]() -> Result<> {
    for (std::size_t category = 0; category < category_count; ++category) {
      if (without_pc[category].hits == 0) continue;
      TRY(visit({entry, {}, static_cast<Category>(category)}, std::exchange(without_pc[category], {})));
    }
    return {};
  };
  TRY(rows_.for_each([&](const ProfileKey& key, ProfileRows::Index index) -> Result<> {
    if (key.entry != entry) TRY(visit_sums());
    entry = key.entry;
    Totals totals = sum_of(index);
    totals.exposed = exposed_[index];
    if (totals.hits == 0) return {};  // Only waves that are not counted ran it.
    if (wrong_code_.find(entry) == nullptr) return visit(key, totals);
    without_pc[std::to_underlying(key.category)] += totals;
    return {};
  }));
  return visit_sums();
}

bool Profile::is_exposure_exact() const {
  return !work_was_shortened_ &&
         std::all_of(simds_.begin(), simds_.end(), [](const Overlap& simd) { return simd.is_exact(); });
}

}  // namespace wavescan
