// The memory that sampled waves and the host share: a 64-byte header, then two buffers of records.
#pragma once

#include <atomic>

#include "core/base/result.hpp"
#include "core/sample/record_format.hpp"

namespace wavescan {

namespace block_layout {
inline constexpr std::size_t header_bytes = 64;
inline constexpr std::size_t cursor = 0x00, capacity = 0x08;
[[nodiscard]] constexpr std::size_t written(std::size_t buffer) { return 0x10 + 16 * buffer; }
[[nodiscard]] constexpr std::size_t watermark(std::size_t buffer) { return 0x14 + 16 * buffer; }
[[nodiscard]] constexpr std::size_t signal(std::size_t buffer) { return 0x18 + 16 * buffer; }
[[nodiscard]] constexpr std::size_t record(std::size_t capacity_of_each, std::size_t buffer, std::size_t slot) {
  return header_bytes + sample_record::bytes * (buffer * capacity_of_each + slot);
}
[[nodiscard]] constexpr std::size_t size(std::uint32_t capacity_of_each) { return record(capacity_of_each, 2, 0); }

/// Of the cursor. The reservations are those since the last swap, lost ones included.
inline constexpr Bits active_buffer = bit(63), reservations = bits(62, 0);
/// So that a handler can reach every record with a 32-bit offset. AMD's runtime stops at 2^22.
inline constexpr std::uint32_t largest_capacity = 1U << 24U;
}  // namespace block_layout

/// Which commit signals the host. The values are those of the C API.
enum class SignalRule : std::uint8_t {
  count_equal,     ///< The one that brings the count to the watermark.
  previous_equal,  ///< The one after that.
  at_least,        ///< That one, and every later one.
};

struct BlockSettings {
  std::uint32_t capacity = 0;  ///< Records in each buffer.
  std::uint32_t watermark = 0;
  SignalRule rule{};
  /// The GPU's addresses of the two signal objects. They are only stored.
  std::array<std::uint64_t, 2> signal_addresses{};

  /// The count of finished records at which a buffer is first signalled.
  [[nodiscard]] constexpr std::uint64_t trigger() const {
    return std::uint64_t{watermark} + (rule == SignalRule::previous_equal ? 1 : 0);
  }
};

inline constexpr std::int64_t signal_fired = 0, signal_armed = 1;

/// A view, for any number of threads. Nothing that it reads from the shared memory decides where it reads or writes.
class ControlBlock {
 public:
  /// Writes the header and arms the signals. No wave may be sampling. `signals` are the values of the signal objects.
  [[nodiscard]] static Result<ControlBlock> create(MutableBytes memory, const BlockSettings& settings,
                                                   std::array<std::int64_t*, 2> signals);

  [[nodiscard]] const BlockSettings& settings() const { return settings_; }
  [[nodiscard]] std::atomic_ref<std::uint64_t> cursor() const { return atomic<std::uint64_t>(block_layout::cursor); }
  [[nodiscard]] std::atomic_ref<std::uint32_t> written(std::size_t buffer) const {
    return atomic<std::uint32_t>(block_layout::written(buffer));
  }
  [[nodiscard]] std::atomic_ref<std::int64_t> signal(std::size_t buffer) const {
    return std::atomic_ref(*signals_[buffer]);
  }
  [[nodiscard]] MutableBytes records(std::size_t buffer, std::size_t first, std::size_t count) const {
    return memory_.subspan(block_layout::record(settings_.capacity, buffer, first), count * sample_record::bytes);
  }

 private:
  ControlBlock(MutableBytes memory, const BlockSettings& settings, std::array<std::int64_t*, 2> signals)
      : memory_(memory), settings_(settings), signals_(signals) {}

  template <class T>
  [[nodiscard]] std::atomic_ref<T> atomic(std::size_t offset) const {
    // SAFETY: the span checks that a T fits, `create` that the memory is aligned, and each offset is a multiple of 8.
    return std::atomic_ref(*static_cast<T*>(static_cast<void*>(memory_.subspan(offset, sizeof(T)).data())));
  }

  MutableBytes memory_;
  BlockSettings settings_;
  std::array<std::int64_t*, 2> signals_;
};

/// What can be had from a copy of a block, as a debugger or a crash dump gives it.
struct BlockDump {
  Bytes records;  ///< Those of the active buffer, if all are finished.
  std::uint64_t lost = 0;
  /// Records that may be half written, with no telling which: of the active buffer, or of one that was being drained.
  std::uint64_t unsettled = 0;
};

[[nodiscard]] Result<BlockDump> read_block_dump(Bytes dump);

}  // namespace wavescan
