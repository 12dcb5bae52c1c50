#include "host/analysis/marker_tally.hpp"

#include "core/base/text.hpp"
#include "host/code/labels.hpp"

namespace wavescan::host {

MarkerSums& MarkerSums::operator+=(const MarkerSums& other) {
  // Traces are merged in no fixed order.
  if (place.empty() || (!other.place.empty() && other.place < place)) place = other.place;
  spans += other.spans;
  ended_spans += other.ended_spans;
  span_cycles = wrapping_add(span_cycles, other.span_cycles);
  totals += other.totals;
  return *this;
}

std::optional<double> MarkerSums::mean_span() const {
  if (ended_spans == 0) return std::nullopt;
  return static_cast<double>(span_cycles) / static_cast<double>(ended_spans);
}

std::size_t MarkerTally::row_of(const MarkerMap* map, std::uint32_t id) {
  constexpr std::size_t most_unknown_ids = std::size_t{1} << 16U;
  if (id == 0) return 0;
  if (const auto known = by_id_.find({map, id}); known != by_id_.end()) return known->second;
  if (const Marker* const marker = map->find(id)) {
    rows.push_back({{std::string(marker->name), marker->kind}, {marker->place}});
  } else if (++unknown_ids_ <= most_unknown_ids) {
    rows.push_back({{"marker " + std::to_string(id)}, {}});
  } else {
    const auto [rest, is_new] = by_id_.try_emplace({nullptr, 0}, rows.size());
    if (is_new) rows.push_back({{"further markers without a name"}, {}});
    return rest->second;
  }
  return by_id_[{map, id}] = rows.size() - 1;
}

std::size_t MarkerTally::add(const MarkerSpan& span) {
  const std::size_t row = row_of(span.wave.map, span.scope.id);
  const bool has_ended = span.ending == MarkerSpan::Ending::exit;
  rows[row].second += {.spans = 1,
                       .ended_spans = has_ended ? 1U : 0U,
                       .span_cycles = has_ended ? cycles_or_zero(span.end - span.scope.begin) : 0};
  return row;
}

void MarkerTally::add_to(MarkerTable& table) const {
  for (const auto& [marker, sums] : rows) {
    if (sums.spans != 0 || sums.totals.hits != 0) table[marker] += sums;
  }
}

std::string brief_place(std::string_view place) {
  constexpr std::string_view arrow = " -> ";
  std::string brief;
  while (!place.empty()) {
    const std::string_view line = first_of(place, place.find(arrow));
    brief.append(brief.empty() ? "" : arrow).append(without_folder(line));
    place = after(place, line.size() + arrow.size());
  }
  return brief;
}

}  // namespace wavescan::host
