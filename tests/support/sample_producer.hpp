// What a sampled wave does to the control block, on a CPU: for testing a consumer without a GPU.
#pragma once

#include <gsl/algorithm>

#include "core/sample/control_block.hpp"

namespace wavescan::support {

/// One sample's way into the block. It never waits.
struct SampleProducer {
  enum class Phase : std::uint8_t { reserve, fill, commit, signal, stored, lost };

  Phase phase = Phase::reserve;
  std::uint8_t buffer = 0;
  std::uint64_t slot = 0;

  [[nodiscard]] bool done() const { return phase >= Phase::stored; }

  /// Makes one access to the shared memory. `record` has 64 bytes.
  void advance(const ControlBlock& block, Bytes record) {
    switch (phase) {
      case Phase::reserve: {
        // It acquires what the swap released: the host has finished with this buffer's last fill.
        const std::uint64_t cursor = block.cursor().fetch_add(1, std::memory_order_acquire);
        buffer = block_layout::active_buffer.as<std::uint8_t>(cursor);
        slot = block_layout::reservations.get(cursor);
        phase = slot < block.settings().capacity ? Phase::fill : Phase::lost;
        break;
      }
      case Phase::fill:
        gsl::copy(record, block.records(buffer, slot, 1));
        phase = Phase::commit;
        break;
      case Phase::commit: {
        const std::uint64_t count = std::uint64_t{block.written(buffer).fetch_add(1, std::memory_order_release)} + 1;
        const std::uint64_t trigger = block.settings().trigger();
        const bool signals = block.settings().rule == SignalRule::at_least ? count >= trigger : count == trigger;
        phase = signals ? Phase::signal : Phase::stored;
        break;
      }
      case Phase::signal:
        block.signal(buffer).store(signal_fired, std::memory_order_release);
        phase = Phase::stored;
        break;
      case Phase::stored:
      case Phase::lost: break;
    }
  }
};

/// Returns false if the sample was lost.
inline bool produce_sample(const ControlBlock& block, Bytes record) {
  SampleProducer producer;
  while (!producer.done()) producer.advance(block, record);
  return producer.phase == SampleProducer::Phase::stored;
}

}  // namespace wavescan::support
