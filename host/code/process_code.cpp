#include "host/code/process_code.hpp"

#include <unistd.h>

#include "host/import/agent_files.hpp"
#include "host/sys/failure.hpp"
#include "host/sys/input.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t largest_code_object = std::size_t{1} << 30U;
constexpr std::size_t largest_listing = std::size_t{1} << 30U;
/// With kernel-argument preload, waves start this far into their kernel.
constexpr std::uint64_t preload_bytes = 256;
constexpr std::uint64_t page_bytes = 4096;

}  // namespace

LooseCode::LooseCode(const std::vector<CodeFile>& files) {
  for (const CodeFile& file : files) {
    CodeSlot* const slot = &slots.emplace_back(file);
    if (file.id != 0) by_id.emplace(file.id, slot);
    if (file.id == 0) without_id.push_back(slot);
  }
}

void require_readable(const std::vector<CodeFile>& files) {
  for (const CodeFile& file : files) {
    if (access(file.path.c_str(), R_OK) != 0) throw_errno(Failure::Kind::input, file.path, "cannot open");
  }
}

Listing read_listing(Memory& memory, const std::optional<std::string>& path) {
  return path ? check(Listing::parse(memory, Input(*path).read_all(largest_listing)), *path) : Listing(memory);
}

ProcessCode::ProcessCode(const Process& process, const std::vector<CodeFile>& given, std::string trace_name,
                         std::optional<GpuTarget> target, LlvmTools& tools, Warnings& warnings, const LooseCode* loose)
    : results_path_(process.results_path),
      agents_path_(process.agents_path),
      trace_name_(std::move(trace_name)),
      given_target_(target),
      tools_(tools),
      warnings_(warnings),
      loose_(loose) {
  bool targets_agree = true;
  for (const std::vector<CodeFile>* const files : {&given, &process.code}) {
    std::vector<CodeSlot*> unplaced;
    for (const CodeFile& file : *files) {
      CodeSlot* const slot = &slots_.emplace_back(file);
      if (file.id != 0) by_id_.emplace(file.id, slot);
      if (file.address) by_address_.emplace(*file.address, slot);
      if (file.id == 0 && !file.address) unplaced.push_back(slot);
      if (!named_target_) named_target_ = file.target;
      targets_agree = targets_agree && (!file.target || file.target == named_target_);
    }
    const std::size_t shared = loose != nullptr && files == &process.code ? loose->without_id.size() : 0;
    if (unplaced_ != nullptr || unplaced.size() + shared != 1) continue;
    unplaced_ = shared != 0 ? loose->without_id[0] : unplaced[0];
  }
  if (!targets_agree) named_target_.reset();
}

const Results& ProcessCode::results() {
  return results_.get([&]() -> Results {
    if (!results_path_) return {};
    try {
      std::vector<Results> all = parse_results(Input(*results_path_).read_all(largest_results_file), *results_path_);
      for (Results& results : all) {
        if (std::ranges::count(results.trace_names, trace_name_) != 0) return std::move(results);
      }
      return std::move(all.front());
    } catch (const Failure& failure) {
      warnings_.add(std::string(failure.what()) + " (this results file is left out)");
      return {};
    }
  });
}

std::optional<AgentEntry> ProcessCode::find_common_agent() {
  AgentRegistry registry;
  registry.add_all(results().agents);
  try {
    if (registry.size() == 0 && agents_path_) registry.add_all(read_agents(*agents_path_));
  } catch (const Failure& failure) {
    warnings_.add(std::string(failure.what()) + " (this agent file is left out)");
  }
  const std::optional<GpuTarget> target = registry.target_of(std::nullopt);
  if (!target || (named_target_ && named_target_ != target)) return std::nullopt;
  // Which of them wrote the trace is not known, so it has no ids.
  const AgentEntry& first = *registry.find(0);
  AgentEntry common{.agent = first.agent, .product_name = first.product_name, .workgroup_limit = first.workgroup_limit};
  for (std::size_t index = 1; index < registry.size(); ++index) {
    if (registry.find(index)->product_name != first.product_name) common.product_name.clear();
  }
  return common;
}

const AgentEntry* ProcessCode::agent_of(std::optional<std::uint64_t> agent) {
  const std::vector<AgentEntry>& agents = results().agents;
  const auto found = std::ranges::find(agents, agent, &AgentEntry::profiler_id);
  if (agent && found != agents.end()) return &*found;
  const std::optional<AgentEntry>& common = common_agent_.get([&] { return find_common_agent(); });
  return common ? &*common : nullptr;
}

std::optional<GpuTarget> ProcessCode::target_of(std::optional<std::uint64_t> agent) {
  const AgentEntry* const entry = agent_of(agent);
  return entry != nullptr && entry->agent.target() ? entry->agent.target() : named_target_;
}

