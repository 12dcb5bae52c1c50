#include "core/stitch/code_graph.hpp"

#include <utility>

namespace wavescan {

Result<> CodeGraph::start(Generation generation) {
  generation_ = generation;
  if (generation == Generation::gfx1250) quirks_ = {};  // Release 0.1.6 does not decode it.
  limit_ = std::min<std::size_t>(limit_, std::numeric_limits<LineIndex>::max() - 1);
  TRY(details.push({}));
  return lines.push({});
}

Result<LineIndex> CodeGraph::find(Pc pc) {
  if (pc == Pc{}) return no_line;
  if (const LineIndex* const known = by_pc_.find(pc)) return *known;
  const std::optional<InstructionText> answer = TRY(source_->read(pc));
  const std::optional<LineTraits> traits = answer ? classify(answer->text, generation_, quirks_) : std::nullopt;
  if (!traits) return no_line;
  if (by_pc_.size() >= limit_) return fail(Cause::too_many_instruction_lines);

  // Some sources give the end of a program size 0, so as not to be asked for what lies behind it.
  const bool is_last = answer->size == 0 && answer->text.starts_with("s_endpgm");
  const bool needs_care = traits->is_barrier_wait || traits->is_wide_move;
  const auto index = static_cast<LineIndex>(lines.size());
  TRY(details.push({.traits = *traits, .size = is_last ? 0 : std::max<std::uint64_t>(answer->size, 4)}));
  TRY(lines.push({.pc = pc, .accepts = needs_care ? Categories{0} : agreeing(traits->kind, quirks_)}));
  TRY(by_pc_.insert(pc, index));
  return index;
}

Pc CodeGraph::pc_after(LineIndex line, Exit exit) const {
  const Pc pc = lines[line].pc;
  const std::uint64_t distance =
      exit == Exit::taken ? wrapping_cast<std::uint64_t>(4 + 4 * std::int64_t{details[line].traits.branch_words})
                          : details[line].size;
  return {wrapping_add(pc.address, distance), pc.code_object_id};
}

Result<LineIndex> CodeGraph::neighbour(LineIndex line, Exit exit) {
  if (const LineIndex known = details[line].neighbours[std::to_underlying(exit)]; known != no_line) return known;
  const LineIndex found = TRY(find(pc_after(line, exit)));
  details[line].neighbours[std::to_underlying(exit)] = found;
  return found;
}

}  // namespace wavescan
