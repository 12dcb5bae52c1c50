#include "core/sample/trap/device.hpp"

#include <gsl/algorithm>

namespace wavescan::trap {

static_assert(block_layout::size(Device::largest_capacity) < Device::argument);

Device::Device(const DeviceSettings& chosen)
    : settings(chosen),
      control_(ControlBlock::create(
          gsl::as_writable_bytes(gsl::span<std::int64_t>(memory_)).first(block_layout::size(largest_capacity)),
          {chosen.capacity,
           chosen.watermark,
           SignalRule::count_equal,
           {chosen.base + signal(0), chosen.base + signal(1)}},
          {&memory_[(signal(0) + signal_value) / 8], &memory_[(signal(1) + signal_value) / 8]})) {
  store(argument + (settings.sampling == TrapCause::stochastic ? 8 : 0), to_bytes(settings.base + block));
  if (settings.has_stride) store(argument + 16, to_bytes((block_layout::size(settings.capacity) + 255) / 256 * 256));
  for (const std::uint32_t buffer : {0U, 1U}) {
    if (settings.has_mailbox) store(signal(buffer) + signal_mailbox, to_bytes(settings.base + mailbox(buffer)));
    if (settings.has_event) store(signal(buffer) + signal_event, to_bytes(0x51U + buffer));
  }
}

bool Device::is_readable(std::uint64_t offset) const {
  return offset < block_layout::size(std::min(settings.capacity, largest_capacity)) ||
         (offset >= argument && offset < argument + argument_bytes) || (offset >= signals && offset < size);
}

void Device::store(std::size_t offset, Bytes value) {
  gsl::copy(value, gsl::as_writable_bytes(gsl::span<std::int64_t>(memory_)).subspan(offset, value.size()));
}

}  // namespace wavescan::trap
