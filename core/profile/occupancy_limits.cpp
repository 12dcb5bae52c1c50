#include "core/profile/occupancy_limits.hpp"

#include "core/base/arithmetic.hpp"

namespace wavescan {
namespace {

constexpr Bits wgp_mode = bit(29);             // Of COMPUTE_PGM_RSRC1.
constexpr Bits barrier_blocks = bits(16, 14);  // Of COMPUTE_PGM_RSRC3.
constexpr std::uint32_t barriers_in_a_block = 4;
constexpr std::uint32_t barriers_of_a_unit = 64;
constexpr std::uint32_t sgprs_of_a_simd = 800;
constexpr std::uint32_t sgprs_in_a_block = 16;

/// Registers are those of a SIMD, counted for waves of 64. LDS is that of four SIMDs.
struct Capacity {
  std::uint32_t slots, vgprs, vgpr_block, lds_bytes, lds_block;
};
constexpr Capacity cdna{8, 512, 8, 65'536, 512};
constexpr Capacity cdna4{8, 512, 8, 163'840, 1'280};
constexpr Capacity small_rdna{16, 512, 8, 131'072, 1'024};
constexpr Capacity large_rdna{16, 768, 12, 131'072, 1'024};
constexpr Capacity cdna5{16, 512, 8, 327'680, 2'048};

std::optional<Capacity> capacity_of(const Header& header, std::optional<GpuTarget> target) {
  switch (header.generation) {
    case Generation::gfx9:
      if (!target && header.leaves_chip_open()) return std::nullopt;
      if (target && !target->has_unified_vgprs()) return std::nullopt;
      return (target ? target->granules() : header.granules()).lds_bytes == cdna4.lds_block ? cdna4 : cdna;
    case Generation::gfx10: return target && target->minor == 3 ? std::optional(small_rdna) : std::nullopt;
    case Generation::gfx11:
      if (!target) return std::nullopt;
      return (target->minor == 0 ? target->stepping <= 1 : target->stepping == 1) ? large_rdna : small_rdna;
    case Generation::gfx12: return large_rdna;
    case Generation::gfx1250: return cdna5;
  }
  return std::nullopt;
}

std::uint64_t divide_up(std::uint64_t amount, std::uint64_t by) { return (amount + by - 1) / by; }

}  // namespace

std::string_view name(OccupancyLimit limit) {
  static constexpr std::array<std::string_view, occupancy_limit_count> names{"slots", "lds", "vgprs", "sgprs",
                                                                             "barriers"};
  return names[std::to_underlying(limit)];
}

Footprint Footprint::of(const Dispatch& dispatch, Generation generation) {
  const GenerationTraits& traits = traits_of(generation);
  std::uint64_t items = 1;
  for (const std::uint32_t size : dispatch.workgroup) items *= saturating_cast<std::uint16_t>(size);
  const bool is_half =
      traits.has_shader_arrays && generation != Generation::gfx1250 && wgp_mode.get(dispatch.rsrc[0]) == 0;
  const std::uint64_t barriers =
      traits.has_named_barriers ? barriers_in_a_block * barrier_blocks.get(dispatch.rsrc[2]) : 0;
  const bool is_wave32 = dispatch.wave_size == 32;
  return {.waves = saturating_cast<std::uint32_t>(divide_up(items, is_wave32 ? 32 : 64)),
          .lds_bytes = dispatch.lds_bytes,
          .vgprs = saturating_cast<std::uint16_t>(dispatch.vgprs),
          .sgprs = saturating_cast<std::uint16_t>(traits.allocates_sgprs ? dispatch.sgprs : 0),
          .named_barriers = saturating_cast<std::uint8_t>(barriers),
          .unit_simds = static_cast<std::uint8_t>(is_half ? 2 : 4),
          .is_wave32 = is_wave32,
          .is_known = dispatch.vgprs_are_known && dispatch.lds_is_known};
}

std::optional<Room> room_for(const Footprint& footprint, const Header& header, std::optional<GpuTarget> target) {
  const std::optional<Capacity> capacity = capacity_of(header, target);
  if (!capacity || !footprint.is_known || footprint.waves == 0) return std::nullopt;
  struct Pool {
    std::uint32_t taken, total, block;
    bool is_of_simd;  // Each wave takes from that of its SIMD, and not each workgroup from that of its unit.
  };
  const std::uint32_t lanes = footprint.is_wave32 ? 2 : 1;
  const std::array<Pool, occupancy_limit_count> pools{{
      {1, capacity->slots, 1, true},
      {footprint.lds_bytes, capacity->lds_bytes / 4 * footprint.unit_simds, capacity->lds_block, false},
      {footprint.vgprs, capacity->vgprs * lanes, capacity->vgpr_block * lanes, true},
      {footprint.sgprs, sgprs_of_a_simd, sgprs_in_a_block, true},
      {footprint.named_barriers, barriers_of_a_unit, barriers_in_a_block, false},
  }};
  Room room;
  for (std::size_t index = 0; index < pools.size(); ++index) {
    const Pool& pool = pools[index];
    if (pool.taken == 0) continue;
    const std::uint64_t takers = pool.total / (divide_up(pool.taken, pool.block) * pool.block);
    room.fit[index] =
        static_cast<std::uint32_t>(pool.is_of_simd ? footprint.unit_simds * takers / footprint.waves : takers);
    if (*room.fit[index] < room.workgroups()) room.limit = static_cast<OccupancyLimit>(index);
  }
  const std::uint64_t wanted = room.workgroups() + 1;
  for (std::size_t index = 0; index < pools.size(); ++index) {
    const Pool& pool = pools[index];
    const std::uint64_t takers = pool.is_of_simd ? divide_up(wanted * footprint.waves, footprint.unit_simds) : wanted;
    const auto most = static_cast<std::uint32_t>(pool.total / takers / pool.block * pool.block);
    if (most != 0) room.for_one_more[index] = most;
  }
  return room;
}

}  // namespace wavescan
