#include "core/profile/time_kind.hpp"

namespace wavescan {

std::string_view name(TimeKind kind) {
  static constexpr std::array<std::string_view, time_kind_count> names{
      "wait_vm", "wait_lgkm", "barrier", "matrix", "valu", "lds", "vmem", "scalar", "context", "unknown"};
  return names[std::to_underlying(kind)];
}

TimeKind time_kind_of(CounterSet counters) {
  using enum Counter;
  for (const Counter counter : {vm, vs, load, store, sample, bvh, x, async, tensor}) {
    if (counters.has(counter)) return TimeKind::wait_vm;
  }
  return TimeKind::wait_lgkm;
}

TimeKind time_kind_of(const InstructionTraits* traits, Category category) {
  if (traits == nullptr) return category == Category::context ? TimeKind::context : TimeKind::unknown;
  switch (traits->operation) {
    case Operation::wait: return time_kind_of(traits->waits_for);
    case Operation::matrix: return TimeKind::matrix;
    case Operation::barrier:
    case Operation::barrier_signal:
    case Operation::barrier_wait:
    case Operation::other_barrier_signal:
    case Operation::other_barrier_wait: return TimeKind::barrier;
    default: break;
  }
  switch (traits->token) {
    case TokenClass::lds: return TimeKind::lds;
    case TokenClass::valu: return TimeKind::valu;
    case TokenClass::vmem:
    case TokenClass::flat:
    case TokenClass::bvh: return TimeKind::vmem;
    default: return TimeKind::scalar;
  }
}

}  // namespace wavescan
