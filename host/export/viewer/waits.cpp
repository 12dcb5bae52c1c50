#include "host/export/viewer/waits.hpp"

namespace wavescan::host::viewer {

void WaitArrows::execute(Line line, const InstructionTraits& traits, Visitor visit) {
  const bool is_vm = traits.raises.has(Counter::vm);
  const bool is_lgkm = traits.raises.has(Counter::lgkm);
  if (is_vm || is_lgkm) {
    is_vm&& is_lgkm ? flat_.push_back(line) : (is_vm ? vm_ : lgkm_).push_back(line);
    // rocprofv3 takes messages and GDS to return in order with the LDS.
    InstructionTraits alike = traits;
    if (traits.token != TokenClass::smem) alike.operation = Operation::load;
    return pending_.issue(line, {}, alike, Generation::gfx9);
  }
  std::optional<std::size_t> left_in_vm;
  std::optional<std::size_t> left_in_lgkm;
  static_cast<void>(pending_.wait(traits, [&](const Retirement& retirement) -> Result<> {
    if (retirement.counter == Counter::vm) left_in_vm = retirement.left;
    if (retirement.counter == Counter::lgkm) left_in_lgkm = retirement.left;
    return {};
  }));
  for (const auto& [lines, left] : {std::pair(&lgkm_, left_in_lgkm), std::pair(&vm_, left_in_vm)}) {
    if (!left) continue;
    done_.clear();
    done_.swap(flat_);
    for (; lines->size() > *left; lines->pop_front()) done_.push_back(lines->front());
    if (!done_.empty()) visit(line, done_);
  }
}

}  // namespace wavescan::host::viewer
