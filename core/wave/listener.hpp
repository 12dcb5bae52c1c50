// How a caller chooses records, and receives them.
#pragma once

#include "core/token/header.hpp"
#include "core/wave/records.hpp"

namespace wavescan {

/// What is not wanted is not built. The verdict is always made, but counts instructions only if they are wanted.
struct Wanted {
  bool dispatches = false;
  bool events = false;
  bool occupancy = false;
  bool waves = false;
  bool instructions = false;  ///< Waves with their instructions and timelines. It implies `waves`.
  bool realtime = false;
  bool shader_data = false;
  bool other_simd = false;
  bool perf_samples = false;
  bool no_timeline = false;  ///< Spares building it, for those who want instructions alone.
  /// 0 asks for whole waves, whose memory follows their length. Otherwise the stream is cut into stretches of this
  /// many bytes, and a wave that has lived through a whole one is delivered in pieces, one at the end of each.
  std::size_t piece_bytes = 0;
  bool markers = false;  ///< `on_slot_event`. It needs `occupancy`.
};

/// A stretch so long that few waves come in pieces, and so short that its instructions take some 10 MB.
inline constexpr std::size_t usual_piece_bytes = std::size_t{1} << 20U;

inline constexpr Wanted all_records{true, true, true, true, true, true, true, true, true};

/// A list is delivered when it has this many records and another comes, and at the end of the stream.
inline constexpr std::size_t batch_size = std::size_t{1} << 16U;

/// Records last only during the call, and no list is empty. An error from any of these ends the decode, and is returned
/// by it. They are declared in the order in which the end of a stream calls them.
class DecodeListener {
 public:
  /// First, and once.
  [[nodiscard]] virtual Result<> on_header(const Header& /*header*/) { return {}; }
  /// These two come as their tokens are read.
  [[nodiscard]] virtual Result<> on_dispatch(const Dispatch& /*dispatch*/) { return {}; }
  [[nodiscard]] virtual Result<> on_event(const Event& /*event*/) { return {}; }
  /// So does this, for a MarkerReader. `earlier` has the starts and ends since the last call, ahead of `on_occupancy`.
  [[nodiscard]] virtual Result<> on_slot_event(gsl::span<const Occupancy> /*earlier*/, const SlotEvent& /*event*/) {
    return {};
  }

  [[nodiscard]] virtual Result<> on_occupancy(gsl::span<const Occupancy> /*records*/) { return {}; }
  [[nodiscard]] virtual Result<> on_realtime(gsl::span<const RealtimePair> /*records*/) { return {}; }
  [[nodiscard]] virtual Result<> on_shader_data(gsl::span<const ShaderData> /*records*/) { return {}; }
  [[nodiscard]] virtual Result<> on_other_simd(gsl::span<const OtherSimdInstruction> /*records*/) { return {}; }
  /// When the wave ends, and so mostly before its occupancy records; if it never does, at the end of the stream.
  /// A wave's pieces come in order, among those of other waves.
  [[nodiscard]] virtual Result<> on_wave(const Wave& /*wave*/) { return {}; }
  /// Just before the wave that causes it; `data_lost` after the last wave.
  [[nodiscard]] virtual Result<> on_notice(Notice /*notice*/) { return {}; }
  /// If a marker gave it, and realtime records are wanted.
  [[nodiscard]] virtual Result<> on_realtime_frequency(std::uint64_t /*hertz*/) { return {}; }
  [[nodiscard]] virtual Result<> on_perf_samples(gsl::span<const PerfSample> /*records*/) { return {}; }

 protected:
  ~DecodeListener() = default;
};

}  // namespace wavescan
