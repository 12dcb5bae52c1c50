#include "host/code/code_text.hpp"

#include <fmt/format.h>

#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"
#include "core/code/disassembly.hpp"
#include "core/code/elf_source.hpp"
#include "core/code/elf_writer.hpp"
#include "core/code/machine_code.hpp"
#include "host/code/symbolizer_output.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t word_bytes = 4;
/// Starting a tool takes as long as its work on this much code.
constexpr std::uint64_t code_per_start = std::uint64_t{1} << 15U;
constexpr std::uint64_t longest_stretch = std::uint64_t{1} << 20U;
constexpr std::size_t misses_before_widening = 8;

/// 0 if nothing names the GPU.
std::uint8_t machine_of(const CodeInstruction& instruction) {
  const ElfFile& elf = instruction.image->elf();
  if (!elf.is_bare()) return elf.machine();
  return instruction.isa.chip != nullptr ? instruction.isa.chip->elf_machine : std::uint8_t{0};
}

/// The function that holds the instruction. After many `misses` it takes in more and more of the neighbours, so that a
/// thousand kernels do not cost a thousand runs.
std::vector<CodeInstruction> instructions_around(const CodeInstruction& asked, std::size_t misses) {
  const std::uint64_t reach =
      misses < misses_before_widening ? 0 : code_per_start << std::min<std::size_t>(misses - misses_before_widening, 5);
  const ElfFile& elf = asked.image->elf();
  const Section& section = *elf.section_at(asked.elf_address);
  const auto function_or_stretch = [&](std::uint64_t address) {
    const Function* const function = elf.function_at(address);
    return function != nullptr && function->size <= longest_stretch ? *function : Function{address, code_per_start};
  };
  const Function own = function_or_stretch(asked.elf_address);
  const std::uint64_t first = std::max(section.address, saturating_subtract(own.address, reach));
  const std::uint64_t end = std::min(section.end(), saturating_add(own.address, own.size + reach));
  std::vector<CodeInstruction> around{asked};
  for (std::uint64_t address = function_or_stretch(first).address; address < end;) {
    const std::optional<CodeInstruction> found = CodeInstruction::at(asked.image, address, asked.isa);
    if (found) around.push_back(*found);
    address = saturating_add(address, found ? found->bytes.size() : word_bytes);
  }
  return around;
}

std::string_view class_name(const InstructionTraits& traits) {
  switch (traits.operation) {
    case Operation::matrix: return "matrix";
    case Operation::load: return "load";
    case Operation::store: return "store";
    case Operation::wait: return "wait";
    case Operation::barrier:
    case Operation::barrier_signal:
    case Operation::barrier_wait: return "barrier";
    case Operation::end: return "end";
    default: break;
  }
  switch (traits.token) {
    case TokenClass::none: return "other";
    case TokenClass::branch: return "branch";
    case TokenClass::scaled_matrix: return "matrix";
    case TokenClass::smem: return "smem";
    case TokenClass::salu: return "salu";
    case TokenClass::vmem: return "vmem";
    case TokenClass::flat: return "flat";
    case TokenClass::lds: return "lds";
    case TokenClass::valu: return "valu";
    case TokenClass::immediate: return "immediate";
    case TokenClass::bvh: return "bvh";
  }
  return {};
}

}  // namespace

std::optional<CodeInstruction> CodeInstruction::at(const CodeImage* image, std::uint64_t elf_address,
                                                   std::optional<Isa> of_trace) {
  const std::optional<Isa> own = image != nullptr ? image->isa(of_trace) : std::nullopt;
  if (!own || elf_address % word_bytes != 0) return std::nullopt;
  const Bytes code = code_at(image->elf(), elf_address).bytes;
  const std::optional<InstructionTraits> read = read_instruction(code, *own);
  if (!read) return std::nullopt;
  return CodeInstruction{image, elf_address, *own, *read, code.first(read->size)};
}

// LLVM gets a file of our own making, so it sees no label to print for a branch, and no name that could forge a line.
std::vector<std::string_view> CodeText::disassemble(std::uint8_t machine,
                                                    const std::vector<std::string_view>& encodings,
                                                    std::size_t gap_words) {
  if (encodings.empty()) return {};
  constexpr std::string_view s_nop("\0\0\x80\xBF", word_bytes);
  std::string code;
  for (const std::string_view encoding : encodings) {
    code += encoding;
    for (std::size_t word = 0; word < gap_words; ++word) code += s_nop;
  }
  Memory memory(heap, default_memory_budget);
  const Buffer<std::byte> elf = check(write_elf(memory, machine, 0, gsl::as_bytes(gsl::span(code)), {}), "code");
  const LlvmTools::Printed printed =
      machine != 0 ? tools_.disassemble(elf.span()) : std::unexpected("the code does not name its GPU; give a target");
  const Disassembly lines = check(Disassembly::parse(memory, printed ? std::string_view(*printed) : ""), "code");
  if (lines.size() == 0) {
    failed_machines_.insert(machine);
    const Chip* const chip = find_code_target(machine);
    diagnostics_.add(
        {.code = Code::tool_failed,
         .detail = fmt::format(
             "{}{}instructions are shown as words: {}", chip != nullptr ? chip->name : "", chip != nullptr ? " " : "",
             printed ? "llvm-objdump printed no instructions; check WAVESCAN_OBJDUMP" : printed.error())});
    return {};
  }
  std::vector<std::string_view> unmatched;
  std::uint64_t address = 0;
  for (const std::string_view encoding : encodings) {
    const std::optional<DisassembledInstruction> line = lines.find(address);
    if (!line || line->instruction.size != encoding.size()) {
      unmatched.push_back(encoding);
    } else if (!line->instruction.text.starts_with('.')) {
      texts_[{machine, encoding}] = line->instruction.text;
    }
    address += encoding.size() + gap_words * word_bytes;
  }
  return unmatched;
}

