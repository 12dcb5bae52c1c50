#include "ffi/c/rocprof/loaded_code.hpp"

namespace wavescan::rocprof {

bool is_code_object(Bytes file) {
  constexpr std::size_t elf_header_size = 64;
  constexpr std::uint64_t little_endian_elf64 = 0x01'02'46'4C'45'7F;
  constexpr std::size_t machine_at = 18;
  constexpr std::uint16_t amdgpu = 224;
  return file.size() >= elf_header_size && bits(47, 0).get(load<std::uint64_t>(file, 0)) == little_endian_elf64 &&
         load<std::uint16_t>(file, machine_at) == amdgpu;
}

std::shared_ptr<InstructionSource> built_in_source(const LoadedCode& /*code*/) { return nullptr; }

}  // namespace wavescan::rocprof
