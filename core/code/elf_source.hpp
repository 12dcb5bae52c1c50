// Code objects in memory as a source of instructions: bytes in, PCs out.
#pragma once

#include "core/base/ordered_map.hpp"
#include "core/code/elf.hpp"
#include "core/code/instruction_source.hpp"

namespace wavescan {

/// The code of `elf` from one of its own addresses on.
[[nodiscard]] MachineCode code_at(const ElfFile& elf, std::uint64_t elf_address);

/// Reading does not change it, so several threads may use one as their source at once.
class ElfSource final : public InstructionSource {
 public:
  explicit ElfSource(Memory& memory) : sections_(memory) {}

  /// Serves the PCs that name code object `id`, unless that is 0. With a `load_address`, which is where ELF address 0
  /// lies, it serves those that name no code object too. Of code that begins at one address, the last added is used.
  /// It points into the bytes that `elf` was parsed from, but not into `elf`.
  [[nodiscard]] Result<> add(const ElfFile& elf, std::uint64_t id, std::optional<std::uint64_t> load_address);

  [[nodiscard]] MachineCode find(Pc pc) const;
  [[nodiscard]] Result<MachineCode> code_at(Pc pc) override { return find(pc); }

 private:
  struct Start {
    std::uint64_t id = 0;
    std::uint64_t address = 0;
    constexpr auto operator<=>(const Start&) const = default;
  };

  OrderedMap<Start, MachineCode> sections_;
};

}  // namespace wavescan
