// What sets the GPU generations apart. Code asks a row for a feature, and does not compare generations.
//
// A generation's larger tables lie in the layers that use them: token/formats.hpp, wave/instruction_types.cpp,
// code/opcodes.hpp and packet/register_table.hpp. A switch that selects one has no default.
#pragma once

#include <algorithm>

#include "core/base/target.hpp"

namespace wavescan {

/// Which counters a wave has for its outstanding memory operations.
enum class CounterScheme : std::uint8_t {
  shared,        ///< vm, lgkm and exp.
  stores_apart,  ///< vs too.
  one_per_kind,  ///< load, store, ds, km and more.
};

/// Where the fields of a PC sample's record lie.
enum class SampleLayout : std::uint8_t { none, gfx9, gfx12, gfx1250 };

struct GenerationTraits {
  Generation generation{};
  std::string_view name;

  // Tokens.
  /// The version that its HEADER token gives. 0 if the header is no token, but a word that the profiler puts in front.
  std::uint8_t header_version = 0;
  /// Tokens start at multiples of this.
  std::uint8_t token_unit_nibbles = 1;
  /// The unit of a token's time.
  std::uint8_t cycles_per_tick = 1;
  /// Tokens are 16-bit words about a whole CU, and not nibbles about one SIMD. The two kinds of stream each have their
  /// own scanner, wave decoder and register tokens.
  bool has_word_tokens = false;
  /// A TIMESTAMP gives the shader clock, and answers a TIME_RESET. Elsewhere it gives a gap or the realtime clock.
  bool has_clock_resets = false;
  /// A TIMESTAMP says what it holds by a type, and not by flags.
  bool has_typed_timestamps = false;
  /// A reading of the realtime clock can come twice.
  bool repeats_realtime = false;
  /// WAVE_START_EXT has a 40-bit and a 48-bit form.
  bool has_start_extensions = false;
  /// A start token with a count from 76 to 89 is neither a launch nor a context switch.
  bool has_reserved_start_counts = false;
  /// A VALU token codes its time and its wave together, the wave by how recently it issued.
  bool has_recency_codes = false;
  /// A shader-data token with the `exec` bit comes from no `s_ttracedata`.
  bool has_foreign_shader_data = false;
  /// A marker counts even if its token has the `compute` flag.
  bool flags_user_data_as_compute = false;

  // Waves.
  /// A `cu` is a WGP within a shader array.
  bool has_shader_arrays = true;
  bool has_wave32 = true;
  /// A wave gets as many SGPRs as it asks for, and not always 128.
  bool allocates_sgprs = false;
  /// Of COMPUTE_PGM_RSRC3, as tokens give it.
  std::uint8_t rsrc3_address = 0x28;
  /// Of a dimension's register. The bits above hold the size of the last, partial workgroup.
  std::uint8_t workgroup_size_bits = 16;
  /// WAVE_READY comes after the tokens that it explains.
  bool wave_ready_is_late = false;
  /// A code object's marker can come after a wave of it has ended.
  bool has_late_markers = false;
  /// An instruction that an empty EXEC skips is traced as an immediate.
  bool reports_masked_as_immediate = true;
  /// Two instructions of a wave can be traced in reverse order.
  bool reorders_records = false;
  /// A message in the middle of a wave leaves no record, unless the wave waits at it.
  bool drops_messages = false;
  /// The header can say that barrier waits are left out.
  bool can_omit_barrier_waits = false;

  // Instructions.
  CounterScheme counters{};
  /// Copies to and from LDS that run beside the wave, with the counters async and tensor.
  bool has_async_copies = false;
  /// A wave signals a barrier, and waits for it with a second instruction.
  bool has_split_barriers = false;
  /// Barriers of a part of a workgroup, or of a cluster, beside that of the workgroup.
  bool has_named_barriers = false;
  /// A scaled matrix instruction leaves one token, whose time leaves out the load of the scales.
  bool scale_load_is_untraced = false;
  /// `ds_bvh_*` leaves a BVH token, and not an LDS one.
  bool traces_bvh_stack = false;
  /// `v_mov_b64` takes two cycles, and its token says one.
  bool wide_move_is_undertimed = false;

  // Packets and samples.
  /// A trace is set up with masks of the SIMDs and tokens that it includes, flushed by an event, and polled at an
  /// unaligned register. Elsewhere it names one SIMD, and the tokens that it leaves out.
  bool has_mask_settings = false;
  SampleLayout samples{};
};

inline constexpr auto generation_traits = std::to_array<GenerationTraits>({
    {
        .generation = Generation::gfx9,
        .name = "gfx9",
        .token_unit_nibbles = 4,
        .cycles_per_tick = 4,
        .has_word_tokens = true,
        .has_clock_resets = true,
        .has_shader_arrays = false,
        .has_wave32 = false,
        .allocates_sgprs = true,
        .rsrc3_address = 0x2D,
        .has_late_markers = true,
        .reports_masked_as_immediate = false,
        .reorders_records = true,
        .drops_messages = true,
        .counters = CounterScheme::shared,
        .scale_load_is_untraced = true,
        .has_mask_settings = true,
        .samples = SampleLayout::gfx9,
    },
    {
        .generation = Generation::gfx10,
        .name = "gfx10",
        .header_version = 2,
        .has_typed_timestamps = true,
        .flags_user_data_as_compute = true,
        .wave_ready_is_late = true,
        .counters = CounterScheme::stores_apart,
    },
    {
        .generation = Generation::gfx11,
        .name = "gfx11",
        .header_version = 3,
        .has_foreign_shader_data = true,
        .wave_ready_is_late = true,
        .counters = CounterScheme::stores_apart,
    },
    {
        .generation = Generation::gfx12,
        .name = "gfx12",
        .header_version = 4,
        .repeats_realtime = true,
        .has_start_extensions = true,
        .workgroup_size_bits = 13,
        .can_omit_barrier_waits = true,
        .counters = CounterScheme::one_per_kind,
        .has_split_barriers = true,
        .traces_bvh_stack = true,
        .wide_move_is_undertimed = true,
        .samples = SampleLayout::gfx12,
    },
    {
        .generation = Generation::gfx1250,
        .name = "gfx1250",
        .header_version = 5,
        .token_unit_nibbles = 2,
        .repeats_realtime = true,
        .has_start_extensions = true,
        .has_reserved_start_counts = true,
        .has_recency_codes = true,
        .workgroup_size_bits = 13,
        .has_late_markers = true,
        .counters = CounterScheme::one_per_kind,
        .has_async_copies = true,
        .has_split_barriers = true,
        .has_named_barriers = true,
        .traces_bvh_stack = true,
        .wide_move_is_undertimed = true,
        .samples = SampleLayout::gfx1250,
    },
});
static_assert(std::ranges::equal(generation_traits, all_generations, {}, &GenerationTraits::generation));

[[nodiscard]] constexpr const GenerationTraits& traits_of(Generation generation) {
  return generation_traits[static_cast<std::size_t>(generation)];
}

/// Calls `visit`, a lambda with a template parameter, with the generation as that parameter.
constexpr decltype(auto) with_generation(Generation generation, auto visit) {
  switch (generation) {
    case Generation::gfx9: break;
    case Generation::gfx10: return visit.template operator()<Generation::gfx10>();
    case Generation::gfx11: return visit.template operator()<Generation::gfx11>();
    case Generation::gfx12: return visit.template operator()<Generation::gfx12>();
    case Generation::gfx1250: return visit.template operator()<Generation::gfx1250>();
  }
  return visit.template operator()<Generation::gfx9>();
}

}  // namespace wavescan
