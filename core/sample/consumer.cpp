#include "core/sample/consumer.hpp"

#include <algorithm>

namespace wavescan {

Result<std::optional<ConsumerStep>> SampleConsumer::advance(const ControlBlock& block, Sink sink) {
  namespace layout = block_layout;
  switch (phase_) {
    // Both signals are re-armed: a flush changes the active buffer while the monitor sleeps, and a signal can come
    // after its buffer was drained. It is an exchange and not a store, so that the check below sees the commit behind
    // any signal that it overwrites.
    case Phase::rearm_first:
    case Phase::rearm_second:
      block.signal(phase_ == Phase::rearm_first ? 0 : 1).exchange(signal_armed, std::memory_order_acq_rel);
      phase_ = phase_ == Phase::rearm_first ? Phase::rearm_second : Phase::check;
      break;
    case Phase::check:
      if (!flush_wanted_ && block.written(buffer_).load(std::memory_order_acquire) < block.settings().trigger()) {
        phase_ = Phase::rearm_first;
        return ConsumerStep::idle;
      }
      phase_ = Phase::swap;
      break;
    case Phase::swap: {
      // Nobody else changes this bit, so to look first is no race.
      if (layout::active_buffer.get(block.cursor().load(std::memory_order_relaxed)) != buffer_) {
        return fail(Cause::corrupt_block, {layout::cursor});
      }
      const std::uint64_t reserved = layout::reservations.get(
          block.cursor().exchange(layout::active_buffer.put(buffer_ ^ 1U), std::memory_order_acq_rel));
      expected_ = wrapping_cast<std::uint32_t>(std::min<std::uint64_t>(reserved, block.settings().capacity));
      counts_.lost = saturating_add(counts_.lost, reserved - expected_);
      serves_flush_ = std::exchange(flush_wanted_, false);
      phase_ = Phase::settle;
      break;
    }
    case Phase::settle: {
      const std::uint32_t written = block.written(buffer_).load(std::memory_order_acquire);
      if (written > expected_) return fail(Cause::corrupt_block, {layout::written(buffer_)});
      if (written < expected_) return ConsumerStep::settling;
      phase_ = Phase::copy;
      break;
    }
    case Phase::copy:
      if (expected_ != 0) TRY(sink(block.records(buffer_, 0, expected_)));
      counts_.delivered += expected_;
      phase_ = Phase::reset;
      break;
    case Phase::reset:
      block.written(buffer_).store(0, std::memory_order_release);
      buffer_ = buffer_ == 0 ? 1 : 0;
      expected_ = 0;
      ++counts_.drains;
      phase_ = Phase::rearm_first;
      return std::exchange(serves_flush_, false) && !flush_wanted_ ? ConsumerStep::flushed : ConsumerStep::drained;
  }
  return std::nullopt;
}

Result<ConsumerStep> SampleConsumer::step(const ControlBlock& block, Sink sink) {
  for (;;) {
    if (const std::optional<ConsumerStep> said = TRY(advance(block, sink))) return *said;
  }
}

Result<> SampleConsumer::abandon() {
  if (phase_ != Phase::settle) return fail(Cause::nothing_to_abandon);
  counts_.abandoned += expected_;
  phase_ = Phase::reset;
  return {};
}

}  // namespace wavescan
