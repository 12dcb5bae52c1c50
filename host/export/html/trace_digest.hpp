// What the page needs of one trace, gathered in one pass.
#pragma once

#include "host/analysis/folder_study.hpp"
#include "host/analysis/marker_tally.hpp"
#include "host/export/html/curves.hpp"
#include "host/export/html/pieces.hpp"

namespace wavescan::host::html {

/// A dispatch on one engine, or on all.
struct DispatchDigest {
  Dispatch dispatch;
  std::optional<std::uint64_t> number;  ///< In the folder.
  std::uint64_t duration = 0;           ///< To the end of its last wave, or of the trace if a wave has no end.
  std::uint64_t waves = 0;
  std::uint64_t ended_waves = 0;
  std::uint64_t traced_waves = 0;
  std::uint64_t traced_cycles = 0;
  StateCycles states{};
};

class TraceDigest final : TraceVisitor {
 public:
  /// `rank` is the trace's by size, from 1.
  TraceDigest(Folder& folder, const SelectedTrace& selected, std::size_t rank);

  /// Decodes the trace, once, and adds it to the study.
  [[nodiscard]] TraceCheck gather(FolderStudy& study);

 private:
  void on_time_range(Cycles first, Cycles last) override;
  void on_dispatch(const Dispatch& dispatch) override;
  void on_occupancy(gsl::span<const Occupancy> records) override;
  void on_wave(const Wave& wave, std::optional<Cycles> earliest_open) override;
  void on_marker_span(const MarkerSpan& span) override;

  [[nodiscard]] DispatchDigest* find(std::uint64_t dispatch);
  /// Whether a dispatch began before the selected range, and turned out to have no wave in it.
  [[nodiscard]] bool is_before_range(const DispatchDigest& digest) const;
  void finish(std::uint64_t end);

  Folder& folder_;
  const SelectedTrace& selected_;
  Period period_;
  std::uint64_t ended_waves_ = 0;
  std::map<std::uint64_t, StateCycles> states_so_far_;  ///< By Wave::number, of the waves that go on.

 public:
  const bool has_timeline;
  Curves curves;
  WavePacker packer;
  MarkerTally markers;
  /// For each of `dispatches`, as varints: its number + 1 or 0, its time and its duration.
  PieceStore launches;
  std::vector<DispatchDigest> dispatches;  ///< The first ones.
  std::uint64_t later_dispatches = 0;
  std::uint64_t waves = 0;
  std::uint64_t traced_waves = 0;
};

}  // namespace wavescan::host::html
