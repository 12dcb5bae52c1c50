// The command processor's numbers for pipeline events.
#pragma once

#include <cstdint>
#include <optional>

#include "core/state/records.hpp"

namespace wavescan {

enum class EventId : std::uint8_t {
  cache_flush_timestamp = 0x04,
  cache_flush = 0x06,
  cs_partial_flush = 0x07,
  cache_flush_and_invalidate_timestamp = 0x14,
  cache_flush_and_invalidate = 0x16,
  bottom_of_pipe_timestamp = 0x28,
  trace_flush = 0x36,
};

/// None for the ids that make no record.
[[nodiscard]] constexpr std::optional<EventKind> event_kind(EventId id) {
  switch (id) {
    case EventId::cs_partial_flush: return EventKind::cs_partial_flush;
    case EventId::cache_flush_timestamp:
    case EventId::cache_flush:
    case EventId::cache_flush_and_invalidate_timestamp:
    case EventId::cache_flush_and_invalidate: return EventKind::cache_flush;
    case EventId::bottom_of_pipe_timestamp: return EventKind::bottom_of_pipe;
    case EventId::trace_flush: return EventKind::trace_flush;
  }
  return std::nullopt;
}

}  // namespace wavescan
