#include "core/code/kernel_descriptor.hpp"

#include "core/base/generations.hpp"
#include "core/code/elf_format.hpp"

namespace wavescan {

KernelDescriptor KernelDescriptor::read(Bytes bytes) {
  namespace at = elf::descriptor;
  return {at::lds_bytes.get(bytes),    at::scratch_bytes.get(bytes), at::argument_bytes.get(bytes),
          at::entry_offset.get(bytes), at::rsrc3.get(bytes),         at::rsrc1.get(bytes),
          at::rsrc2.get(bytes),        at::properties.get(bytes)};
}

std::array<std::byte, KernelDescriptor::size> KernelDescriptor::write() const {
  namespace at = elf::descriptor;
  std::array<std::byte, size> bytes{};
  at::lds_bytes.put(bytes, lds_bytes);
  at::scratch_bytes.put(bytes, scratch_bytes);
  at::argument_bytes.put(bytes, argument_bytes);
  at::entry_offset.put(bytes, entry_offset);
  at::rsrc3.put(bytes, rsrc3);
  at::rsrc1.put(bytes, rsrc1);
  at::rsrc2.put(bytes, rsrc2);
  at::properties.put(bytes, properties);
  return bytes;
}

KernelResources KernelDescriptor::resources(GpuTarget target) const {
  const bool is_wave32 = traits_of(target.generation()).has_wave32 && bit(10).get(properties) != 0;
  const auto [vgprs, sgprs] = allocated_registers(rsrc1, target.generation(), target.granules(), is_wave32);
  const std::uint32_t ordinary = target.has_unified_vgprs() ? (bits(5, 0).as<std::uint32_t>(rsrc3) + 1) * 4 : vgprs;
  return {.vgprs = vgprs,
          .accumulator_vgprs = vgprs - std::min(ordinary, vgprs),
          .sgprs = sgprs,
          .wave_size = is_wave32 ? 32U : 64U,
          .lds_bytes = lds_bytes,
          .scratch_bytes = scratch_bytes};
}

}  // namespace wavescan
