#include "core/base/chips.hpp"

#include <algorithm>

namespace wavescan {
namespace {

// Every target of LLVM 22, and gfx940 and gfx941, which it has dropped. The GPUs come first.
constexpr std::array chips{
    Chip{"gfx900", {9, 0, 0}, 0x2C, Family::gfx9},
    Chip{"gfx902", {9, 0, 2}, 0x2D, Family::gfx9},
    Chip{"gfx904", {9, 0, 4}, 0x2E, Family::gfx9},
    Chip{"gfx906", {9, 0, 6}, 0x2F, Family::gfx9},
    Chip{"gfx909", {9, 0, 9}, 0x31, Family::gfx9},
    Chip{"gfx90c", {9, 0, 12}, 0x32, Family::gfx9},
    Chip{"gfx908", {9, 0, 8}, 0x30, Family::mi100},
    Chip{"gfx90a", {9, 0, 10}, 0x3F, Family::mi200},
    Chip{"gfx940", {9, 4, 0}, 0x40, Family::mi300},
    Chip{"gfx941", {9, 4, 1}, 0x4B, Family::mi300},
    Chip{"gfx942", {9, 4, 2}, 0x4C, Family::mi300},
    Chip{"gfx950", {9, 5, 0}, 0x4F, Family::mi350},
    Chip{"gfx1010", {10, 1, 0}, 0x33, Family::gfx10},
    Chip{"gfx1011", {10, 1, 1}, 0x34, Family::gfx10},
    Chip{"gfx1012", {10, 1, 2}, 0x35, Family::gfx10},
    Chip{"gfx1013", {10, 1, 3}, 0x42, Family::gfx10},
    Chip{"gfx1030", {10, 3, 0}, 0x36, Family::gfx10},
    Chip{"gfx1031", {10, 3, 1}, 0x37, Family::gfx10},
    Chip{"gfx1032", {10, 3, 2}, 0x38, Family::gfx10},
    Chip{"gfx1033", {10, 3, 3}, 0x39, Family::gfx10},
    Chip{"gfx1034", {10, 3, 4}, 0x3E, Family::gfx10},
    Chip{"gfx1035", {10, 3, 5}, 0x3D, Family::gfx10},
    Chip{"gfx1036", {10, 3, 6}, 0x45, Family::gfx10},
    Chip{"gfx1100", {11, 0, 0}, 0x41, Family::gfx11},
    Chip{"gfx1101", {11, 0, 1}, 0x46, Family::gfx11},
    Chip{"gfx1102", {11, 0, 2}, 0x47, Family::gfx11},
    Chip{"gfx1103", {11, 0, 3}, 0x44, Family::gfx11},
    Chip{"gfx1150", {11, 5, 0}, 0x43, Family::gfx11},
    Chip{"gfx1151", {11, 5, 1}, 0x4A, Family::gfx11},
    Chip{"gfx1152", {11, 5, 2}, 0x55, Family::gfx11},
    Chip{"gfx1153", {11, 5, 3}, 0x58, Family::gfx11},
    Chip{"gfx1200", {12, 0, 0}, 0x48, Family::gfx12},
    Chip{"gfx1201", {12, 0, 1}, 0x4E, Family::gfx12},
    Chip{"gfx1250", {12, 5, 0}, 0x49, Family::gfx1250},
    Chip{"gfx1251", {12, 5, 1}, 0x5A, Family::gfx1250},
    Chip{"gfx9-generic", {9, 0, 0}, 0x51, Family::gfx9, Chip::Kind::generic},
    Chip{"gfx9-4-generic", {9, 4, 2}, 0x5F, Family::mi300, Chip::Kind::generic},
    Chip{"gfx10-1-generic", {10, 1, 0}, 0x52, Family::gfx10, Chip::Kind::generic},
    Chip{"gfx10-3-generic", {10, 3, 0}, 0x53, Family::gfx10, Chip::Kind::generic},
    Chip{"gfx11-generic", {11, 0, 0}, 0x54, Family::gfx11, Chip::Kind::generic},
    Chip{"gfx12-generic", {12, 0, 0}, 0x59, Family::gfx12, Chip::Kind::generic},
    Chip{"gfx600", {6, 0, 0}, 0x20, {}, Chip::Kind::too_old},
    Chip{"gfx601", {6, 0, 1}, 0x21, {}, Chip::Kind::too_old},
    Chip{"gfx602", {6, 0, 2}, 0x3A, {}, Chip::Kind::too_old},
    Chip{"gfx700", {7, 0, 0}, 0x22, {}, Chip::Kind::too_old},
    Chip{"gfx701", {7, 0, 1}, 0x23, {}, Chip::Kind::too_old},
    Chip{"gfx702", {7, 0, 2}, 0x24, {}, Chip::Kind::too_old},
    Chip{"gfx703", {7, 0, 3}, 0x25, {}, Chip::Kind::too_old},
    Chip{"gfx704", {7, 0, 4}, 0x26, {}, Chip::Kind::too_old},
    Chip{"gfx705", {7, 0, 5}, 0x3B, {}, Chip::Kind::too_old},
    Chip{"gfx801", {8, 0, 1}, 0x28, {}, Chip::Kind::too_old},
    Chip{"gfx802", {8, 0, 2}, 0x29, {}, Chip::Kind::too_old},
    Chip{"gfx803", {8, 0, 3}, 0x2A, {}, Chip::Kind::too_old},
    Chip{"gfx805", {8, 0, 5}, 0x3C, {}, Chip::Kind::too_old},
    Chip{"gfx810", {8, 1, 0}, 0x2B, {}, Chip::Kind::too_old},
};

constexpr bool is_gpu(const Chip& chip) { return chip.kind == Chip::Kind::gpu; }
static_assert(std::ranges::is_partitioned(chips, is_gpu));
constexpr auto gpu_count = static_cast<std::size_t>(std::ranges::count_if(chips, is_gpu));

}  // namespace

std::string_view name(Family family) {
  static constexpr std::array<std::string_view, 9> names{"GFX9",  "MI100", "MI200", "MI300",  "MI350",
                                                         "GFX10", "GFX11", "GFX12", "GFX1250"};
  return names[static_cast<std::size_t>(family)];
}

gsl::span<const Chip> known_chips() { return gsl::span(chips).first(gpu_count); }

const Chip* find_chip(GpuTarget target) {
  for (const Chip& chip : known_chips()) {
    if (chip.target == target) return &chip;
  }
  return nullptr;
}

const Chip* find_chip(std::string_view target_name) {
  const Result<GpuTarget> target = parse_target(target_name);
  return target ? find_chip(*target) : nullptr;
}

Result<GpuTarget> parse_known_target(std::string_view text) {
  const Chip* const chip = find_chip(text);
  return chip != nullptr ? Result<GpuTarget>(chip->target) : fail(Cause::unknown_target);
}

const Chip* find_chip_by_elf_machine(std::uint8_t elf_machine) {
  const Chip* const chip = find_code_target(elf_machine);
  return chip != nullptr && is_gpu(*chip) ? chip : nullptr;
}

const Chip* find_code_target(std::uint8_t elf_machine) {
  for (const Chip& chip : chips) {
    if (chip.elf_machine == elf_machine) return &chip;
  }
  return nullptr;
}

}  // namespace wavescan
