#include "core/profile/profile.hpp"

#include "core/code/traits.hpp"

namespace wavescan {
namespace {

/// No instruction issues for longer. The bound keeps a damaged duration from costing memory.
constexpr std::uint64_t longest_work = 1024;

/// Matrix instructions can issue in successive cycles and wait for the pipe, but no more than this many.
constexpr std::uint64_t longest_matrix_queue = 8;

/// When the matrix pipe is done with an instruction, if it is done with the wave's earlier ones at `free_from`.
std::uint64_t matrix_end(std::uint64_t free_from, std::uint64_t issue, std::uint64_t cycles) {
  const std::uint64_t end = saturating_add(std::max(free_from, issue), cycles);
  return std::max(free_from, std::min(end, saturating_add(issue, longest_matrix_queue * cycles)));
}

/// Whether the instruction keeps an execution unit busy, and so hides the time of other waves.
constexpr bool is_work(Category category) {
  using enum Category;
  switch (category) {
    case smem:
    case salu:
    case vmem:
    case flat:
    case lds:
    case valu:
    case jump:
    case next:
    case bvh: return true;
    case none:
    case immediate:
    case context:
    // A message lasts for as long as its wave sits at a barrier, or in `s_endpgm` until its stores are done.
    case message: return false;
  }
  return false;
}

CounterSet drained_by(const InstructionTraits& wait) {
  CounterSet drained;
  for (std::uint8_t index = 0; index < counter_count; ++index) {
    if (wait.limit(Counter{index}) == 0) drained.add(Counter{index});
  }
  return drained;
}

}  // namespace

Result<> Profile::add_row(const Row& row, Work work) {
  TRY(sites_behind_.push(no_site));
  TRY(work_.push(work));
  TRY(sums_.push({}));
  TRY(exposed_.push(0));
  return rows_.push(row);
}

Result<Profile::RowIndex> Profile::row_of(const Wave& wave, std::uint32_t each) {
  const ProfileKey key{wave.entry, site::is_of_code(each) ? wave.instructions.pcs[site::line(each)] : Pc{},
                       site::category(each)};
  if (const RowIndex* const known = by_key_.find(key)) return *known;
  if (!std::in_range<RowIndex>(rows_.size())) return fail(Cause::budget_exceeded);
  const auto found = static_cast<RowIndex>(rows_.size());
  const InstructionTraits* const traits = wave.code != nullptr ? wave.code->traits_at(key.pc) : nullptr;
  Row row{.site = each, .kind = time_kind_of(traits, key.category)};
  Work work{is_work(key.category)};
  if (traits != nullptr) {
    work.matrix_cycles = traits->matrix_cycles;
    work.raises = traits->raises;
    row.waits_for = traits->waits_for;
    row.drains = drained_by(*traits);
  }
  if (std::exchange(entry_of_last_row_, key.entry) == key.entry && found > 1) sites_behind_.back() = each;
  TRY(add_row(row, work));
  TRY(by_key_.insert(key, found));
  return found;
}

Result<Profile::RowIndex> Profile::row_after(RowIndex last, const Wave& wave, std::uint32_t each) {
  RowIndex* const shortcut = each < rows_without_pc_.size() ? &rows_without_pc_[each] : nullptr;
  RowIndex found = shortcut != nullptr ? *shortcut : rows_[last].next[1];
  if (rows_[found].site != each) found = TRY(row_of(wave, each));
  if (shortcut != nullptr) *shortcut = found;
  rows_[last].next = {found, rows_[last].next[0]};
  return found;
}

Result<> Profile::find_rows(const Wave& wave, gsl::span<RowIndex> found) {
  if (std::exchange(latest_entry_, wave.entry) != wave.entry) {
    rows_[0].next = {};
    rows_without_pc_ = {};
  }
  const gsl::span<const std::uint32_t> sites = wave.instructions.sites.first(found.size());
  gsl::span<const std::uint32_t> behind = sites_behind_.span();
  RowIndex row = 0;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const std::uint32_t each = sites[index];
    if (behind[row] == each) [[likely]] {
      ++row;
    } else if (const RowIndex next = rows_[row].next[0]; rows_[next].site == each) {
      row = next;
    } else {
      row = TRY(row_after(row, wave, each));
      behind = sites_behind_.span();
    }
    found[index] = row;
  }
  return {};
}

