#include "host/code/code_map.hpp"

#include <filesystem>

#include "host/code/code_file.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {
namespace {

/// With kernel-argument preload, waves start this far into their kernel.
constexpr std::uint64_t preload_bytes = 256;

LoadMap loads_of(const Results& results) {
  std::vector<CodeObject> objects;
  for (const auto& [id, object] : results.code_objects) objects.push_back(object);
  return LoadMap(std::move(objects));
}

}  // namespace

const CodeSlot::Head& CodeSlot::head() {
  return head_.get([&]() -> Head {
    if (file.target || is_fitted) return {file.target};
    try {
      const std::vector<std::byte> bytes = file.source->head();
      const Chip* const chip = find_chip_by_elf_machine(ElfFile::machine_of(bytes).value_or(0));
      return {chip != nullptr ? std::optional(chip->target) : std::nullopt, is_any_bundle(bytes)};
    } catch (const Failure&) {
      return {};  // That is reported if a wave needs the file.
    }
  });
}

CodeSlots::CodeSlots(const std::vector<CodeFile>& files) {
  for (const CodeFile& file : files) add(file);
}

CodeSlot& CodeSlots::add(const CodeFile& file) {
  CodeSlot& slot = all.emplace_back(file);
  if (file.id != 0) by_id.emplace(file.id, &slot);
  if (file.address) by_address.emplace(*file.address, &slot);
  return slot;
}

SharedCode::SharedCode(const GivenCode& code, std::optional<GpuTarget> target, std::optional<std::string> objdump,
                       Diagnostics& sink)
    : given(code.files), given_target(target), tools(std::move(objdump)), diagnostics(sink) {
  for (CodeSlot& slot : given.all) slot.is_given = true;
  if (!code.listing) return;
  listing = check(Listing::parse(listing_memory, Input(code.listing).read_all()), code.listing->name());
}

CodeMap::CodeMap(const Process& process, SharedCode& shared, CodeSlots& loose)
    : process_(process),
      shared_(shared),
      own_(process.code),
      by_rank_{&fitted_, &shared.given, &own_, &loose},
      listed_loads_(loads_of(process.results)) {
  for (CodeSlot& slot : own_.all) {
    if (slot.file.id == 0 && process.results.code_objects.contains(0)) without_id_ = &slot;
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
        const bool is_placed = &slot == without_id_ || !slot.needs_trial();
        const std::optional<GpuTarget> target = is_placed ? slot.head().target : std::nullopt;
        if (target && std::ranges::count(targets, *target) == 0) targets.push_back(*target);
      }
      if (!targets.empty()) break;
    }
    return targets;
  });
}

const std::vector<std::shared_ptr<CodeImage>>& CodeMap::images(CodeSlot& slot) {
  return slot.images.get([&] {
    const auto read = [&](const std::string& name, const auto& work) {
      try {
        work();
      } catch (const Failure& failure) {
        shared_.diagnostics.add(Diagnostic::of(Code::side_file_unreadable, name, failure));
      }
    };
    std::vector<CodeBytes> objects;
    read(slot.file.source->name(), [&] { objects = read_code_file(slot.file.source); });
    std::vector<std::shared_ptr<CodeImage>> opened;
    const std::optional<GpuTarget> target = shared_.given_target ? shared_.given_target : slot.file.target;
    for (CodeBytes& object : objects) {
      read(object.name, [&] {
        opened.push_back(std::make_shared<CodeImage>(object.name, std::move(object.bytes), target, shared_.tools,
                                                     shared_.diagnostics));
      });
    }
    return opened;
  });
}

CodeImage* CodeMap::image(CodeSlot* slot) {
  if (slot == nullptr) return nullptr;
  const std::vector<std::shared_ptr<CodeImage>>& all = images(*slot);
  if (all.size() == 1) return all[0].get();
  const auto is_meant = [&](const auto& each) {
    return each->chip() != nullptr && each->chip()->target == shared_.given_target;
  };
  return std::ranges::count_if(all, is_meant) == 1 ? std::ranges::find_if(all, is_meant)->get() : nullptr;
}

bool CodeMap::has_files() const {
  return without_id_ != nullptr || std::ranges::any_of(by_rank_, [](const CodeSlots* slots) {
           return !slots->by_id.empty() || !slots->by_address.empty();
         });
}

bool CodeMap::has_load_addresses() const {
  return !fitted_.by_address.empty() || !shared_.given.by_address.empty() || !results().code_objects.empty();
}

std::vector<CodeSlot*> CodeMap::files_to_try() {
  std::vector<CodeSlot*> files;
  for (CodeSlots* const slots : by_rank_) {
    for (CodeSlot& slot : slots->all) {
      if (&slot != without_id_ && slot.needs_trial()) files.push_back(&slot);
    }
  }
  return files;
}

void CodeMap::add_fitted(CodeFile file, std::shared_ptr<CodeImage> image) {
  if (image->chip() != nullptr) file.target = image->chip()->target;
  CodeSlot& slot = fitted_.add(file);
  slot.is_fitted = true;
  slot.images.get([&] { return std::vector{std::move(image)}; });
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
  found.slot = without_id_;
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
  for (const CodeSlots* const slots : {&fitted_, &shared_.given}) {
    const auto beyond = slots->by_address.upper_bound(address);
    if (beyond == slots->by_address.begin()) continue;
    if (const auto found = resolve_in(*std::prev(beyond)->second, std::prev(beyond)->first, address)) return found;
  }
  return std::nullopt;
}

std::optional<CodeLocation> CodeMap::resolve_by_results(std::uint64_t address) const {
  const std::optional<CodeObject> object = listed_loads_.find(address);
  return object ? std::optional(resolve_in(*object, address)) : std::nullopt;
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

const Kernel* CodeMap::kernel_at(const CodeLocation& location, FunctionRef<std::vector<CodeLocation>()> expected) {
  const Function* const function = function_at(location);
  const auto* const listed =
      listed_kernel(function != nullptr ? CodeLocation{location.pc, function->address} : location);
  if (function == nullptr && listed == nullptr) return nullptr;

  CodeImage* const code = image(location.slot);
  const std::scoped_lock lock(kernels_mutex_);
  const void* const origin = function != nullptr ? static_cast<const void*>(function) : listed;
  if (const auto known = kernels_.find(origin); known != kernels_.end()) return &known->second;
  Kernel kernel;
  // A listed symbol may go on after a dot, to tell apart functions that have one name.
  if (listed != nullptr &&
      (function == nullptr || (listed->second.symbol + '.').starts_with(std::string(function->name) + '.'))) {
    kernel = {listed->second.name, listed->second.symbol};
  } else if (function->name.empty()) {
    kernel.known_name = std::filesystem::path(location.slot->file.source->name()).filename();
  } else if (!function->name.starts_with("_Z")) {
    kernel.known_name = kernel.symbol = function->name;
  } else {
    const auto expected_here = [&] {
      std::vector<const Function*> functions;
      for (const CodeLocation& other : expected()) {
        if (other.slot == location.slot) functions.push_back(function_at(other));
      }
      std::erase(functions, nullptr);
      return functions;
    };
    code->expect_name(*function, expected_here);
    kernel.symbol = function->name;
    kernel.demangle = [code, function]() -> const std::string& { return code->demangled_name(*function); };
  }
  if (function != nullptr) kernel.size = function->size;
  if (function != nullptr && function->descriptor && code->chip() != nullptr) {
    kernel.resources = function->descriptor->resources(code->chip()->target);
  }
  return &kernels_.emplace(origin, std::move(kernel)).first->second;
}

}  // namespace wavescan::host
