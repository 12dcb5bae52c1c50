// The mistakes of AMD's decoder 0.1.6, each of which can be switched on.
#pragma once

namespace wavescan {

/// All false gives the right answer. docs/compatibility.md has one row for each.
struct Quirks {
  /// Take gfx9's header version 4 for gfx942, though gfx950 and chips before gfx90a have other granules.
  bool chip_guessed_from_header = false;
  /// Believe a code-object size whose high half repeats its low half, as rocprofv2 writes them.
  bool marker_sizes_as_written = false;
  /// Ignore a code object that overlaps one loaded earlier, where the later one should replace it.
  bool first_overlap_wins = false;
  /// On gfx9 know only the realtime packet that opens with the word 5, and read other packets' payloads as openers.
  bool only_plain_realtime_packets = false;

  // Waves.
  /// On gfx9 leave a raw address in a wave that ends after its code object's marker came.
  bool late_code_objects_missed = false;
  /// Deliver a wave at its end even if the target of its last jump is still to come.
  bool trailing_pc_dropped = false;
  /// Give no occupancy records to a wave of the traced SIMD that started before the trace.
  bool unstarted_target_waves_hidden = false;
  /// Start no wave from a WAVE_START_EXT.
  bool extended_starts_ignored = false;
  /// From gfx10 on make no record of the time that a wave spends in a trap or saved.
  bool context_switches_unlisted = false;
  /// On gfx10 and gfx11 end a barrier when the wave arrives at it.
  bool barrier_wait_counts_as_execution = false;
  /// On gfx11 give double-precision instructions fixed costs, whatever the header says.
  bool gfx11_fp64_rate_ignored = false;
  /// Read a double-precision rate of 0 in the header as 0 cycles, where it means 1.
  bool zero_fp64_rate_is_free = false;
  /// After packet loss make no end for a wave whose place is taken by another.
  bool lost_ends_not_replaced = false;
  /// Go on giving PCs to a wave of which tokens may be missing.
  bool pcs_guessed_after_loss = false;

  // Stitching.
  /// On gfx12 step over every other record when deciding whether a barrier wait left a token.
  bool barrier_lookahead_skips_records = false;
  /// Expect `s_waitcnt_vmcnt` and its kin, with a register operand, to be traced as immediates.
  bool counter_waits_are_immediate = false;
  /// On gfx12 expect `ds_bvh_*` to be traced as LDS.
  bool bvh_stack_is_lds = false;
  /// Do not accept a scalar memory instruction that is traced as an immediate.
  bool scalar_memory_never_immediate = false;
  /// Do not accept a `flat_*` instruction that is traced as vector memory.
  bool flat_never_vector_memory = false;
  /// Know none of the mnemonics that came after gfx12.
  bool new_mnemonics_unknown = false;
  /// On gfx12 give `v_mov_b64` one cycle, where it takes two.
  bool wide_moves_take_one_cycle = false;
};

/// What gives the answers of release 0.1.6.
inline constexpr Quirks quirks_of_0_1_6{
    .chip_guessed_from_header = true,
    .marker_sizes_as_written = true,
    .first_overlap_wins = true,
    .only_plain_realtime_packets = true,
    .late_code_objects_missed = true,
    .trailing_pc_dropped = true,
    .unstarted_target_waves_hidden = true,
    .extended_starts_ignored = true,
    .context_switches_unlisted = true,
    .barrier_wait_counts_as_execution = true,
    .gfx11_fp64_rate_ignored = true,
    .zero_fp64_rate_is_free = true,
    .lost_ends_not_replaced = true,
    .pcs_guessed_after_loss = true,
    .barrier_lookahead_skips_records = true,
    .counter_waits_are_immediate = true,
    .bvh_stack_is_lds = true,
    .scalar_memory_never_immediate = true,
    .flat_never_vector_memory = true,
    .new_mnemonics_unknown = true,
    .wide_moves_take_one_cycle = true,
};

}  // namespace wavescan
