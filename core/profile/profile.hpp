// From the waves of one stream to totals per instruction.
#pragma once

#include <optional>

#include "core/profile/overlap.hpp"
#include "core/profile/rows.hpp"

namespace wavescan {

class Profile {
 public:
  explicit Profile(Memory& memory, ScanBackend backend = best_backend())
      : routines_(profile_routines(backend)),
        rows_(memory),
        sums_(memory),
        recent_sums_{Recent(memory), Recent(memory), Recent(memory), Recent(memory), Recent(memory)},
        exposed_(memory),
        stint_runs_(memory),
        stint_(memory),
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
  [[nodiscard]] TimeKind kind_of(const ProfileKey& key) const { return rows_.kind_of(key); }
  /// If not, some hidden cycles count as exposed, so exposed time is an upper bound. See Overlap::is_exact.
  [[nodiscard]] bool is_exposure_exact() const;

 private:
  using Recent = Buffer<std::int32_t>;

  /// How far a wave has come.
  struct Place {
    std::uint64_t reached = 0;
    std::uint64_t matrix_busy_until = 0;
    CounterSet raised;  ///< The counters that may be above 0.
  };

  /// Those of a stint.
  struct Records {
    InstructionList list;
    RowList rows;
    gsl::span<std::uint64_t> ends;  ///< Of their shares, to be filled.
  };

  [[nodiscard]] Result<> take_records(const Wave& wave, Place& place, HeldWave& held);
  [[nodiscard]] Result<bool> take_stint(const Records& records, Place& place, HeldWave& held);
  [[nodiscard]] Result<> take_singly(const Records& records, Place& place, HeldWave& held);
  /// But for `exposed`, which is counted later.
  [[nodiscard]] Totals sum_of(std::size_t row) const;

  const ProfileRoutines* routines_;
  ProfileRows rows_;
  // By row. The routines add to `recent_sums_`, which go to `sums_` before they can overflow.
  Buffer<Totals> sums_;
  std::array<Recent, summed_measures.size()> recent_sums_;
  Buffer<std::uint64_t> exposed_;
  Buffer<Run> stint_runs_;
  AlignedBox<Stint> stint_;
  OrderedMap<Pc, bool> wrong_code_;              ///< The entries of the waves that did not fit their code.
  OrderedMap<std::uint64_t, Place> unfinished_;  ///< By Wave::number.
  std::array<Overlap, 4> simds_;
  bool work_was_shortened_ = false;
};

}  // namespace wavescan
