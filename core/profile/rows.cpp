#include "core/profile/rows.hpp"

#include <bit>

#include "core/base/short_vectors.hpp"
#include "core/profile/pending.hpp"

namespace wavescan {
namespace {

constexpr std::size_t known_run_count = 64;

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

/// How many of the first elements of the two are equal.
[[gnu::flatten]] std::size_t common_length(gsl::span<const std::uint32_t> one, gsl::span<const std::uint32_t> other) {
  const std::size_t most = std::min<std::size_t>({one.size(), other.size(), UINT32_MAX - 1});
  one = one.first(most);
  other = other.first(most);
  std::size_t count = 0;
  for (; count + 8 <= most; count += 8) {
    const auto differing = [&](std::size_t at) {
      return vector_at<Uint64x2>(one, at) ^ vector_at<Uint64x2>(other, at);
    };
    const Uint64x2 back = differing(count + 4);
    if (const Uint64x2 both = back | differing(count); (both[0] | both[1]) != 0) break;
  }
  while (count < most && one[count] == other[count]) ++count;
  return count;
}

}  // namespace

Result<> ProfileRows::add_row(const Row& row, std::int32_t work) {
  TRY(sites_behind_.push(no_site));
  TRY(work_.resize(rows_.size() + 1 + column_slack));
  work_[rows_.size()] = work;
  return rows_.push(row);
}

Result<ProfileRows::Index> ProfileRows::row_of(const Wave& wave, std::uint32_t each) {
  const ProfileKey key{wave.entry, site::is_of_code(each) ? wave.instructions.pcs[site::line(each)] : Pc{},
                       site::category(each)};
  if (const Index* const known = by_key_.find(key)) return *known;
  if (!std::in_range<std::int32_t>(rows_.size())) return fail(Cause::budget_exceeded);
  const auto found = static_cast<Index>(rows_.size());
  const InstructionTraits* const traits = wave.code != nullptr ? wave.code->traits_at(key.pc) : nullptr;
  Row row{.site = each, .kind = time_kind_of(traits, key.category)};
  std::int32_t work = is_work(key.category) ? plain_work : 0;
  if (traits != nullptr) {
    if (raises_counters(*traits, key.category)) row.raises = traits->raises;
    if (work != 0 && traits->matrix_cycles != 0) work = traits->matrix_cycles;
    if (work == 0) {
      row.waits_for = traits->waits_for;
      row.drains = drained_by(*traits);
    }
  }
  if (std::exchange(entry_of_last_row_, key.entry) == key.entry && found > 1) sites_behind_.back() = each;
  TRY(add_row(row, work));
  TRY(by_key_.insert(key, found));
  return found;
}

Result<ProfileRows::Index> ProfileRows::row_after(Index last, const Wave& wave, std::uint32_t each) {
  Index found = rows_[last].next[1];
  if (rows_[found].site != each) found = TRY(row_of(wave, each));
  rows_[last].next = {found, rows_[last].next[0]};
  return found;
}

// Adds the rows of the records from `first` on that have no PC, and returns how many they are.
Result<ProfileRows::Index> ProfileRows::find_scattered(const Wave& wave, std::size_t first, Buffer<Index>& found) {
  const gsl::span<const std::uint32_t> all = wave.instructions.sites.subspan(first);
  const gsl::span<const std::uint32_t> sites = all.first(std::min(all.size(), Stint::most_records));
  const std::size_t before = found.size();
  TRY(found.resize_for_overwrite(before + sites.size()));
  const gsl::span<Index> rows = found.span().subspan(before, sites.size());
  std::size_t count = 0;
  for (; count < sites.size() && sites[count] < rows_without_pc_.size(); ++count) {
    Index& row = rows_without_pc_[sites[count]];
    if (row == 0) [[unlikely]] {
      row = TRY(row_of(wave, sites[count]));
    }
    rows[count] = row;
  }
  found.truncate(before + count);
  return static_cast<Index>(count);
}

Result<> ProfileRows::find_runs(const Wave& wave, HeldWave& held) {
  if (rows_.empty()) {
    TRY(known_runs_.resize(known_run_count));
    TRY(add_row({}, 0));
  }
  if (std::exchange(latest_entry_, wave.entry) != wave.entry) {
    rows_[0].next = {};
    rows_without_pc_ = {};
  }
  const gsl::span<const std::uint32_t> sites = wave.instructions.sites;
  Index row = 0;
  for (std::size_t index = 0; index < sites.size();) {
    if (sites[index] < rows_without_pc_.size()) {
      TRY(held.runs.push({Run::scattered, TRY(find_scattered(wave, index, held.scattered))}));
      index += held.runs.back().count;
      continue;
    }
    const std::uint32_t each = sites[index++];
    const Index usual = rows_[row].next[0];
    row = rows_[usual].site == each ? usual : TRY(row_after(row, wave, each));
    const bool goes_on = index < sites.size() && sites_behind_[row] == sites[index];
    const auto more =
        static_cast<Index>(goes_on ? common_length(sites_behind_.span().subspan(row), sites.subspan(index)) : 0);
    TRY(held.runs.push({row, more + 1}));
    row += more;
    index += more;
  }
  return {};
}

CounterSet ProfileRows::follow_counters(Run run, CounterSet raised) {
  if (run.row == Run::scattered) return raised;
  KnownRun& known = known_runs_[(run.row + 37 * std::size_t{run.count} + raised.members) % known_run_count];
  if (known.run.row == run.row && known.run.count == run.count && known.before == raised) return known.after;
  known = {run, raised};
  unsigned members = raised.members;
  for (Row& row : rows_.span().subspan(run.row, run.count)) {
    members |= row.raises.members;
    row.found_raised.members |= static_cast<std::uint16_t>(members & row.waits_for.members);
    members &= ~unsigned{row.drains.members};
  }
  return known.after = {static_cast<std::uint16_t>(members)};
}

TimeKind ProfileRows::kind_of(const ProfileKey& key) const {
  if (key.pc == Pc{}) return time_kind_of(nullptr, key.category);
  const Row& row = rows_[*by_key_.find(key)];
  return row.found_raised.empty() ? row.kind : time_kind_of(row.found_raised);
}

}  // namespace wavescan
