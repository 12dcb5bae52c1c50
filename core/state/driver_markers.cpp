#include "core/state/driver_markers.hpp"

#include <algorithm>

namespace wavescan {
namespace {

// Vulkan's numbers.
constexpr std::uint64_t last_draw_event = 5, unknown_event = 0x7FFF;
constexpr std::array<std::uint64_t, 6> events_without_draw{6, 7, 19, 20, 30, 31};  // Dispatches, waits and rays.
constexpr std::uint32_t longest_label = 1U << 16U;

/// In words, and 0 for a kind whose layout is not published. A label's second word adds to this.
std::uint32_t length_of_marker(std::uint32_t first) {
  using enum DriverMarker;
  switch (driver_bits::kind.as<std::uint8_t>(first)) {
    case std::to_underlying(event): return driver_bits::has_dimensions.get(first) != 0 ? 6 : 3;
    case std::to_underlying(commands_begin): return 4;
    case std::to_underlying(commands_end):
    case std::to_underlying(pipeline_bound): return 3;
    case std::to_underlying(barrier_begin):
    case std::to_underlying(barrier_end):
    case std::to_underlying(layout_transition): return 2;
    case std::to_underlying(label):
      return driver_bits::label_type.get(first) == std::to_underlying(LabelType::pop) ? 1 : 2;
    case std::to_underlying(api_call):
    case std::to_underlying(present): return 1;
    default: return 0;
  }
}

}  // namespace

std::optional<DriverWord> DriverQueue::take(std::uint64_t address, std::uint32_t word) {
  if (address != marker_register + received_ % 2) return lose_track();
  if (received_ == 0) {
    first_ = word;
    length_ = length_of_marker(word);
    if (length_ == 0) return lose_track();
  }
  const auto kind = static_cast<DriverMarker>(driver_bits::kind.get(first_));
  if (kind == DriverMarker::label && received_ == 1) {
    if (word > longest_label) return lose_track();
    length_ += (word + 3) / 4;
  }
  const DriverWord taken{kind, first_, received_, word, received_ + 1 == length_};
  ++received_;
  if (taken.is_last) finish_marker();
  return taken;
}

void DriverQueue::finish_marker() {
  received_ = 0;
  const auto kind = static_cast<DriverMarker>(driver_bits::kind.get(first_));
  if (kind == DriverMarker::event) {
    const std::uint64_t event = driver_bits::api_event.get(first_);
    // Only a dispatch has dimensions. tinygrad gives its dispatches the number of a draw.
    const bool can_draw =
        driver_bits::has_dimensions.get(first_) == 0 && std::ranges::count(events_without_draw, event) == 0;
    is_drawing_ = is_drawing_ || may_draw_ || (can_draw && event <= last_draw_event);
    may_draw_ = can_draw;
    is_driver_ = is_driver_ || can_draw;
  } else if (kind == DriverMarker::barrier_end &&
             (first_ & (driver_bits::waited_for_end_of_pipe.mask() | driver_bits::flushed_pixel_shaders.mask())) != 0) {
    is_drawing_ = may_draw_ = false;
  }
}

std::optional<DriverWord> DriverQueue::lose_track() {
  received_ = 0;
  is_drawing_ = is_driver_;
  return DriverWord{.kind = DriverMarker::lost, .is_last = true};
}

Result<> DriverQueue::replay(bool with_open_marker, FunctionRef<Result<>(std::uint32_t, std::uint32_t)> write) const {
  const auto marker = [&](std::uint64_t first, std::uint32_t second, std::uint32_t count) -> Result<> {
    for (std::uint32_t index = 0; index < count; ++index) {
      TRY(write(marker_register + index % 2, index == 0 ? static_cast<std::uint32_t>(first) : index == 1 ? second : 0));
    }
    return {};
  };
  if (is_drawing_) TRY(marker(driver_bits::api_event.put(last_draw_event), 0, 3));
  const bool has_waited = is_driver_ && !may_run_graphics();
  if (is_driver_) {
    TRY(marker(driver_bits::api_event.put(may_draw_ || has_waited ? unknown_event : events_without_draw[0]), 0, 3));
  }
  if (has_waited) {
    TRY(marker(std::to_underlying(DriverMarker::barrier_end) | driver_bits::waited_for_end_of_pipe.mask(), 0, 2));
  }
  if (!with_open_marker || received_ == 0) return {};
  // Only a label's second word counts, as its length in bytes.
  return marker(first_, (length_ - 2) * 4, received_);
}

}  // namespace wavescan
