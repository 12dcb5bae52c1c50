// The spans of shader markers, as slices that nest.
#pragma once

#include "core/base/function_ref.hpp"
#include "host/analysis/marker_tally.hpp"
#include "host/export/perfetto/clocks.hpp"
#include "host/export/perfetto/tracks.hpp"

namespace wavescan::host::perfetto {

/// Of one shader engine.
class MarkerSlices {
 public:
  MarkerSlices(PacketWriter& packets, const EngineClock& clock) : packets_(packets), clock_(clock) {}

  /// `free_track` gives a track of the wave's slot that is free from a time on.
  void add(const MarkerSpan& span, FunctionRef<Track&(Nanoseconds)> free_track);

 private:
  /// Inner spans come first, so the slices around a span begin with the first span inside them.
  struct Begun {
    Track* track = nullptr;
    std::size_t depth = 0;
  };
  struct Label {
    Name name;
    Text kind;
    Text source;
  };

  [[nodiscard]] const Label& label_of(const MarkerMap* map, std::uint32_t id);

  PacketWriter& packets_;
  const EngineClock& clock_;
  MarkerTally names_;
  std::map<std::size_t, Label> labels_;
  std::map<std::tuple<std::uint8_t, std::uint8_t, std::uint8_t, Cycles>, Begun> waves_;
};

}  // namespace wavescan::host::perfetto
