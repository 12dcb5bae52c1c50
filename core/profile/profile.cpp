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

Result<Profile::RowIndex> Profile::row_after(RowIndex last, const Wave& wave, const Instruction& instruction) {
  const auto category = static_cast<std::uint16_t>(instruction.category());
  RowIndex* const shortcut = instruction.has_pc() ? nullptr : &rows_without_pc_[category % rows_without_pc_.size()];
  RowIndex found = shortcut != nullptr ? *shortcut : rows_[last].next[1];
  if (rows_[found].pc != instruction.pc || rows_[found].category != category) {
    const ProfileKey key{wave.entry, instruction.pc, instruction.category()};
    if (const RowIndex* const known = by_key_.find(key)) {
      found = *known;
    } else {
      if (!std::in_range<RowIndex>(rows_.size())) return fail(Cause::budget_exceeded);
      found = static_cast<RowIndex>(rows_.size());
      const InstructionTraits* const traits = wave.code != nullptr ? wave.code->traits_at(key.pc) : nullptr;
      Row row{.pc = key.pc, .category = category, .kind = time_kind_of(traits, key.category)};
      if (traits != nullptr) {
        row.matrix_cycles = traits->matrix_cycles;
        row.raises = traits->raises;
        row.waits_for = traits->waits_for;
        row.drains = drained_by(*traits);
      }
      TRY(rows_.push(row));
      TRY(exposed_.push(0));
      TRY(by_key_.insert(key, found));
    }
  }
  if (shortcut != nullptr) *shortcut = found;
  rows_[last].next = {found, rows_[last].next[0]};
  return found;
}

Result<> Profile::add(const Wave& wave, std::optional<Cycles> earliest_open, bool counted) {
  if (rows_.empty()) {
    TRY(rows_.push({}));
    TRY(exposed_.push(0));
  }
  HeldWave held(rows_.memory());
  held.begin = wave.begin_time.value;
  if (counted) TRY(held.shares.reserve_more(wave.instructions.size()));
  if (std::exchange(latest_entry_, wave.entry) != wave.entry) {
    rows_[0].next = {};
    rows_without_pc_ = {};
  }
  if (wave.has_wrong_code() && wrong_code_.find(wave.entry) == nullptr) {
    TRY(wrong_code_.insert(wave.entry, *wave.stitch_failure));
  }

  std::uint64_t reached = held.begin;
  std::uint64_t matrix_busy_until = 0;
  unsigned raised = 0;
  RowIndex last = 0;
  for (const Instruction& instruction : wave.instructions) {
    const std::uint64_t time = instruction.time.value;
    const auto duration = cycles_or_zero(instruction.duration);
    const std::uint64_t stall = cycles_or_zero(instruction.stall());
    const std::uint64_t end = std::max(reached, saturating_add(time, duration));
    RowIndex index = rows_[last].next[0];
    if (rows_[index].pc != instruction.pc ||
        rows_[index].category != static_cast<std::uint16_t>(instruction.category())) [[unlikely]] {
      index = TRY(row_after(last, wave, instruction));
    }
    last = index;
    Row& row = rows_[index];
    raised |= row.raises.members;
    if (is_work(instruction.category())) {
      const std::uint64_t issue = saturating_add(time, stall);
      std::uint64_t from = std::max(reached, issue);
      std::uint64_t to = std::min(end, saturating_add(from, longest_work));
      if (to != end) work_was_shortened_ = true;
      from = std::max(from, matrix_busy_until);  // Those cycles are marked already.
      if (row.matrix_cycles != 0) {
        matrix_busy_until = matrix_end(matrix_busy_until, issue, row.matrix_cycles);
        to = std::max(to, matrix_busy_until);
      }
      TRY(held.add_work(from, to));
    } else {
      row.found_raised.members |= static_cast<std::uint16_t>(raised & row.waits_for.members);
      raised &= ~unsigned{row.drains.members};
    }
    if (counted) {
      Totals& sum = row.totals;
      ++sum.hits;
      sum.latency = wrapping_add(sum.latency, duration);
      sum.stall = wrapping_add(sum.stall, stall);
      sum.idle = wrapping_add(sum.idle, saturating_subtract(time, reached));
      sum.cycles = wrapping_add(sum.cycles, end - reached);
      TRY(held.shares.push({end, index}));
    }
    reached = end;
  }

  // A wave that has not begun yet begins after this one's end.
  const std::uint64_t now = wave.has_end ? wave.end_time.value : held.begin;
  const std::uint64_t horizon = earliest_open ? std::min(earliest_open->value, now) : now;
  return simds_[wave.simd % simds_.size()].add(std::move(held), horizon, exposed_.span());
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
