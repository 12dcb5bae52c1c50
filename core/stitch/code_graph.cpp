#include "core/stitch/code_graph.hpp"

#include <utility>

namespace wavescan {

Result<> CodeGraph::start(Generation generation) {
  generation_ = generation;
  if (generation == Generation::gfx1250) quirks_ = {};  // Release 0.1.6 does not decode it.
  limit_ = std::min<std::size_t>(limit_, first_silent - 1);
  TRY(emitting_.details.push({}));
  return emitting_.lines.push({});
}

Result<LineIndex> CodeGraph::find(Pc pc) {
  if (pc == Pc{}) return no_line;
  if (const LineIndex* const known = by_pc_.find(pc)) return *known;
  const std::optional<InstructionText> answer = TRY(source_->read(pc));
  if (!answer) return no_line;
  if (by_pc_.size() >= limit_) return fail(Cause::too_many_instruction_lines);
  const std::optional<LineTraits> traits = classify(answer->text, generation_, quirks_);
  if (!traits) {
    TRY(by_pc_.insert(pc, no_line));  // Its text may be long, and every wave may come here.
    return no_line;
  }

  // Some sources give the end of a program size 0, so as not to be asked for what lies behind it.
  const bool is_last = answer->size == 0 && answer->text.starts_with("s_endpgm");
  const bool needs_care = traits->is_barrier_wait || traits->is_wide_move;
  Store& store = traits->leaves_no_token() ? silent_ : emitting_;
  const auto index = static_cast<LineIndex>(store.lines.size() + (traits->leaves_no_token() ? first_silent : 0));
  TRY(store.details.push({.traits = *traits, .size = is_last ? 0 : std::max<std::uint64_t>(answer->size, 4)}));
  TRY(store.lines.push({.pc = pc, .accepts = needs_care ? Categories{0} : agreeing(traits->kind)}));
  TRY(by_pc_.insert(pc, index));
  return index;
}

Pc CodeGraph::pc_after(LineIndex from, Exit exit) {
  const Pc pc = line(from).pc;
  const std::uint64_t distance =
      exit == Exit::taken ? wrapping_cast<std::uint64_t>(4 + 4 * std::int64_t{details(from).traits.branch_words})
                          : details(from).size;
  return {wrapping_add(pc.address, distance), pc.code_object_id};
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
    origin.runs_on = static_cast<Categories>(origin.accepts & ~only(Category::jump));
}

}  // namespace wavescan