void CodeText::prepare_text(gsl::span<const CodeInstruction> instructions) {
  const std::scoped_lock lock(text_mutex_);
  std::map<std::uint8_t, std::vector<std::string_view>> by_machine;
  for (const CodeInstruction& instruction : instructions) {
    const auto [machine, bytes] = Encoding(machine_of(instruction), as_text(instruction.bytes));
    if (failed_machines_.contains(machine)) continue;
    if (texts_.try_emplace({machine, bytes}).second) by_machine[machine].push_back(bytes);
  }
  // Where LLVM rejects an instruction it reads the later words as instructions of their own, which can swallow the next
  // real one. So whatever found no line is tried again, with room behind each.
  for (const auto& [machine, encodings] : by_machine) {
    disassemble(machine, disassemble(machine, encodings, 0), longest_instruction / word_bytes);
  }
}

std::string_view CodeText::assembly(const CodeInstruction& instruction) {
  const std::scoped_lock lock(text_mutex_);
  const Encoding encoding(machine_of(instruction), as_text(instruction.bytes));
  if (!texts_.contains(encoding) && !failed_machines_.contains(encoding.first)) {
    prepare_text(instructions_around(instruction, text_misses_++));
  }
  const auto found = texts_.find(encoding);
  return found != texts_.end() ? std::string_view(found->second) : std::string_view();
}

std::string CodeText::text(const CodeInstruction& instruction, std::uint64_t address) {
  const InstructionTraits& traits = instruction.traits;
  const bool has_target = traits.token == TokenClass::branch || traits.operation == Operation::call;
  std::string_view printed = assembly(instruction);
  if (has_target) printed = first_of(printed, printed.rfind(' '));
  std::string shown(printed);
  if (shown.empty()) {
    shown = class_name(traits);
    for (std::size_t at = 0; at < instruction.bytes.size(); at += word_bytes) {
      shown += fmt::format(" {:08X}", load<std::uint32_t>(instruction.bytes, at));
    }
  }
  return has_target ? shown + ' ' + hexadecimal(traits.branch_target(address)) : shown;
}

CodeText::Lines& CodeText::lines_of(const CodeImage& image) {
  const auto [found, is_new] = lines_.try_emplace(&image);
  // Most code has no section of this name, and then no tool is needed.
  if (is_new) found->second.can_be_had = as_text(image.bytes()).contains("debug_line");
  return found->second;
}

void CodeText::symbolize(const CodeImage& image, gsl::span<const std::uint64_t> addresses) {
  Lines& lines = lines_of(image);
  if (!lines.can_be_had) return;
  const LlvmTools::Printed printed = tools_.symbolize(image.bytes(), addresses);
  auto chains = printed ? read_symbolizer_output(*printed) : std::nullopt;
  if (!chains || chains->size() != addresses.size()) {
    lines.can_be_had = false;
    const std::string why =
        printed ? "llvm-symbolizer could not read them; check WAVESCAN_SYMBOLIZER" : printed.error();
    diagnostics_.add(
        {.code = Code::tool_failed, .file = image.name(), .detail = "its source lines are not shown: " + why});
    return;
  }
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    for (SymbolizerFrame& frame : (*chains)[index]) {
      lines.by_address[addresses[index]].push_back({*files_.insert(std::move(frame.file)).first, frame.line});
    }
  }
}

void CodeText::prepare_lines(gsl::span<const CodeInstruction> instructions) {
  const std::scoped_lock lock(lines_mutex_);
  std::map<const CodeImage*, std::vector<std::uint64_t>> by_image;
  for (const CodeInstruction& instruction : instructions) {
    Lines& lines = lines_of(*instruction.image);
    if (lines.can_be_had && lines.by_address.try_emplace(instruction.elf_address).second) {
      by_image[instruction.image].push_back(instruction.elf_address);
    }
  }
  for (const auto& [image, addresses] : by_image) {
    for (std::size_t done = 0; done < addresses.size(); done += LlvmTools::most_addresses) {
      symbolize(*image,
                gsl::span(addresses).subspan(done, std::min(addresses.size() - done, LlvmTools::most_addresses)));
    }
  }
}

SourceChain CodeText::source(const CodeInstruction& instruction) {
  const std::scoped_lock lock(lines_mutex_);
  const Lines& lines = lines_of(*instruction.image);
  if (lines.can_be_had && !lines.by_address.contains(instruction.elf_address)) {
    prepare_lines(instructions_around(instruction, line_misses_++));
  }
  const auto found = lines.by_address.find(instruction.elf_address);
  return found != lines.by_address.end() ? SourceChain(found->second) : SourceChain();
}

}  // namespace wavescan::host
