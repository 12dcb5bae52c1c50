// The mistakes of AMD's decoder 0.1.6 that change a hardware trace, each of which can be switched on.
#pragma once

namespace wavescan {

/// All false gives the right answer. docs/drop-in.md has one row for each.
struct Quirks {
  /// Take gfx9's header version 4 for gfx942, though gfx950 and chips before gfx90a have other granules.
  bool chip_guessed_from_header = false;
  /// Believe a code-object size whose high half repeats its low half, as rocprofv2 writes them.
  bool marker_sizes_as_written = false;
  /// Ignore a code object that overlaps one loaded earlier, where the later one should replace it.
  bool first_overlap_wins = false;

  // Waves.
  /// On gfx10 and gfx11 end a barrier when the wave arrives at it.
  bool barrier_wait_counts_as_execution = false;
  /// On gfx11 give double-precision instructions fixed costs, whatever the header says.
  bool gfx11_fp64_rate_ignored = false;

  // Stitching.
  /// On gfx12, when deciding whether a barrier wait left a token, step over every other record, read on past jumps
  /// and traps, and expect a token of each later wait.
  bool barrier_lookahead_skips_records = false;
  /// On gfx12 expect `ds_bvh_*` to be traced as LDS.
  bool bvh_stack_is_lds = false;
  /// Do not accept a scalar memory instruction that is traced as an immediate.
  bool scalar_memory_never_immediate = false;
  /// Pass over instructions that do not fit the records, and keep the PCs that were found before a stop.
  bool wrong_code_tolerated = false;

  constexpr bool operator==(const Quirks&) const = default;
};

/// What gives the answers of release 0.1.6.
inline constexpr Quirks quirks_of_0_1_6{
    .chip_guessed_from_header = true,
    .marker_sizes_as_written = true,
    .first_overlap_wins = true,
    .barrier_wait_counts_as_execution = true,
    .gfx11_fp64_rate_ignored = true,
    .barrier_lookahead_skips_records = true,
    .bvh_stack_is_lds = true,
    .scalar_memory_never_immediate = true,
    .wrong_code_tolerated = true,
};

}  // namespace wavescan
