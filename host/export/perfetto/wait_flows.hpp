// Perfetto's flows, from each memory instruction to the wait that blames it.
#pragma once

#include "core/profile/pending.hpp"
#include "host/export/perfetto/packets.hpp"

namespace wavescan::host::perfetto {

/// Follows one wave. An instruction is written before it is known whether a wait will blame it, so each begins a flow
/// for each of its counters. Perfetto draws only the flows that end.
class WaitFlows {
 public:
  WaitFlows(PacketWriter& packets, Generation generation) : packets_(packets), generation_(generation) {}

  /// Takes the wave's instructions in order, drawn or not. `traits` is null if they are not known. The result lasts
  /// until the next call.
  const Flows& step(const Instruction& instruction, const InstructionTraits* traits, bool is_drawn) {
    flows_.begun.clear();
    flows_.ended.clear();
    if (traits == nullptr) {
      // After a trap the wave goes on where it was.
      if (instruction.category() != Category::context) pending_.forget();
    } else if (raises_counters(*traits, instruction.category())) {
      const std::uint64_t first = is_drawn ? packets_.reserve_flows(counter_count) : 0;
      pending_.issue(first, instruction.time, *traits, generation_);
      for (unsigned left = traits->raises.members; left != 0; left &= left - 1) {
        flows_.begun.push_back(first + static_cast<unsigned>(std::countr_zero(left)));
      }
    } else if (traits->operation == Operation::wait) {
      static_cast<void>(pending_.wait(*traits, [&](const Retirement& newest) -> Result<> {
        if (newest.tag != 0) flows_.ended.push_back(newest.tag + std::to_underlying(newest.counter));
        return {};
      }));
    }
    return flows_;
  }

 private:
  PacketWriter& packets_;
  Generation generation_;
  PendingOperations pending_;
  Flows flows_;
};

}  // namespace wavescan::host::perfetto
