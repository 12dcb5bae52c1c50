// What sets the GPU generations apart. Code asks a row for a feature, and does not compare generations.
#pragma once

#include "core/base/target.hpp"

namespace wavescan {

/// Which counters a wave has for its outstanding memory operations.
enum class CounterScheme : std::uint8_t {
  shared,        ///< vm, lgkm and exp.
  stores_apart,  ///< vs too.
  one_per_kind,  ///< load, store, ds, km and more.
};

struct GenerationTraits {
  Generation generation{};
  std::string_view name;

  // Instructions.
  CounterScheme counters{};
  /// Copies to and from LDS that run beside the wave, with the counters async and tensor.
  bool has_async_copies = false;
  /// Barriers of a part of a workgroup, or of a cluster, beside that of the workgroup.
  bool has_named_barriers = false;
  /// A scaled matrix instruction leaves one token, whose time leaves out the load of the scales.
  bool scale_load_is_untraced = false;
  /// `ds_bvh_*` leaves a BVH token, and not an LDS one.
  bool traces_bvh_stack = false;
  /// `v_mov_b64` takes two cycles, and its token says one.
  bool wide_move_is_undertimed = false;
};

inline constexpr std::array<GenerationTraits, all_generations.size()> generation_traits{{
    {
        .generation = Generation::gfx9,
        .name = "gfx9",
        .counters = CounterScheme::shared,
        .scale_load_is_untraced = true,
    },
    {
        .generation = Generation::gfx10,
        .name = "gfx10",
        .counters = CounterScheme::stores_apart,
    },
    {
        .generation = Generation::gfx11,
        .name = "gfx11",
        .counters = CounterScheme::stores_apart,
    },
    {
        .generation = Generation::gfx12,
        .name = "gfx12",
        .counters = CounterScheme::one_per_kind,
        .traces_bvh_stack = true,
        .wide_move_is_undertimed = true,
    },
    {
        .generation = Generation::gfx1250,
        .name = "gfx1250",
        .counters = CounterScheme::one_per_kind,
        .has_async_copies = true,
        .has_named_barriers = true,
        .traces_bvh_stack = true,
        .wide_move_is_undertimed = true,
    },
}};

[[nodiscard]] constexpr const GenerationTraits& traits_of(Generation generation) {
  return generation_traits[static_cast<std::size_t>(generation)];
}

}  // namespace wavescan
