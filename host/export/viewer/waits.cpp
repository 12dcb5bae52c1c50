#include "host/export/viewer/waits.hpp"

namespace wavescan::host::viewer {

void WaitTracker::execute(Line line, const InstructionTraits& traits, Visitor visit) {
  if (traits.raises.has(Counter::vm) && traits.raises.has(Counter::lgkm)) {
    flat_.push_back(line);
    lgkm_.is_ordered = vm_.is_ordered = false;
  } else if (traits.raises.has(Counter::vm)) {
    vm_.outstanding.push_back(line);
  } else if (traits.raises.has(Counter::lgkm)) {
    lgkm_.outstanding.push_back(line);
    lgkm_.is_ordered = lgkm_.is_ordered && traits.token != TokenClass::smem;
  } else if (!traits.waits_for.empty()) {
    drain(line, lgkm_, traits.limit(Counter::lgkm), visit);
    drain(line, vm_, traits.limit(Counter::vm), visit);
  }
}

void WaitTracker::drain(Line line, Queue& queue, std::optional<std::size_t> allowed, Visitor visit) {
  queue.is_ordered = queue.is_ordered || allowed == 0U;
  if (!allowed || !queue.is_ordered) return;
  done_.clear();
  done_.swap(flat_);
  for (; queue.outstanding.size() > *allowed; queue.outstanding.pop_front()) done_.push_back(queue.outstanding.front());
  if (!done_.empty()) visit(line, done_);
}

}  // namespace wavescan::host::viewer
