// The ELF reader: functions lie in code and do not overlap, and the writer gives them back.
#include "core/code/elf_source.hpp"
#include "core/code/elf_writer.hpp"
#include "fuzz/support/input.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  TestMemory memory(budget_for(random, 6000));
  const std::optional<std::uint8_t> machine = ElfFile::machine_of(input);
  const Result<ElfFile> elf = ElfFile::parse(memory, input);
  if (!elf) return ensure(elf.error().offset.value <= input.size() && !elf.error().message().empty());
  ensure((machine == elf->machine() || elf->is_bare()) && elf->marker_text().size() <= input.size());

  std::uint64_t reached = 0;
  for (const Function& function : elf->functions()) {
    ensure(function.address >= reached && function.size != 0);
    reached = function.address + function.size;
    ensure(elf->function_at(function.address) == &function && elf->function_at(reached - 1) == &function);
    const Section* const section = elf->section_at(function.address);
    ensure(section != nullptr && section->is_code && reached <= section->end() && reached <= elf->load_size());
    ensure(code_at(*elf, function.address).bytes.size() == section->end() - function.address);
    if (function.descriptor) ensure(function.descriptor->resources({9, 5, 0}).vgprs <= 512);
  }
  if (elf->functions().empty()) return;

  const gsl::span<const Function> first = elf->functions().first(1);
  const Section& code = *elf->section_at(first[0].address);
  if (code.end() > std::uint64_t{1} << 63U) return;
  const Result<Buffer<std::byte>> written = write_elf(memory, elf->machine(), code.address, code.bytes, first);
  if (!written) return ensure(written.error().cause == Cause::budget_exceeded);
  TestMemory ample;
  const ElfFile again = must(ElfFile::parse(ample, written->span()));
  ensure(again.functions().size() == 1 && again.machine() == elf->machine());
  const Function& copy = again.functions()[0];
  ensure(copy.name == first[0].name && copy.address == first[0].address && copy.size == first[0].size);
  ensure(copy.descriptor.has_value() == first[0].descriptor.has_value());
}
