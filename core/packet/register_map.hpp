// The registers that profiling uses: where each generation has them, and what their bits mean.
#pragma once

#include <optional>

#include "core/base/generations.hpp"
#include "core/packet/field.hpp"

namespace wavescan {

/// What a field does for a thread trace. The first `setting_roles` are settings.
enum class Role : std::uint8_t {
  mode,
  base_low,  ///< The buffer's address and size count 4096 bytes.
  base_high,
  size,
  unit,  ///< The CU on gfx9, and the WGP later.
  array,
  simds,  ///< A mask on gfx9, and a number later.
  wave_types,
  tokens,  ///< Those included on gfx9, and those excluded later.
  register_classes,

  write_pointer,
  finish_pending,
  error,
  busy,
  full,
  counter,
  engine,
  all_engines,
  all_arrays,
  all_instances,
  none,
};

inline constexpr std::size_t setting_roles = 10;

/// gfx9's SQ_THREAD_TRACE_STATUS as waits name it: by its offset in user-config space.
inline constexpr std::uint32_t gfx9_status_offset = 0x33A;

/// Its width is 0 if there is no such field.
struct RegisterField {
  std::uint32_t address = 0;
  Bits bits;
};

/// gfx11 and gfx12 give the same addresses different meanings, so a name needs a generation. Without one, the map has
/// what gfx9 to gfx12 agree on. The registers of gfx1250 are not known, and its map is empty.
struct RegisterMap {
  std::optional<Generation> generation;

  [[nodiscard]] bool knows(std::uint32_t address) const;
  /// The name that AMD's headers use, or else the address in hex.
  void write_name(std::uint32_t address, TextWriter& text) const;
  /// The fields that we explain. A register that is just a number has none.
  [[nodiscard]] Result<> read_fields(std::uint32_t address, std::uint32_t value, FieldSink sink) const;

  [[nodiscard]] bool has_mask_settings() const { return generation && traits_of(*generation).has_mask_settings; }
  [[nodiscard]] RegisterField locate(Role role) const;
  [[nodiscard]] bool explains_traces() const { return locate(Role::mode).bits.width != 0; }
};

}  // namespace wavescan
