// What a Folder knows of single instructions, from its listing or else from its code objects.
#include "core/code/assembly_text.hpp"
#include "host/capture/folder.hpp"

namespace wavescan::host {

std::optional<CodeInstruction> Folder::coded_instruction(std::size_t capture, Pc pc) {
  const CodeLocation found = locate(capture, pc);
  return CodeInstruction::at(code_of(capture).image(found.slot), found.elf_address, isa_of(capture));
}

std::optional<InstructionTraits> Folder::traits_at(std::size_t capture, Pc pc) {
  if (const std::optional<InstructionText> listed = listed_instruction(capture, pc)) {
    InstructionTraits traits =
        read_assembly(listed->text, isa_of(capture).value_or(Isa{})).value_or(InstructionTraits{});
    traits.size = static_cast<std::uint32_t>(
        std::clamp<std::uint64_t>(listed->size, 4, std::numeric_limits<std::uint32_t>::max()));
    return traits;
  }
  const std::optional<CodeInstruction> coded = coded_instruction(capture, pc);
  return coded ? std::optional(coded->traits) : std::nullopt;
}

void Folder::expect_shown(bool with_text, bool with_kernel_names) {
  if (!has_code_files()) return;
  const auto lists_names = [](const CodeMap& code) { return !code.results().kernels.empty(); };
  if (with_text && !options_.code.listing) shared_code_.tools.expect_disassembly();
  if (with_kernel_names && std::ranges::none_of(shared_->maps, lists_names)) shared_code_.tools.expect_demangling();
}

void Folder::prepare_shown(gsl::span<const CapturedPc> shown, Shown what) {
  std::vector<CodeInstruction> instructions;
  for (const auto& [capture, pc] : shown) {
    if (listed_instruction(capture, pc)) continue;
    if (const std::optional<CodeInstruction> coded = coded_instruction(capture, pc)) instructions.push_back(*coded);
  }
  // Most of each tool's time goes into its start, so the two run side by side.
  for_each_in_parallel(what == Shown::text_and_lines ? 2 : 1, options_.threads, [&](std::size_t tool) {
    tool == 0 ? shared_code_.text.prepare_lines(instructions) : shared_code_.text.prepare_text(instructions);
  });
}

SourceChain Folder::source_at(std::size_t capture, Pc pc) {
  if (listed_instruction(capture, pc)) return {};
  const std::optional<CodeInstruction> coded = coded_instruction(capture, pc);
  return coded ? shared_code_.text.source(*coded) : SourceChain();
}

std::optional<ShownInstruction> Folder::instruction_at(std::size_t capture, Pc pc) {
  if (const std::optional<InstructionText> listed = listed_instruction(capture, pc)) {
    return ShownInstruction{std::string(listed->text), traits_at(capture, pc).value_or(InstructionTraits{})};
  }
  const std::optional<CodeInstruction> coded = coded_instruction(capture, pc);
  if (!coded) return std::nullopt;
  CodeText& text = shared_code_.text;
  return ShownInstruction{text.text(*coded, locate(capture, pc).pc.address), coded->traits, text.source(*coded),
                          text.assembly(*coded)};
}

std::optional<InstructionText> Folder::assembly_at(std::size_t capture, Pc pc) {
  if (const std::optional<InstructionText> listed = listed_instruction(capture, pc)) return listed;
  const std::optional<CodeInstruction> coded = coded_instruction(capture, pc);
  const std::string_view text = coded ? shared_code_.text.assembly(*coded) : "";
  return coded && !text.empty() ? std::optional(InstructionText{text, coded->traits.size}) : std::nullopt;
}

}  // namespace wavescan::host
