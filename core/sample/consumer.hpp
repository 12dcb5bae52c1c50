// The host's side of the double buffer. It never blocks: each step says what the caller should wait for.
#pragma once

#include <optional>

#include "core/base/function_ref.hpp"
#include "core/sample/control_block.hpp"

namespace wavescan {

/// The values are those of the C API.
enum class ConsumerStep : std::uint8_t {
  idle = 1,  ///< Wait until either signal is below 1.
  settling,  ///< Waves are still finishing their records. Step again shortly or, after too long, abandon.
  drained,   ///< A buffer has been delivered. Step again.
  flushed,   ///< The same, and every sample from before the flush was asked for has now been delivered.
};

/// One thread at a time. It is a plain value, so that tests can try every interleaving from any state.
class SampleConsumer {
 public:
  enum class Phase : std::uint8_t { rearm_first, rearm_second, check, swap, settle, copy, reset };

  struct Counts {
    std::uint64_t delivered = 0;
    std::uint64_t lost = 0;       ///< They found their buffer full.
    std::uint64_t abandoned = 0;  ///< They were in a buffer that did not settle.
    std::uint64_t drains = 0;
  };

  /// Gets one or more records, which last during the call. If it fails, the next step offers them again.
  using Sink = FunctionRef<Result<>(Bytes)>;

  /// Advances until there is something to say. It drains at most one buffer.
  [[nodiscard]] Result<ConsumerStep> step(const ControlBlock& block, Sink sink);
  /// Makes one access to the shared memory.
  [[nodiscard]] Result<std::optional<ConsumerStep>> advance(const ControlBlock& block, Sink sink);

  /// Makes the coming steps drain the active buffer, however little it holds.
  void flush() { flush_wanted_ = true; }
  /// Gives up a buffer that does not settle, as when a wave was killed halfway; the next step frees it. Its waves must
  /// be gone for good, since a late commit would count towards the buffer's next fill.
  [[nodiscard]] Result<> abandon();

  [[nodiscard]] const Counts& counts() const { return counts_; }
  [[nodiscard]] Phase phase() const { return phase_; }
  /// The buffer that it waits for or is draining, and how many records it expects of a drain.
  [[nodiscard]] std::size_t buffer() const { return buffer_; }
  [[nodiscard]] std::uint32_t expected() const { return expected_; }
  [[nodiscard]] bool is_flushing() const { return flush_wanted_ || serves_flush_; }

 private:
  Counts counts_;
  std::uint32_t expected_ = 0;
  std::uint8_t buffer_ = 0;
  Phase phase_ = Phase::rearm_first;
  bool flush_wanted_ = false;
  bool serves_flush_ = false;
};

}  // namespace wavescan
