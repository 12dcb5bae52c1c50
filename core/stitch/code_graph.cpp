#include "core/stitch/code_graph.hpp"

#include <utility>

#include "core/code/assembly_text.hpp"
#include "core/code/machine_code.hpp"

namespace wavescan {

Result<> CodeGraph::start(Generation generation) {
  isa_.generation = generation;
  limit_ = std::min<std::size_t>(limit_, site::line_count - 1);
  TRY(add_emitting({}, {}, {}));
  return {};
}

Result<> CodeGraph::Store::push(Pc pc, const Details& rest) {
  TRY(pcs.push(pc));
  return details.push(rest);
}

Result<LineIndex> CodeGraph::add_emitting(Pc pc, const Line& line, const Details& rest) {
  TRY(usual_sites_.push(site::category_mask));  // No record has this category.
  TRY(retiming_before_.push(static_cast<std::uint32_t>(retiming_.size())));
  if (line.retimes != 0) TRY(retiming_.push(static_cast<LineIndex>(lines_.size())));
  TRY(emitting_.push(pc, rest));
  TRY(lines_.push(line));
  return static_cast<LineIndex>(lines_.size() - 1);
}

Result<LineIndex> CodeGraph::stand_in(LineIndex index) {
  if (index < first_silent) return index;
  if (details(index).stand_in == no_line) {
    const LineIndex added = TRY(add_emitting(pc(index), {}, {}));
    details(index).stand_in = added;
  }
  return details(index).stand_in;
}

std::optional<InstructionTraits> CodeGraph::read_bytes(const MachineCode& code, Pc pc) const {
  if (code.target != nullptr && !code.target->runs_on(isa_.generation)) {
    if (quirks_.wrong_code_tolerated) return std::nullopt;
    return InstructionTraits{.token = TokenClass::salu, .operation = Operation::padding};  // No wave ran this either.
  }
  if (pc.address % 4 != 0) return std::nullopt;
  const bool is_exact = code.target != nullptr && code.target->kind == Chip::Kind::gpu;
  return read_instruction(code.bytes, {isa_.generation, is_exact || isa_.chip == nullptr ? code.target : isa_.chip});
}

std::optional<InstructionTraits> CodeGraph::read_text(const InstructionText& line) const {
  std::optional<InstructionTraits> traits = read_assembly(line.text, isa_);
  if (!traits || !std::in_range<std::uint32_t>(line.size)) return std::nullopt;
  // Some sources give the end of a program size 0, so as not to be asked for what lies behind it.
  const bool is_last = line.size == 0 && traits->operation == Operation::end;
  traits->size = is_last ? 0 : std::max(static_cast<std::uint32_t>(line.size), 4U);
  return traits;
}

Result<LineIndex> CodeGraph::find(Pc pc) {
  if (pc == Pc{}) return no_line;
  // The first wave finds most lines in rising order, and those need no search.
  if (const LineIndex* const known = pc > highest_pc_ ? nullptr : by_pc_.find(pc)) return *known;
  highest_pc_ = std::max(highest_pc_, pc);
  std::optional<InstructionTraits> traits;
  if (const MachineCode code = TRY(source_->code_at(pc)); !code.bytes.empty()) {
    traits = read_bytes(code, pc);
  } else if (const std::optional<InstructionText> text = TRY(source_->read(pc))) {
    traits = read_text(*text);
  } else {
    return no_line;
  }
  if (by_pc_.size() >= limit_) return fail(Cause::too_many_instruction_lines);
  // An answer of no use is remembered too: its text may be long, and every wave may come here.
  const LineIndex index = traits ? TRY(add(pc, *traits)) : no_line;
  TRY(by_pc_.insert(pc, index));
  return index;
}

Result<LineIndex> CodeGraph::add(Pc pc, InstructionTraits traits) {
  if (quirks_.bvh_stack_is_lds && traits.operation == Operation::lds) traits.token = TokenClass::lds;
  const GenerationTraits& features = traits_of(isa_.generation);
  const bool is_in_doubt = features.can_omit_barrier_waits && is_barrier_wait(traits);
  const bool needs_care = is_in_doubt || (features.drops_messages && is_message(traits));
  const bool retimes = traits.token == TokenClass::scaled_matrix || traits.operation == Operation::wide_move;
  const Categories ran = agreeing(traits, quirks_);
  const bool may_be_skipped = features.reports_masked_as_immediate && is_maskable(traits, quirks_);
  const auto fitting = static_cast<Categories>(may_be_skipped ? ran | only(Category::immediate) : ran);
  const Details rest{
      .traits = traits, .fitting = fitting, .tracing = is_in_doubt ? Tracing::in_doubt : Tracing::traced};
  if (traits.token == TokenClass::none) {
    TRY(silent_.push(pc, rest));
    return static_cast<LineIndex>(first_silent + silent_.pcs.size() - 1);
  }
  Line line{.is_wide_move = traits.token != TokenClass::scaled_matrix};
  if (!needs_care) (retimes ? line.retimes : line.accepts) = fitting;
  return add_emitting(pc, line, rest);
}

const InstructionTraits* CodeGraph::traits_at(Pc pc) const {
  const LineIndex* const known = by_pc_.find(pc);
  return known != nullptr && *known != no_line ? &traits(*known) : nullptr;
}

Pc CodeGraph::pc_after(LineIndex from, Exit exit) {
  const Pc start = pc(from);
  const InstructionTraits& origin = traits(from);
  const bool leaves = exit == Exit::taken || origin.operation == Operation::call;
  return {leaves ? origin.branch_target(start.address) : wrapping_add(start.address, origin.size),
          start.code_object_id};
}

Result<LineIndex> CodeGraph::neighbour(LineIndex from, Exit exit) {
  if (const LineIndex known = details(from).neighbours[std::to_underlying(exit)]; known != no_line) return known;
  const LineIndex found = TRY(find(pc_after(from, exit)));
  details(from).neighbours[std::to_underlying(exit)] = found;
  return found;
}

void CodeGraph::link(LineIndex from, Exit exit, LineIndex to) {
  Line& origin = line(from);
  origin.next[std::to_underlying(exit)] = to;
  if (exit == Exit::onward && to == from + 1)
    origin.runs_on = static_cast<Categories>((origin.accepts | origin.retimes) & ~only(Category::jump));
}

}  // namespace wavescan
