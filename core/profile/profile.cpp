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

Result<Profile::RowIndex> Profile::row_of(const Wave& wave, std::uint32_t each) {
  const ProfileKey key{wave.entry, wave.instructions.pcs[site::line(each)], site::category(each)};
  if (const RowIndex* const known = by_key_.find(key)) return *known;
  if (!std::in_range<RowIndex>(rows_.size())) return fail(Cause::budget_exceeded);
  const auto found = static_cast<RowIndex>(rows_.size());
  const InstructionTraits* const traits = wave.code != nullptr ? wave.code->traits_at(key.pc) : nullptr;
  Row row{.site = each, .is_work = is_work(key.category), .kind = time_kind_of(traits, key.category)};
  if (traits != nullptr) {
    row.matrix_cycles = traits->matrix_cycles;
    row.raises = traits->raises;
    row.waits_for = traits->waits_for;
    row.drains = drained_by(*traits);
  }
  row.is_plain_work = row.is_work && row.matrix_cycles == 0 && row.raises.empty();
  if (std::exchange(entry_of_last_row_, key.entry) == key.entry && found > 1) rows_.back().site_behind = each;
  TRY(rows_.push(row));
  TRY(exposed_.push(0));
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
  gsl::span<const Row> rows = rows_.span();
  RowIndex row = 0;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const std::uint32_t each = sites[index];
    if (rows[row].site_behind == each) [[likely]] {
      ++row;
    } else if (const RowIndex next = rows[row].next[0]; rows[next].site == each) {
      row = next;
    } else {
      row = TRY(row_after(row, wave, each));
      rows = rows_.span();
    }
    found[index] = row;
  }
  return {};
}

// What is not simply an instruction that works for a few cycles. Its share runs from `place.reached` to `end`.
[[gnu::always_inline]] inline Result<> Profile::mark_work(Row& row, std::uint64_t issue, std::uint64_t end, Place& place, HeldWave& held) {
  place.raised |= row.raises.members;
  if (!row.is_work) {
    row.found_raised.members |= static_cast<std::uint16_t>(place.raised & row.waits_for.members);
    place.raised &= ~unsigned{row.drains.members};
    return {};
  }
  std::uint64_t from = std::max(place.reached, issue);
  std::uint64_t to = std::min(end, saturating_add(from, longest_work));
  if (to != end) work_was_shortened_ = true;
  from = std::max(from, place.matrix_busy_until);  // Those cycles are marked already.
  if (row.matrix_cycles != 0) {
    place.matrix_busy_until = matrix_end(place.matrix_busy_until, issue, row.matrix_cycles);
    to = std::max(to, place.matrix_busy_until);
  }
  return held.add_work(from, to);
}

template <bool Counted>
[[gnu::noinline]] Result<> Profile::sum(const InstructionList& all, Place& place, HeldWave& held) {
  const std::size_t count = all.size();
  const InstructionList list = all.first(count);
  const gsl::span<std::uint64_t> ends = held.ends.span().first(count);
  const gsl::span<const RowIndex> found = held.rows.span().first(count);
  const gsl::span<Row> rows = rows_.span();
  Place at = place;
  for (std::size_t index = 0; index < count; ++index) {
    Row& row = rows[found[index]];
    const std::uint64_t time = list.times[index];
    const auto stall = wrapping_cast<std::uint64_t>(list.stalls[index]);
    auto duration = wrapping_cast<std::uint64_t>(list.durations[index]);
    std::uint64_t issue = wrapping_add(time, stall);
    std::uint64_t finish = wrapping_add(time, duration);
    if ((time | stall | duration) >> 63U != 0) [[unlikely]] {
      duration = cycles_or_zero(list.durations[index]);
      issue = saturating_add(time, stall);
      finish = saturating_add(time, duration);
    }
    const std::uint64_t end = std::max(at.reached, finish);
    if constexpr (Counted) {
      Totals& sum = row.totals;
      ++sum.hits;
      sum.latency = wrapping_add(sum.latency, duration);
      sum.stall = wrapping_add(sum.stall, stall);
      sum.idle = wrapping_add(sum.idle, std::max(time, at.reached) - at.reached);
      sum.cycles = wrapping_add(sum.cycles, end - at.reached);
    }
    if (!row.is_plain_work || !held.add_short_work(std::max(at.reached, issue), end)) {
      TRY(mark_work(row, issue, end, at, held));
    }
    ends[index] = at.reached = end;
  }
  place = at;
  return {};
}

Result<> Profile::add(const Wave& wave, std::optional<Cycles> earliest_open, bool counted) {
  if (rows_.empty()) {
    TRY(rows_.push({}));
    TRY(exposed_.push(0));
  }
  if (wave.has_wrong_code() && wrong_code_.find(wave.entry) == nullptr) {
    TRY(wrong_code_.insert(wave.entry, *wave.stitch_failure));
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
  // The matrix pipe can outlast a piece. Those cycles go with the next, which must not take them for another wave's.
  TRY(held.add_work(place.reached, place.matrix_busy_until));
  TRY(counted ? sum<true>(list, place, held) : sum<false>(list, place, held));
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
    Totals totals = rows_[index].totals;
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
