// From the waves of one stream to totals per instruction.
#pragma once

#include <optional>

#include "core/base/function_ref.hpp"
#include "core/base/ordered_map.hpp"
#include "core/profile/overlap.hpp"
#include "core/profile/time_kind.hpp"
#include "core/profile/totals.hpp"
#include "core/wave/records.hpp"

namespace wavescan {

/// What one row sums over. Every coarser table is a sum of these.
struct ProfileKey {
  Pc entry;  ///< Of the waves, and so their kernel.
  Pc pc;     ///< All zero for the instructions that have none.
  Category category = Category::none;
  constexpr auto operator<=>(const ProfileKey&) const = default;
};

class Profile {
 public:
  explicit Profile(Memory& memory)
      : rows_(memory),
        sites_behind_(memory),
        work_(memory),
        sums_(memory),
        exposed_(memory),
        by_key_(memory),
        wrong_code_(memory),
        unfinished_(memory),
        simds_{Overlap(memory), Overlap(memory), Overlap(memory), Overlap(memory)} {}

  /// Takes waves or pieces as a Decoder delivers them, with its `earliest_open` for the wave's SIMD. One that is not
  /// `counted` adds to no row, but its work still hides the time of others. After an error the profile is of no use.
  [[nodiscard]] Result<> add(const Wave& wave, std::optional<Cycles> earliest_open, bool counted = true);
  /// After the last wave.
  void finish();

  /// In the order of their keys. If a wave did not fit its code, no row of its entry has a PC: the waves that fitted
  /// the same code did so by chance.
  [[nodiscard]] Result<> for_each_row(FunctionRef<Result<>(const ProfileKey&, const Totals&)> visit) const;
  /// For a key that `for_each_row` gave. Hand-written waits name every counter, so a wait goes by those that it found
  /// raised, if it ever found any.
  [[nodiscard]] TimeKind kind_of(const ProfileKey& key) const;
  /// If not, some hidden cycles count as exposed, so exposed time is an upper bound. See Overlap::is_exact.
  [[nodiscard]] bool is_exposure_exact() const;

 private:
  using RowIndex = std::uint32_t;
  static constexpr std::uint32_t no_site = site::category_mask;

  // Each pass over a wave has its own array of rows, so that the rows of a long loop stay in the first-level cache.

  /// Row 0 is what comes before a wave's first instruction, and matches no instruction.
  struct Row {
    std::uint32_t site = no_site;
    std::array<RowIndex, 2> next{};  ///< The last two rows that have followed it, other than the one behind it.
    TimeKind kind = TimeKind::unknown;
    CounterSet waits_for;
    CounterSet drains;  ///< Those of `waits_for` whose limit is 0.
    CounterSet found_raised;
  };
  struct Work {
    bool is_work = false;
    std::uint8_t matrix_cycles = 0;
    CounterSet raises;
  };

  /// How far a wave has come.
  struct Place {
    std::uint64_t reached = 0;
    std::uint64_t matrix_busy_until = 0;
    unsigned raised = 0;  ///< The counters that may be above 0.
  };

  [[nodiscard]] Result<> add_row(const Row& row, Work work);
  [[nodiscard]] Result<> find_rows(const Wave& wave, gsl::span<RowIndex> found);
  [[nodiscard]] Result<RowIndex> row_after(RowIndex last, const Wave& wave, std::uint32_t each);
  [[nodiscard]] Result<RowIndex> row_of(const Wave& wave, std::uint32_t each);
  template <bool Counted>
  void sum(const InstructionList& list, std::uint64_t reached, HeldWave& held);
  [[nodiscard]] Result<> mark_work(const InstructionList& list, Place& place, HeldWave& held);
  [[nodiscard]] Result<> mark_long_work(Work work, std::uint64_t issue, std::uint64_t reached, std::uint64_t end,
                                        std::uint64_t& matrix_busy_until, HeldWave& held);

  Buffer<Row> rows_;
  /// For row i, the site of row i + 1 if both have the same entry. Nearly always the next instruction has that row.
  Buffer<std::uint32_t> sites_behind_;
  Buffer<Work> work_;
  Buffer<Totals> sums_;  ///< But for `exposed`, which is counted later.
  Buffer<std::uint64_t> exposed_;
  OrderedMap<ProfileKey, RowIndex> by_key_;
  OrderedMap<Pc, bool> wrong_code_;              ///< The entries of the waves that did not fit their code.
  OrderedMap<std::uint64_t, Place> unfinished_;  ///< By Wave::number.
  std::array<Overlap, 4> simds_;
  /// The entry of the latest wave. `rows_without_pc_` caches that entry's rows without a PC, by category.
  Pc latest_entry_;
  Pc entry_of_last_row_;
  std::array<RowIndex, 16> rows_without_pc_{};
  bool work_was_shortened_ = false;
};

}  // namespace wavescan
