#include "host/export/viewer/capture_code.hpp"

namespace wavescan::host::viewer {
namespace {

constexpr std::uint64_t word_size = 4;

Pc advanced(Pc pc, std::uint64_t bytes) { return {wrapping_add(pc.address, bytes), pc.code_object_id}; }

}  // namespace

gsl::span<const Line> CaptureCode::lines_of(const Wave& wave) {
  lines_.clear();
  Line line = 0;
  for (const Instruction& instruction : wave.instructions) {
    if (!instruction.has_pc()) {
      lines_.push_back(table_.unknown());
      continue;
    }
    if (++line >= latest_pcs_.size() || latest_pcs_[line] != instruction.pc) {
      line = find(instruction.pc, lines_.empty() && wave.is_first_piece());
      latest_pcs_.resize(table_.size());
      latest_pcs_[line] = instruction.pc;
    }
    lines_.push_back(line);
  }
  return lines_;
}

Line CaptureCode::find(Pc pc, bool is_entry) {
  if (const auto known = by_pc_.find(pc); known != by_pc_.end()) return known->second;
  const CodeLocation location = folder_.resolve(capture_, pc);
  const Function* const function = folder_.code_of(capture_).function_at(location);
  if (function != nullptr && functions_.insert(function).second) add_function(pc, location, *function);
  if (!by_location_.contains(location.pc)) {
    if (is_entry || table_.size() == 0) {
      const Kernel* const kernel = folder_.kernel_at(capture_, location);
      kernel != nullptr ? table_.add_label(location.pc, kernel->symbol, kernel->name())
                        : table_.add_label(location.pc, {});
    }
    add_stretch(pc);
  }
  const auto added = by_location_.find(location.pc);
  return by_pc_[pc] = added != by_location_.end() ? added->second : table_.unknown();
}

void CaptureCode::add_function(Pc pc, const CodeLocation& location, const Function& function) {
  const std::uint64_t back = wrapping_subtract(function.address, location.elf_address);
  const Kernel* const kernel = folder_.kernel_at(capture_, location);
  table_.add_label(advanced(location.pc, back), function.name,
                   kernel != nullptr ? std::string_view(kernel->name()) : "");
  for (std::uint64_t offset = 0; offset < function.size;) {
    const std::optional<InstructionTraits> traits = add_instruction(advanced(advanced(pc, back), offset));
    offset = saturating_add(offset, traits ? traits->size : word_size);
  }
}

// Where no symbol says how far the code goes, as in a listing, it goes to an `s_endpgm` that no branch jumps over.
void CaptureCode::add_stretch(Pc pc) {
  std::uint64_t offset = 0;
  std::uint64_t furthest_target = 0;
  while (const std::optional<InstructionTraits> traits = add_instruction(advanced(pc, offset))) {
    offset = saturating_add(offset, traits->size);
    if (traits->token == TokenClass::branch && traits->branch_words >= 0) {
      const std::uint64_t distance = static_cast<std::uint64_t>(traits->branch_words) * word_size;
      furthest_target = std::max(furthest_target, saturating_add(offset, distance));
    }
    if (traits->operation == Operation::end && offset > furthest_target) return;
  }
}

std::optional<InstructionTraits> CaptureCode::add_instruction(Pc pc) {
  const std::optional<ShownInstruction> found = folder_.instruction_at(capture_, pc);
  if (!found) return std::nullopt;
  const auto [row, is_new] = by_location_.try_emplace(folder_.resolve(capture_, pc).pc);
  if (!is_new) return std::nullopt;
  row->second = table_.add_instruction(row->first, found->as_printed(), innermost(found->source), found->traits);
  return found->traits;
}

}  // namespace wavescan::host::viewer
