// The tracks of one shader engine.
#pragma once

#include "host/export/perfetto/clocks.hpp"
#include "host/export/perfetto/tracks.hpp"
#include "host/export/source_names.hpp"

namespace wavescan::host::perfetto {

/// From the first event to the last.
struct Extent {
  Nanoseconds first = std::numeric_limits<Nanoseconds>::max();
  Nanoseconds last = 0;

  [[nodiscard]] bool is_empty() const { return first > last; }
  void add(const Extent& other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
};

struct EngineJob {
  const SelectedTrace& selected;
  const EngineClock& clock;
  SourceNames& source_names;
  bool with_instructions = false;
  /// It is called only if the trace has counters. Empty if their names are not known.
  std::function<const std::vector<std::string>&()> counter_names;
};

struct WrittenEngine {
  TraceCheck check;
  Extent extent;
};

/// Decodes the trace, and writes its events below `engine`, where rank 0 is left free.
[[nodiscard]] WrittenEngine write_engine(Folder& folder, const EngineJob& job, PacketWriter& packets, Track& engine);

}  // namespace wavescan::host::perfetto
