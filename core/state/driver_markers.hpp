// The markers that graphics drivers send through the two user-data registers, as in Radeon GPU Profiler's captures.
#pragma once

#include <array>
#include <optional>

#include "core/base/function_ref.hpp"
#include "core/base/result.hpp"
#include "core/state/markers.hpp"

namespace wavescan {

enum class DriverMarker : std::uint8_t {
  event = 0,  ///< A draw or a dispatch follows.
  commands_begin = 1,
  commands_end = 2,
  barrier_begin = 3,
  barrier_end = 4,
  label = 5,
  api_call = 6,
  present = 8,
  layout_transition = 9,
  pipeline_bound = 12,
  lost = 16,  ///< Ours: a word that fits no marker, after which nothing is known of what the queue does.
};

/// One word of a marker.
struct DriverWord {
  DriverMarker kind{};
  std::uint32_t first = 0;  ///< The marker's first word.
  std::uint32_t index = 0;
  std::uint32_t word = 0;
  bool is_last = false;
};

namespace driver_bits {
inline constexpr Bits kind = bits(3, 0);
inline constexpr Bits api_event = bits(30, 7), has_dimensions = bit(31);
inline constexpr Bits waited_for_end_of_pipe = bit(27), flushed_pixel_shaders = bit(29);
inline constexpr Bits label_type = bits(19, 12);
inline constexpr Bits is_compute_pipeline = bit(7);
}  // namespace driver_bits

enum class LabelType : std::uint8_t { trigger, pop, push };

/// The markers of one queue. No wave's start says that it is a graphics wave, so they also tell when one may start.
class DriverQueue {
 public:
  /// `address` is marker_register or realtime_register: a marker's words go to them in turn.
  [[nodiscard]] std::optional<DriverWord> take(std::uint64_t address, std::uint32_t word);
  void on_dispatch() { may_draw_ = false; }

  /// Whether a wave that starts now may be a draw's, and not the latest dispatch's.
  [[nodiscard]] bool may_run_graphics() const { return is_drawing_ || may_draw_; }
  /// Gives the words, each with its address, that bring a new queue into this state. A marker that is under way is
  /// left out unless `with_open_marker`.
  [[nodiscard]] Result<> replay(bool with_open_marker, FunctionRef<Result<>(std::uint32_t, std::uint32_t)> write) const;

 private:
  void finish_marker();
  [[nodiscard]] std::optional<DriverWord> lose_track();

  std::uint32_t first_ = 0;
  std::uint32_t received_ = 0;
  std::uint32_t length_ = 0;
  bool is_driver_ = false;   ///< A marker of work that can draw was seen, so a graphics driver writes here.
  bool may_draw_ = false;    ///< A copy or a clear is under way. It is a draw unless a dispatch follows.
  bool is_drawing_ = false;  ///< No barrier has waited for the last draw.
};

}  // namespace wavescan
