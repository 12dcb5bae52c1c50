// How many of a dispatch's workgroups fit a CU at once, and what sets that.
#pragma once

#include <optional>

#include "core/state/records.hpp"
#include "core/token/header.hpp"

namespace wavescan {

/// Of limits that allow the same number, the first counts.
enum class OccupancyLimit : std::uint8_t { slots, lds, vgprs, sgprs, barriers };
inline constexpr std::size_t occupancy_limit_count = 5;

/// Static, and followed by a zero byte.
[[nodiscard]] std::string_view name(OccupancyLimit limit);

/// What a workgroup takes. It lives in a unit: a CU on gfx9, and later a WGP or, in CU mode, half of one.
struct Footprint {
  std::uint32_t waves = 0;  ///< 0 if the trace lacks the workgroup's size.
  std::uint32_t lds_bytes = 0;
  std::uint16_t vgprs = 0;
  std::uint16_t sgprs = 0;
  std::uint8_t named_barriers = 0;
  std::uint8_t unit_simds = 4;
  bool is_wave32 = false;
  bool is_known = false;

  [[nodiscard]] static Footprint of(const Dispatch& dispatch, Generation generation);
  constexpr auto operator<=>(const Footprint&) const = default;
};

struct Room {
  /// The workgroups that fit a unit, by each limit that applies.
  std::array<std::optional<std::uint32_t>, occupancy_limit_count> fit{};
  /// The most of each resource with which one more workgroup would fit. None if there is no such amount.
  std::array<std::optional<std::uint32_t>, occupancy_limit_count> for_one_more{};
  OccupancyLimit limit{};

  [[nodiscard]] std::uint32_t workgroups() const { return fit[std::to_underlying(limit)].value_or(0); }
};

/// `target` is the GPU, if anything but the header names it. None if the GPU or the footprint is not known, and for
/// GPUs before gfx90a and for gfx101x.
[[nodiscard]] std::optional<Room> room_for(const Footprint& footprint, const Header& header,
                                           std::optional<GpuTarget> target);

}  // namespace wavescan
