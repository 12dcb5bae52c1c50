#include "host/code/code_image.hpp"

#include "host/sys/failure.hpp"

namespace wavescan::host {
namespace {

/// Starting llvm-cxxfilt takes as long as demangling this much.
constexpr std::size_t name_bytes_per_start = std::size_t{1} << 16U;
constexpr unsigned runs_before_all_names = 16;
constexpr unsigned most_demangler_failures = 4;
constexpr const char* no_demangler = "llvm-cxxfilt is missing or failed, so names stay mangled";

}  // namespace

CodeImage::CodeImage(std::string name, std::vector<std::byte> bytes, std::optional<GpuTarget> target, LlvmTools& tools,
                     Diagnostics& diagnostics)
    : name_(std::move(name)),
      bytes_(std::move(bytes)),
      tools_(tools),
      diagnostics_(diagnostics),
      elf_(check(ElfFile::parse(memory_, bytes_), name_)),
      chip_(elf_.is_bare() && target ? find_chip(*target) : find_chip_by_elf_machine(elf_.machine())) {}

std::optional<Isa> CodeImage::isa(std::optional<Isa> of_trace) const {
  if (chip_ != nullptr) return Isa{chip_->target.generation(), chip_};
  const Chip* const other = find_code_target(elf_.machine());
  if (other == nullptr || (of_trace && other->runs_on(of_trace->generation))) return of_trace;
  if (other->kind == Chip::Kind::too_old) return std::nullopt;
  return Isa{other->target.generation(), other};
}

const MarkerMap* CodeImage::markers() {
  if (elf_.marker_text().empty()) return nullptr;
  return &*markers_.get([&] {
    MarkerMap map = check(MarkerMap::parse(memory_, elf_.marker_text()), name_);
    for (const auto& [count, what] :
         {std::pair(map.bad_rows, "cannot be read"),
          std::pair(map.disputed_ids, "give a second name to an id, and the later counts")}) {
      if (count != 0) diagnostics_.add({Code::marker_map_doubtful, name_, {}, count, what});
    }
    std::vector<std::size_t> positions;
    std::vector<std::string_view> mangled;
    for (std::size_t index = 0; index < map.markers().size(); ++index) {
      if (!map.markers()[index].name.starts_with("_Z")) continue;
      positions.push_back(index);
      mangled.push_back(map.markers()[index].name);
    }
    if (!mangled.empty()) marker_names_ = tools_.demangle(mangled).value_or(marker_names_);
    if (marker_names_.size() < mangled.size()) diagnostics_.add({.code = Code::tool_failed, .detail = no_demangler});
    for (std::size_t index = 0; index < marker_names_.size(); ++index) {
      if (!marker_names_[index].empty()) map.rename(positions[index], marker_names_[index]);
    }
    return map;
  });
}

void CodeImage::expect_name(const Function& function, FunctionRef<std::vector<const Function*>()> expected) {
  const std::scoped_lock lock(names_mutex_);
  if (expected_.empty()) {
    std::size_t bytes = 0;
    for (const Function& each : elf_.functions()) bytes += each.name.size();
    if (bytes <= name_bytes_per_start) return;
    for (const Function* const each : expected()) expected_.insert(each);
  }
  expected_.insert(&function);
}

std::vector<const Function*> CodeImage::next_batch(const Function& function) {
  // After a failure one of the names may be to blame, so the rest go singly.
  if (demangler_failures_ != 0) return {&function};
  const bool takes_all = !expected_.contains(&function) || ++demangler_runs_ > runs_before_all_names;
  std::vector<const Function*> batch;
  for (const Function& each : elf_.functions()) {
    if ((takes_all || expected_.contains(&each)) && !names_.contains(&each)) batch.push_back(&each);
  }
  return batch;
}

const std::string& CodeImage::demangled_name(const Function& function) {
  const std::scoped_lock lock(names_mutex_);
  while (!names_.contains(&function) && demangler_failures_ < most_demangler_failures) {
    const std::vector<const Function*> batch = next_batch(function);
    std::vector<std::string_view> mangled;
    mangled.reserve(batch.size());
    for (const Function* const each : batch) mangled.push_back(each->name);
    if (std::optional<std::vector<std::string>> names = tools_.demangle(mangled)) {
      for (std::size_t index = 0; index < batch.size(); ++index)
        names_.emplace(batch[index], std::move((*names)[index]));
      break;
    }
    diagnostics_.add({.code = Code::tool_failed, .detail = no_demangler});
    if (demangler_failures_++ != 0) names_[&function] = function.name;
  }
  return names_.try_emplace(&function, function.name).first->second;
}

}  // namespace wavescan::host