// Each instruction's share of its wave's life ends where it finishes, or where the share before ends.
template <bool Counted>
[[gnu::noinline]] void Profile::sum(const InstructionList& list, std::uint64_t reached, HeldWave& held) {
  const std::size_t count = list.size();
  const gsl::span<const std::uint64_t> times = list.times.first(count);
  const gsl::span<const std::int64_t> stalls = list.stalls.first(count);
  const gsl::span<const std::int64_t> durations = list.durations.first(count);
  const gsl::span<std::uint64_t> ends = held.ends.span().first(count);
  const gsl::span<const RowIndex> found = held.rows.span().first(count);
  const gsl::span<Totals> sums = sums_.span();
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint64_t time = times[index];
    auto duration = wrapping_cast<std::uint64_t>(durations[index]);
    std::uint64_t finish = wrapping_add(time, duration);
    if ((time | duration) >> 63U != 0) [[unlikely]] {
      duration = cycles_or_zero(durations[index]);
      finish = saturating_add(time, duration);
    }
    const std::uint64_t end = std::max(reached, finish);
    if constexpr (Counted) {
      Totals& sum = sums[found[index]];
      ++sum.hits;
      sum.latency = wrapping_add(sum.latency, duration);
      sum.stall = wrapping_add(sum.stall, wrapping_cast<std::uint64_t>(stalls[index]));
      sum.idle = wrapping_add(sum.idle, std::max(time, reached) - reached);
      sum.cycles = wrapping_add(sum.cycles, end - reached);
    }
    ends[index] = reached = end;
  }
}

// The instruction's share runs from `reached` to `end`.
[[gnu::noinline]] Result<> Profile::mark_long_work(Work work, std::uint64_t issue, std::uint64_t reached,
                                                   std::uint64_t end, std::uint64_t& matrix_busy_until,
                                                   HeldWave& held) {
  std::uint64_t from = std::max(reached, issue);
  std::uint64_t to = std::min(end, saturating_add(from, longest_work));
  if (to != end) work_was_shortened_ = true;
  from = std::max(from, matrix_busy_until);  // Those cycles are marked already.
  if (work.matrix_cycles != 0) {
    matrix_busy_until = matrix_end(matrix_busy_until, issue, work.matrix_cycles);
    to = std::max(to, matrix_busy_until);
  }
  return held.add_work(from, to);
}

[[gnu::noinline]] Result<> Profile::mark_work(const InstructionList& list, Place& place, HeldWave& held) {
  const std::size_t count = list.size();
  const gsl::span<const std::uint64_t> times = list.times.first(count);
  const gsl::span<const std::int64_t> stalls = list.stalls.first(count);
  const gsl::span<const std::uint64_t> ends = held.ends.span().first(count);
  const gsl::span<const RowIndex> found = held.rows.span().first(count);
  const gsl::span<const Work> all_work = work_.span();
  std::uint64_t reached = place.reached;
  unsigned raised = place.raised;
  WorkPage* page = nullptr;
  for (std::size_t index = 0; index < count; ++index) {
    const Work work = all_work[found[index]];
    const std::uint64_t end = ends[index];
    raised |= work.raises.members;
    if (work.is_work) [[likely]] {
      const std::uint64_t issue = saturating_add(times[index], wrapping_cast<std::uint64_t>(stalls[index]));
      if (work.matrix_cycles != 0 || page == nullptr || !page->mark_in_one_word(std::max(reached, issue), end))
          [[unlikely]] {
        TRY(mark_long_work(work, issue, reached, end, place.matrix_busy_until, held));
        page = held.work.empty() ? nullptr : &held.work.back();
      }
    } else {
      Row& row = rows_[found[index]];
      row.found_raised.members |= static_cast<std::uint16_t>(raised & row.waits_for.members);
      raised &= ~unsigned{row.drains.members};
    }
    reached = end;
  }
  place.reached = reached;
  place.raised = raised;
  return {};
}

Result<> Profile::add(const Wave& wave, std::optional<Cycles> earliest_open, bool counted) {
  if (rows_.empty()) TRY(add_row({}, {}));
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
  if (held.ends.size() < list.size()) TRY(held.ends.resize(list.size()));
  if (held.rows.size() < list.size()) TRY(held.rows.resize(list.size()));
  TRY(find_rows(wave, held.rows.span().first(list.size())));
  counted ? sum<true>(list, place.reached, held) : sum<false>(list, place.reached, held);
  // The matrix pipe can still be busy when a piece ends. Those cycles are marked as work of the next piece, so that
  // they do not look like another wave's.
  TRY(held.add_work(place.reached, place.matrix_busy_until));
  TRY(mark_work(list, place, held));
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

TimeKind Profile::kind_of(const ProfileKey& key) const {
  if (key.pc == Pc{}) return time_kind_of(nullptr, key.category);
  const Row& row = rows_[*by_key_.find(key)];
  return row.found_raised.empty() ? row.kind : time_kind_of(row.found_raised);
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
  TRY(by_key_.for_each([&](const ProfileKey& key, RowIndex index) -> Result<> {
    if (key.entry != entry) TRY(visit_sums());
    entry = key.entry;
    Totals totals = sums_[index];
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
