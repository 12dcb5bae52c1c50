#include "core/sample/control_block.hpp"

#include <algorithm>

namespace wavescan {
namespace {

namespace layout = block_layout;

bool is_aligned(const void* pointer) { return std::bit_cast<std::uintptr_t>(pointer) % 8 == 0; }

}  // namespace

Result<ControlBlock> ControlBlock::create(MutableBytes memory, const BlockSettings& settings,
                                          std::array<std::int64_t*, 2> signals) {
  if (settings.capacity == 0 || settings.capacity > layout::largest_capacity) return fail(Cause::bad_block_capacity);
  if (settings.trigger() == 0 || settings.trigger() > settings.capacity) return fail(Cause::bad_watermark);
  if (memory.size() < layout::size(settings.capacity)) return fail(Cause::block_too_small);
  if (signals[0] == nullptr || signals[1] == nullptr) return fail(Cause::null_argument);
  if (!is_aligned(memory.data()) || !is_aligned(signals[0]) || !is_aligned(signals[1])) {
    return fail(Cause::block_unaligned);
  }
  const ControlBlock block(memory, settings, signals);
  const auto put = [&](std::size_t offset, auto value) {
    std::ranges::copy(to_bytes(value), memory.subspan(offset, sizeof(value)).begin());
  };
  for (std::byte& byte : memory.first(layout::header_bytes)) byte = {};
  put(layout::capacity, settings.capacity);
  for (const std::size_t buffer : {0U, 1U}) {
    put(layout::watermark(buffer), settings.watermark);
    put(layout::signal(buffer), settings.signal_addresses[buffer]);
    block.signal(buffer).store(signal_armed);
  }
  return block;
}

Result<BlockDump> read_block_dump(Bytes dump) {
  if (dump.size() < layout::header_bytes) return fail(Cause::truncated_block, {dump.size()});
  const auto capacity = load<std::uint32_t>(dump, layout::capacity);
  if (capacity == 0) return fail(Cause::corrupt_block, {layout::capacity});
  if (dump.size() < layout::size(capacity)) return fail(Cause::truncated_block, {dump.size()});
  const auto cursor = load<std::uint64_t>(dump, layout::cursor);
  const std::size_t active = layout::active_buffer.get(cursor);
  const std::uint64_t reserved = std::min<std::uint64_t>(layout::reservations.get(cursor), capacity);
  const auto finished = load<std::uint32_t>(dump, layout::written(active));
  const auto draining = load<std::uint32_t>(dump, layout::written(1 - active));
  if (finished > reserved) return fail(Cause::corrupt_block, {layout::written(active)});
  if (draining > capacity) return fail(Cause::corrupt_block, {layout::written(1 - active)});
  const std::uint64_t whole = finished == reserved ? reserved : 0;
  return BlockDump{.records = dump.subspan(layout::record(capacity, active, 0), whole * sample_record::bytes),
                   .lost = layout::reservations.get(cursor) - reserved,
                   .unsettled = reserved - whole + draining};
}

}  // namespace wavescan
