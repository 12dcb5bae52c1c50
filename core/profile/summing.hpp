// What the profile's vector routines work on. They take a *stint* of a wave's records at a time, in 32 bits.
#pragma once

#include "core/profile/held_wave.hpp"
#include "core/profile/totals.hpp"
#include "core/scan/backend.hpp"
#include "core/wave/vector/columns.hpp"

namespace wavescan {

/// The measures that the routines sum.
inline constexpr std::array summed_measures{&Totals::hits, &Totals::latency, &Totals::stall, &Totals::idle,
                                            &Totals::cycles};

/// What a row's instruction does to an execution unit: nothing, this, or else it holds the matrix pipe for as many
/// cycles as its number says.
inline constexpr std::int32_t plain_work = -1;

/// No instruction issues for longer. The bound keeps a damaged duration from costing memory.
inline constexpr std::int32_t longest_work = 1024;

struct Stint {
  static constexpr std::size_t most_records = 1024;
  /// Stalls and durations lie below this, so a stint adds less than 2^31 to any sum.
  static constexpr std::uint64_t longest_record = std::uint64_t{1} << 20U;
  /// Times count from a base, and lie below this.
  static constexpr std::uint64_t reach = std::uint64_t{1} << 29U;

  Column<most_records> times;
  Column<most_records> stalls;
  Column<most_records> durations;
  Column<most_records> ends;  ///< Of the records' shares, from element 1 on. The first is where the stint begins.
  /// That of each record's row. For a matrix instruction, Profile then puts here when the pipe is done with it.
  Column<most_records> work;
  Column<most_records> listed;
  // The stretches in which the wave is at work.
  Column<most_records> work_starts;
  Column<most_records> work_ends;
  std::size_t count;
};

struct SumJob {
  RowList rows;  ///< Of the stint's records.
  /// By row, with `column_slack` more. The sums lie below 2^31.
  gsl::span<const std::int32_t> work;
  std::array<gsl::span<std::int32_t>, summed_measures.size()> sums;
  bool counted = true;

  // Results.
  bool has_matrix_work = false;
  bool has_large_sum = false;  ///< One of them has reached 2^31.
};

struct ProfileRoutines {
  /// Fills the first four columns but for `ends[0]`, and gives `ends` the same in 64 bits.
  /// Returns false if a number is out of the stint's range.
  bool (*find_shares)(const InstructionList& list, std::uint64_t base, Stint& stint, gsl::span<std::uint64_t> ends);
  void (*add_to_rows)(SumJob& job, Stint& stint);
  /// Returns how many records it has listed.
  std::size_t (*list_matrix_work)(Stint& stint);
  /// The wave's work so far ends at `work_starts[0]`. Returns the number of stretches. The first may be empty.
  std::size_t (*list_work)(Stint& stint, bool& was_shortened);
  /// Marks the stretches from `first` on in a page that begins at `start`, as long as they are short and lie well
  /// inside it. Returns the number of the next.
  std::size_t (*mark_work)(const Stint& stint, std::size_t first, std::size_t end, std::int32_t start, CycleBits& page);
};

[[nodiscard]] const ProfileRoutines* profile_routines(ScanBackend backend);

}  // namespace wavescan