CodeImage* ProcessCode::image(CodeSlot& slot) {
  const auto open = [&]() -> std::unique_ptr<CodeImage> {
    const CodeFile& file = slot.file;
    try {
      return std::make_unique<CodeImage>(file.path, Input(file.path).read_all(largest_code_object),
                                         given_target_ ? given_target_ : file.target, tools_, warnings_);
    } catch (const Failure& failure) {
      warnings_.add(std::string(failure.what()) + " (this code object is left out)");
      return nullptr;
    }
  };
  return slot.image.get(open).get();
}

CodePlace ProcessCode::place(Pc pc) {
  const auto slot_in = [&](const std::map<std::uint64_t, CodeSlot*>& slots) {
    const auto found = slots.find(pc.code_object_id);
    return found != slots.end() ? found->second : nullptr;
  };
  CodeSlot* const own = slot_in(by_id_);
  return {pc, pc.address, own == nullptr && loose_ != nullptr ? slot_in(loose_->by_id) : own};
}

CodePlace ProcessCode::place_in(const CodeObject& object, std::uint64_t address) {
  CodePlace found = place({address - object.address, object.id});
  found.loaded = object;
  if (object.id != 0) return found;
  found.pc = {address, 0};
  found.slot = unplaced_;
  return found;
}

std::optional<CodePlace> ProcessCode::place_in(CodeSlot& slot, std::uint64_t base, std::uint64_t address) {
  const CodeImage* const code = image(slot);
  if (code == nullptr || address < base || address - base >= code->elf().load_size()) return std::nullopt;
  CodePlace found = place_in({slot.file.id, base, code->elf().load_size()}, address);
  found.slot = &slot;
  return found;
}

std::optional<CodePlace> ProcessCode::place_as_given(std::uint64_t address) {
  const auto beyond = by_address_.upper_bound(address);
  if (beyond == by_address_.begin()) return std::nullopt;
  return place_in(*std::prev(beyond)->second, std::prev(beyond)->first, address);
}

std::optional<CodePlace> ProcessCode::place_by_results(std::uint64_t address) {
  const LoadMap& loads = listed_loads_.get([&] {
    std::vector<CodeObject> objects;
    for (const auto& [id, object] : results().code_objects) objects.push_back(object);
    return LoadMap(std::move(objects));
  });
  const std::optional<CodeObject> object = loads.find(address);
  return object ? std::optional(place_in(*object, address)) : std::nullopt;
}

std::optional<CodePlace> ProcessCode::place_by_entry(std::uint64_t entry, std::uint64_t address) {
  const CodeImage* const code = unplaced_ != nullptr ? image(*unplaced_) : nullptr;
  if (code == nullptr) return std::nullopt;
  const gsl::span<const Function> functions = code->elf().functions();
  const auto is_kernel = [](const Function& function) { return function.descriptor.has_value(); };
  if (std::count_if(functions.begin(), functions.end(), is_kernel) != 1) return std::nullopt;
  const std::uint64_t start = std::find_if(functions.begin(), functions.end(), is_kernel)->address;
  // Code is loaded on a page boundary.
  const std::uint64_t skipped = saturating_subtract(entry, start) % page_bytes;
  if (entry < start || (skipped != 0 && skipped != preload_bytes)) return std::nullopt;
  return place_in(*unplaced_, entry - start - skipped, address);
}

const std::pair<const Pc, KernelSymbol>* ProcessCode::listed_kernel(const CodePlace& place) {
  const std::map<Pc, KernelSymbol>& kernels = results().kernels;
  for (const std::uint64_t skipped : {std::uint64_t{0}, preload_bytes}) {
    const auto found = kernels.find({wrapping_subtract(place.elf_address, skipped), place.pc.code_object_id});
    if (found != kernels.end()) return &*found;
  }
  return nullptr;
}

const Kernel* ProcessCode::kernel_at(const CodePlace& place) {
  CodeImage* const code = place.slot != nullptr ? image(*place.slot) : nullptr;
  const Function* const function = code != nullptr ? code->elf().function_at(place.elf_address) : nullptr;
  const auto* const listed = listed_kernel(function != nullptr ? CodePlace{place.pc, function->address} : place);
  if (function == nullptr && listed == nullptr) return nullptr;

  const std::scoped_lock lock(kernels_mutex_);
  const void* const origin = function != nullptr ? static_cast<const void*>(function) : listed;
  if (const auto known = kernels_.find(origin); known != kernels_.end()) return &known->second;
  Kernel kernel;
  if (listed != nullptr && (function == nullptr || function->name == listed->second.symbol)) {
    kernel = {listed->second.name, listed->second.symbol};
  } else if (function->name.empty()) {
    kernel.name = base_name(place.slot->file.path);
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
