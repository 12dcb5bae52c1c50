// Names for the markers of one trace, and the sums of their spans.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/profile/marker_reader.hpp"
#include "core/profile/totals.hpp"

namespace wavescan::host {

/// Markers of one name and kind are the same, in whatever code object.
struct MarkerName {
  std::string text;  ///< Empty for what lies outside all scopes.
  MarkerKind kind = MarkerKind::unknown;
  auto operator<=>(const MarkerName&) const = default;
};

struct MarkerSums {
  MarkerSums& operator+=(const MarkerSums& other);
  /// Of the spans that have an exit.
  [[nodiscard]] std::optional<double> mean_span() const;

  std::string_view place;  ///< As in Marker.
  // Of the waves on all CUs.
  std::uint64_t spans = 0;
  std::uint64_t ended_spans = 0;
  std::uint64_t span_cycles = 0;  ///< From entry to exit, inner scopes included.
  /// Of the traced instructions whose innermost scope it is.
  Totals totals;
};

using MarkerTable = std::map<MarkerName, MarkerSums>;

class MarkerTally {
 public:
  /// A marker's place in `rows`. The id 0 has row 0, for what lies outside all scopes.
  [[nodiscard]] std::size_t row_of(const MarkerMap* map, std::uint32_t id);
  /// Returns the span's row.
  std::size_t add(const MarkerSpan& span);
  void add_to(MarkerTable& table) const;

  using Row = std::pair<MarkerName, MarkerSums>;
  std::vector<Row> rows = std::vector<Row>(1);

 private:
  std::map<std::pair<const MarkerMap*, std::uint32_t>, std::size_t> by_id_;
  std::size_t unknown_ids_ = 0;
};

/// A marker's place without its folders, for an export.
[[nodiscard]] std::string brief_place(std::string_view place);

}  // namespace wavescan::host
