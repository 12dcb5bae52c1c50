#include "core/code/elf_source.hpp"

#include "core/base/arithmetic.hpp"

namespace wavescan {

MachineCode code_at(const ElfFile& elf, std::uint64_t elf_address) {
  const Section* const section = elf.section_at(elf_address);
  if (section == nullptr || !section->is_code) return {};
  return {section->bytes.subspan(elf_address - section->address), find_code_target(elf.machine())};
}

Result<> ElfSource::add(const ElfFile& elf, std::uint64_t id, std::optional<std::uint64_t> load_address) {
  if (load_address) TRY(checked_add(*load_address, elf.load_size()));
  const Chip* const target = find_code_target(elf.machine());
  for (const Section& section : elf.sections()) {
    if (!section.is_code) continue;
    if (id != 0) TRY(sections_.insert({id, section.address}, {section.bytes, target}));
    if (load_address) TRY(sections_.insert({0, *load_address + section.address}, {section.bytes, target}));
  }
  return {};
}

MachineCode ElfSource::find(Pc pc) const {
  const auto entry = sections_.at_or_before({pc.code_object_id, pc.address});
  if (!entry || entry->key.id != pc.code_object_id) return {};
  const std::uint64_t offset = pc.address - entry->key.address;
  const MachineCode& section = entry->value;
  return offset < section.bytes.size() ? MachineCode{section.bytes.subspan(offset), section.target} : MachineCode{};
}

}  // namespace wavescan
