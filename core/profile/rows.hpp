// Which row of a profile each record of a wave adds to, and what is known of a row's instruction.
#pragma once

#include "core/base/function_ref.hpp"
#include "core/base/ordered_map.hpp"
#include "core/profile/summing.hpp"
#include "core/profile/time_kind.hpp"

namespace wavescan {

/// What one row sums over. Every coarser table is a sum of these.
struct ProfileKey {
  Pc entry;  ///< Of the waves, and so their kernel.
  Pc pc;     ///< All zero for the instructions that have none.
  Category category = Category::none;
  constexpr auto operator<=>(const ProfileKey&) const = default;
};

/// Rows are numbered as they are first met, so straight code has rows that follow one another.
class ProfileRows {
 public:
  using Index = std::uint32_t;

  explicit ProfileRows(Memory& memory)
      : rows_(memory), sites_behind_(memory), work_(memory), by_key_(memory), known_runs_(memory) {}

  /// Gives `held` the rows of the wave's records. It may add rows.
  [[nodiscard]] Result<> find_runs(const Wave& wave, HeldWave& held);
  /// Notes which counters each wait of the run finds raised. Takes those that may be above 0 before the run, and
  /// returns those after it.
  [[nodiscard]] CounterSet follow_counters(Run run, CounterSet raised);

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  /// By row, with `column_slack` more: see `plain_work`.
  [[nodiscard]] gsl::span<const std::int32_t> work() const { return work_.span(); }
  /// See Profile::kind_of.
  [[nodiscard]] TimeKind kind_of(const ProfileKey& key) const;
  /// In the order of their keys.
  [[nodiscard]] Result<> for_each(FunctionRef<Result<>(const ProfileKey&, Index)> visit) const {
    return by_key_.for_each(visit);
  }

 private:
  static constexpr std::uint32_t no_site = site::category_mask;

  /// Row 0 is what comes before a wave's first instruction, and matches no instruction.
  struct Row {
    std::uint32_t site = no_site;
    std::array<Index, 2> next{};  ///< The last two rows that have followed it, other than the one behind it.
    TimeKind kind = TimeKind::unknown;
    CounterSet raises;
    CounterSet waits_for;
    CounterSet drains;  ///< Those of `waits_for` whose limit is 0.
    CounterSet found_raised;
  };
  /// A run that `follow_counters` has been through. A loop brings the same few again and again.
  struct KnownRun {
    Run run;
    CounterSet before;
    CounterSet after;
  };

  [[nodiscard]] Result<> add_row(const Row& row, std::int32_t work);
  [[nodiscard]] Result<Index> find_scattered(const Wave& wave, std::size_t first, Buffer<Index>& found);
  [[nodiscard]] Result<Index> row_after(Index last, const Wave& wave, std::uint32_t each);
  [[nodiscard]] Result<Index> row_of(const Wave& wave, std::uint32_t each);

  Buffer<Row> rows_;
  /// For row i, the site of row i + 1 if both have the same entry. Nearly always the next instruction has that row.
  Buffer<std::uint32_t> sites_behind_;
  Buffer<std::int32_t> work_;
  OrderedMap<ProfileKey, Index> by_key_;
  Buffer<KnownRun> known_runs_;
  /// The entry of the latest wave. `rows_without_pc_` caches that entry's rows without a PC, by category.
  Pc latest_entry_;
  Pc entry_of_last_row_;
  std::array<Index, 16> rows_without_pc_{};
};

}  // namespace wavescan
