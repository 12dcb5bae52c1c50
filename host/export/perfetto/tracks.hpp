// The tree of tracks. Each is declared when it is first used, and the captures of one GPU share theirs.
#pragma once

#include <memory>
#include <vector>

#include "host/export/perfetto/packets.hpp"

namespace wavescan::host::perfetto {

class Track {
 public:
  Track(PacketWriter& packets, TrackId track_id) : id(track_id), packets_(packets) {}

  /// `rank` tells it from its siblings. `make_name` is called only if it is new.
  template <class MakeName>
  Track& child(std::uint32_t rank, const MakeName& make_name, bool is_counter = false) {
    std::unique_ptr<Track>& found = children_[rank];
    if (!found) found = std::make_unique<Track>(packets_, packets_.add_track(id, make_name(), rank, is_counter));
    return *found;
  }

  /// For slices that may overlap: one of the children of this rank that is free from `time` on. Perfetto shows tracks
  /// of one name as rows of one.
  template <class MakeName>
  Track& row(std::uint32_t rank, const MakeName& make_name, Nanoseconds time) {
    constexpr std::size_t most_rows = 1024;
    std::vector<std::unique_ptr<Track>>& rows = rows_[rank];
    for (const std::unique_ptr<Track>& each : rows) {
      if (each->reached_ <= time) return *each;
    }
    if (rows.size() < most_rows) {
      rows.push_back(std::make_unique<Track>(packets_, packets_.add_track(id, make_name(), rank)));
    }
    return *rows.back();
  }

  /// The time for its next event. It never goes back, so slices nest even where a damaged trace's clock does.
  Nanoseconds advance(Nanoseconds time) {
    if (time < reached_) ++packets_.moved_events;
    return reached_ = std::max(reached_, time);
  }

  const TrackId id;

 private:
  PacketWriter& packets_;
  Nanoseconds reached_ = 0;
  std::map<std::uint32_t, std::unique_ptr<Track>> children_;
  std::map<std::uint32_t, std::vector<std::unique_ptr<Track>>> rows_;
};

}  // namespace wavescan::host::perfetto
