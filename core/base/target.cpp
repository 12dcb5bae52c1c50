#include "core/base/target.hpp"

#include <optional>

#include "core/base/bytes.hpp"
#include "core/base/generations.hpp"

namespace wavescan {
namespace {

std::optional<std::uint8_t> hex_digit(char letter) {
  if (letter >= '0' && letter <= '9') return static_cast<std::uint8_t>(letter - '0');
  if (letter >= 'a' && letter <= 'f') return static_cast<std::uint8_t>(letter - 'a' + 10);
  return std::nullopt;
}

}  // namespace

std::string_view name(Generation generation) { return traits_of(generation).name; }

RegisterCounts allocated_registers(std::uint32_t rsrc1, Generation generation, const Granules& granules,
                                   bool is_wave32) {
  constexpr Bits vgpr_blocks = bits(5, 0);
  constexpr Bits sgpr_block_pairs = bits(9, 7);  // gfx9 encodes blocks of 8, and allocates blocks of 16.
  return {(vgpr_blocks.as<std::uint32_t>(rsrc1) + 1) * (is_wave32 ? granules.vgprs_wave32 : granules.vgprs_wave64),
          traits_of(generation).allocates_sgprs ? (sgpr_block_pairs.as<std::uint32_t>(rsrc1) + 1) * 16 : 128};
}

Generation GpuTarget::generation() const {
  if (major <= 9) return Generation::gfx9;
  if (major == 10) return Generation::gfx10;
  if (major == 11) return Generation::gfx11;
  return minor >= 5 ? Generation::gfx1250 : Generation::gfx12;
}

Granules GpuTarget::granules() const {
  switch (generation()) {
    case Generation::gfx9: {
      const std::uint32_t vgprs = has_unified_vgprs() ? 8 : 4;
      return {.vgprs_wave32 = vgprs, .vgprs_wave64 = vgprs, .lds_bytes = minor >= 5 ? 1280U : 512U};
    }
    case Generation::gfx10:
    case Generation::gfx11:
    case Generation::gfx12: break;
    case Generation::gfx1250: return {.vgprs_wave32 = 16, .vgprs_wave64 = 8, .lds_bytes = 1024};
  }
  return {};
}

Result<GpuTarget> parse_target(std::string_view text) {
  if (constexpr std::string_view triple = "amdgcn-amd-amdhsa--"; text.starts_with(triple))
    text.remove_prefix(triple.size());
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos)
    text.remove_suffix(text.size() - colon);
  if (text.size() < 6 || !text.starts_with("gfx")) return fail(Cause::unknown_target);
  const std::optional minor = hex_digit(text[text.size() - 2]);
  const std::optional stepping = hex_digit(text.back());
  text.remove_prefix(3);
  text.remove_suffix(2);
  if (!minor || !stepping) return fail(Cause::unknown_target);
  std::uint8_t major = 9;
  static constexpr std::array<std::string_view, 4> majors{"9", "10", "11", "12"};
  for (const std::string_view known : majors) {
    if (text == known) return GpuTarget{major, *minor, *stepping};
    ++major;
  }
  return fail(Cause::unknown_target);
}

}  // namespace wavescan
