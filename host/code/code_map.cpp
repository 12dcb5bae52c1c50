#include "host/code/code_map.hpp"

#include <filesystem>

#include "core/base/text.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t largest_code_object = std::size_t{1} << 30U;
constexpr std::size_t largest_listing = std::size_t{1} << 30U;
/// With kernel-argument preload, waves start this far into their kernel.
constexpr std::uint64_t preload_bytes = 256;
constexpr std::uint64_t page_bytes = 4096;

LoadMap loads_of(const Results& results) {
  std::vector<CodeObject> objects;
  for (const auto& [id, object] : results.code_objects) objects.push_back(object);
  return LoadMap(std::move(objects));
}

const Chip* chip_of_elf(Bytes header) {
  constexpr std::size_t machine_at = 18, flags_at = 48, amd_gpu = 224;
  const bool is_for_gpu = header.size() > flags_at && as_text(header).starts_with("\177ELF") &&
                          load<std::uint16_t>(header, machine_at) == amd_gpu;
  return is_for_gpu ? find_chip_by_elf_machine(std::to_integer<std::uint8_t>(header[flags_at])) : nullptr;
}

/// By its name or its ELF header. A file that cannot be read is reported only if a wave needs it.
std::optional<GpuTarget> target_of_file(const CodeFile& file) {
  try {
    const Chip* const chip = file.target ? nullptr : chip_of_elf(file.source->head());
    return chip != nullptr ? chip->target : file.target;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace

CodeSlots::CodeSlots(const std::vector<CodeFile>& files) {
  for (const CodeFile& file : files) {
    CodeSlot* const slot = &all.emplace_back(file);
    if (file.id != 0) by_id.emplace(file.id, slot);
    if (file.address) by_address.emplace(*file.address, slot);
    if (file.id == 0 && !file.address) unplaced.push_back(slot);
  }
}

SharedCode::SharedCode(const GivenCode& code, std::optional<GpuTarget> target, std::optional<std::string> objdump,
                       Diagnostics& sink)
    : given(code.files), given_target(target), tools(std::move(objdump)), diagnostics(sink) {
  if (!code.listing) return;
  listing = check(Listing::parse(listing_memory, Input(code.listing).read_all(largest_listing)), code.listing->name());
}

CodeMap::CodeMap(const Process& process, SharedCode& shared, CodeSlots& loose)
    : process_(process),
      shared_(shared),
      own_(process.code),
      by_rank_{&shared.given, &own_, &loose},
      listed_loads_(loads_of(process.results)) {
  if (shared.given.unplaced.size() == 1) {
    unplaced_ = shared.given.unplaced[0];
  } else if (own_.unplaced.size() + loose.unplaced.size() == 1) {
    unplaced_ = own_.unplaced.empty() ? loose.unplaced[0] : own_.unplaced[0];
  }
}

std::optional<AgentEntry> CodeMap::agent_of(std::optional<std::uint64_t> agent) const {
  const std::vector<AgentEntry>& agents = results().agents;
  const auto found = std::ranges::find(agents, agent, &AgentEntry::profiler_id);
  if (agent && found != agents.end()) return *found;
  if (agents.empty() || !agents[0].agent.target()) return std::nullopt;
  AgentEntry common{agents[0].agent, agents[0].product_name, {}, {}, agents[0].workgroup_limit};
  for (const AgentEntry& other : agents) {
    if (other.agent.chip() != common.agent.chip()) return std::nullopt;
    if (other.product_name != common.product_name) common.product_name.clear();
  }
  return common;
}

const std::vector<GpuTarget>& CodeMap::targets_of_code() {
  return targets_.get([&] {
    std::vector<GpuTarget> targets;
    for (CodeSlots* const slots : by_rank_) {
      for (CodeSlot& slot : slots->all) {
        const std::optional<GpuTarget> target = slot.target.get([&] { return target_of_file(slot.file); });
        if (target && std::ranges::count(targets, *target) == 0) targets.push_back(*target);
      }
      if (!targets.empty()) break;
    }
    return targets;
  });
}

CodeImage* CodeMap::image(CodeSlot* slot) {
  const auto open = [&]() -> std::unique_ptr<CodeImage> {
    const CodeFile& file = slot->file;
    try {
      return std::make_unique<CodeImage>(file.source->name(), Input(file.source).read_all(largest_code_object),
                                         shared_.given_target ? shared_.given_target : file.target, shared_.tools,
                                         shared_.diagnostics);
    } catch (const Failure& failure) {
      shared_.diagnostics.add(Diagnostic::of(Code::side_file_unreadable, file.source->name(), failure));
      return nullptr;
    }
  };
  return slot != nullptr ? slot->image.get(open).get() : nullptr;
}

CodeLocation CodeMap::resolve(Pc pc) const {
  for (const CodeSlots* const slots : by_rank_) {
    const auto found = slots->by_id.find(pc.code_object_id);
    if (found != slots->by_id.end()) return {pc, pc.address, found->second};
  }
  return {pc, pc.address};
}

CodeLocation CodeMap::resolve_in(const CodeObject& object, std::uint64_t address) const {
  CodeLocation found = resolve({address - object.address, object.id});
  found.loaded = object;
  if (object.id != 0) return found;
  found.pc = {address, 0};
  found.slot = unplaced_;
  return found;
}

std::optional<CodeLocation> CodeMap::resolve_in(CodeSlot& slot, std::uint64_t base, std::uint64_t address) {
  const CodeImage* const code = image(&slot);
  if (code == nullptr || address < base || address - base >= code->elf().load_size()) return std::nullopt;
  CodeLocation found = resolve_in({slot.file.id, base, code->elf().load_size()}, address);
  found.slot = &slot;
  return found;
}

std::optional<CodeLocation> CodeMap::resolve_as_given(std::uint64_t address) {
  const auto beyond = shared_.given.by_address.upper_bound(address);
  if (beyond == shared_.given.by_address.begin()) return std::nullopt;
  return resolve_in(*std::prev(beyond)->second, std::prev(beyond)->first, address);
}

std::optional<CodeLocation> CodeMap::resolve_by_results(std::uint64_t address) const {
  const std::optional<CodeObject> object = listed_loads_.find(address);
  return object ? std::optional(resolve_in(*object, address)) : std::nullopt;
}

std::optional<CodeLocation> CodeMap::resolve_by_entry(std::uint64_t entry, std::uint64_t address) {
  const CodeImage* const code = image(unplaced_);
  if (code == nullptr) return std::nullopt;
  const gsl::span<const Function> functions = code->elf().functions();
  const auto is_kernel = [](const Function& function) { return function.descriptor.has_value(); };
  if (std::count_if(functions.begin(), functions.end(), is_kernel) != 1) return std::nullopt;
  const std::uint64_t start = std::find_if(functions.begin(), functions.end(), is_kernel)->address;
  // Code is loaded on a page boundary.
  const std::uint64_t skipped = saturating_subtract(entry, start) % page_bytes;
  if (entry < start || (skipped != 0 && skipped != preload_bytes)) return std::nullopt;
  shared_.diagnostics.add({Code::code_placed_by_entry, unplaced_->file.source->name()});
  return resolve_in(*unplaced_, entry - start - skipped, address);
}

const std::pair<const Pc, KernelSymbol>* CodeMap::listed_kernel(const CodeLocation& location) const {
  const std::map<Pc, KernelSymbol>& kernels = results().kernels;
  for (const std::uint64_t skipped : {std::uint64_t{0}, preload_bytes}) {
    const auto found = kernels.find({wrapping_subtract(location.elf_address, skipped), location.pc.code_object_id});
    if (found != kernels.end()) return &*found;
  }
  return nullptr;
}

const Function* CodeMap::function_at(const CodeLocation& location) {
  const CodeImage* const code = image(location.slot);
  return code != nullptr ? code->elf().function_at(location.elf_address) : nullptr;
}

const Kernel* CodeMap::kernel_at(const CodeLocation& location) {
  const Function* const function = function_at(location);
  const auto* const listed =
      listed_kernel(function != nullptr ? CodeLocation{location.pc, function->address} : location);
  if (function == nullptr && listed == nullptr) return nullptr;

  CodeImage* const code = image(location.slot);
  const std::scoped_lock lock(kernels_mutex_);
  const void* const origin = function != nullptr ? static_cast<const void*>(function) : listed;
  if (const auto known = kernels_.find(origin); known != kernels_.end()) return &known->second;
  Kernel kernel;
  if (listed != nullptr && (function == nullptr || function->name == listed->second.symbol)) {
    kernel = {listed->second.name, listed->second.symbol};
  } else if (function->name.empty()) {
    kernel.name = std::filesystem::path(location.slot->file.source->name()).filename();
  } else {
    kernel = {std::string(code->demangled_name(*function)), std::string(function->name)};
  }
  if (function != nullptr) kernel.size = function->size;
  if (function != nullptr && function->descriptor && code->chip() != nullptr) {
    kernel.resources = function->descriptor->resources(code->chip()->target);
  }
  return &kernels_.emplace(origin, std::move(kernel)).first->second;
}

}  // namespace wavescan::host
