#include "host/code/code_image.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/code/elf_writer.hpp"
#include "host/sys/failure.hpp"

namespace wavescan::host {
namespace {

/// Starting llvm-objdump takes as long as disassembling this much.
constexpr std::uint64_t bytes_per_start = std::uint64_t{1} << 15U;
constexpr std::size_t runs_before_widening = 8;
constexpr unsigned most_demangler_failures = 4;

}  // namespace

CodeImage::CodeImage(std::string name, std::vector<std::byte> bytes, std::optional<GpuTarget> target, LlvmTools& tools,
                     Diagnostics& diagnostics, Allocator allocator)
    : name_(std::move(name)),
      bytes_(std::move(bytes)),
      tools_(tools),
      diagnostics_(diagnostics),
      memory_(allocator, default_memory_budget),
      elf_(check(ElfFile::parse(memory_, bytes_), name_)),
      chip_(elf_.is_bare() && target ? find_chip(*target) : find_chip_by_elf_machine(elf_.machine())) {}

const CodeImage::Stretch* CodeImage::stretch_at(std::uint64_t address) const {
  const auto beyond = stretches_.upper_bound(address);
  return beyond != stretches_.begin() && address < std::prev(beyond)->second.end ? &std::prev(beyond)->second : nullptr;
}

// The function that holds the address or, between functions, the code up to the next. Once many have been asked for,
// each run takes in more of their neighbours, so that a thousand kernels do not cost a thousand runs.
std::pair<std::uint64_t, std::uint64_t> CodeImage::range_around(std::uint64_t address) const {
  std::uint64_t reach = 0;
  if (stretches_.size() >= runs_before_widening) {
    reach = bytes_per_start << std::min<std::size_t>(stretches_.size() - runs_before_widening, 5);
  }
  const Section& section = *elf_.section_at(address);
  const auto beyond = stretches_.upper_bound(address);
  const std::uint64_t lowest =
      std::max(section.address, beyond == stretches_.begin() ? 0 : std::prev(beyond)->second.end);
  const std::uint64_t highest = beyond == stretches_.end() ? section.end() : std::min(section.end(), beyond->first);

  const gsl::span<const Function> functions = elf_.functions();
  const auto first_from = [&](std::uint64_t from) {
    const auto found = std::partition_point(functions.begin(), functions.end(),
                                            [&](const Function& function) { return function.address < from; });
    return found == functions.end() ? highest : found->address;
  };
  const Function* const own = elf_.function_at(address);
  const std::uint64_t start = own != nullptr ? own->address : address;
  const std::uint64_t stop =
      own != nullptr && reach == 0 ? own->address + own->size : first_from(saturating_add(address + 1, reach));
  return {std::max(lowest, std::min(start, first_from(saturating_subtract(start, reach)))), std::min(highest, stop)};
}

std::expected<std::string, ToolProblem> CodeImage::run_objdump(std::uint64_t start, std::uint64_t stop) {
  if (!elf_.is_bare()) return tools_.disassemble(bytes_, chip_, start, stop);
  if (chip_ == nullptr) return std::unexpected(ToolProblem{"the file names no GPU, so it needs a target", true});
  const Section& code = *elf_.section_at(start);
  const Buffer<std::byte> whole = check(write_elf(memory_, chip_->elf_machine, code.address, code.bytes, {}), name_);
  return tools_.disassemble(whole.span(), chip_, start, stop);
}

std::optional<DisassembledInstruction> CodeImage::instruction_at(std::uint64_t address) {
  const std::scoped_lock lock(text_mutex_);
  if (const Stretch* const known = stretch_at(address)) return known->text.find(address);
  const Section* const section = elf_.section_at(address);
  if (has_failed_ || section == nullptr || !section->is_code) return std::nullopt;

  const auto [start, stop] = range_around(address);
  std::expected<std::string, ToolProblem> output = run_objdump(start, stop);
  if (output) {
    Stretch stretch{stop, check(Disassembly::parse(memory_, *output), name_)};
    if (stretch.text.size() != 0) return stretches_.emplace(start, std::move(stretch)).first->second.text.find(address);
    output = std::unexpected(ToolProblem{"llvm-objdump printed no instructions; check WAVESCAN_OBJDUMP", true});
  }
  has_failed_ = true;
  const ToolProblem& problem = output.error();
  diagnostics_.add({.code = Code::tool_failed, .file = problem.concerns_file ? name_ : "", .detail = problem.message});
  return std::nullopt;
}

std::string_view CodeImage::demangled_name(const Function& function) {
  const std::scoped_lock lock(names_mutex_);
  // One run does all of the file's names. If it fails, one of them may be to blame, and the rest go singly.
  while (function.name.starts_with("_Z") && !names_.contains(&function) &&
         demangler_failures_ < most_demangler_failures) {
    const bool singly = demangler_failures_ != 0;
    const gsl::span<const Function> batch = singly ? gsl::span(&function, 1) : elf_.functions();
    std::vector<std::string_view> mangled;
    for (const Function& each : batch) mangled.push_back(each.name);
    if (std::optional<std::vector<std::string>> names = tools_.demangle(mangled)) {
      for (std::size_t index = 0; index < batch.size(); ++index) names_[&batch[index]] = std::move((*names)[index]);
      break;
    }
    ++demangler_failures_;
    diagnostics_.add({.code = Code::tool_failed, .detail = "llvm-cxxfilt is missing or failed, so names stay mangled"});
    if (singly) names_[&function] = function.name;
  }
  const auto found = names_.find(&function);
  return found != names_.end() ? found->second : function.name;
}

}  // namespace wavescan::host
