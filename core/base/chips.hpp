// The GPUs that we know by name.
#pragma once

#include <gsl/span>

#include "core/base/target.hpp"

namespace wavescan {

/// GPUs that a profiler programs alike. These are aqlprofile's families, plus gfx1250, which it takes for gfx12.
enum class Family : std::uint8_t { gfx9, mi100, mi200, mi300, mi350, gfx10, gfx11, gfx12, gfx1250 };

[[nodiscard]] std::string_view name(Family family);

/// Something that code is compiled for.
struct Chip {
  enum class Kind : std::uint8_t {
    gpu,
    generic,  ///< Its code runs on several GPUs of one generation. `target` and `family` are those of the oldest.
    too_old,  ///< A GPU from before gfx9, whose traces we cannot read. `family` means nothing.
  };

  std::string_view name;  ///< Static and followed by a zero byte.
  GpuTarget target;
  std::uint8_t elf_machine = 0;  ///< The low byte of a code object's e_flags.
  Family family{};
  Kind kind = Kind::gpu;

  [[nodiscard]] bool runs_on(Generation generation) const {
    return kind != Kind::too_old && target.generation() == generation;
  }

  [[nodiscard]] bool has_host_trap_sampling() const { return family == Family::mi200 || has_stochastic_sampling(); }
  [[nodiscard]] bool has_stochastic_sampling() const {
    return family == Family::mi300 || family == Family::mi350 || target.major == 12;
  }
};

/// The GPUs whose traces we read.
[[nodiscard]] gsl::span<const Chip> known_chips();

/// These return one of `known_chips`, or null. A generic target names code, but no GPU.
[[nodiscard]] const Chip* find_chip(GpuTarget target);
[[nodiscard]] const Chip* find_chip(std::string_view target_name);
[[nodiscard]] const Chip* find_chip_by_elf_machine(std::uint8_t elf_machine);

/// What a code object was compiled for, of any kind. Null for a machine that is newer than our table.
[[nodiscard]] const Chip* find_code_target(std::uint8_t elf_machine);

/// For a name that a user gives, where a slip would count registers in the wrong granules.
[[nodiscard]] Result<GpuTarget> parse_known_target(std::string_view text);

}  // namespace wavescan
