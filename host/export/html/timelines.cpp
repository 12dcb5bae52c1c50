#include "host/export/html/timelines.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "host/capture/ranking.hpp"
#include "host/code/labels.hpp"
#include "host/text/text.hpp"

namespace wavescan::host::html {
namespace {

/// Where the traced waves ran, or empty if there are none.
std::string traced_unit(const TraceCheck& checked, const TraceDigest& digest) {
  if (digest.traced_waves == 0) return "";
  return cu_name(checked.verdict.traced_cu, checked.generation == Generation::gfx9);
}

/// The longest first. Returns the position of each that fits.
std::map<MarkerName, std::size_t> write_markers(const MarkerTable& table, PageData& page) {
  std::vector<std::pair<MarkerName, MarkerSums>> rows(table.begin(), table.end());
  sort_largest_first(rows, [](const auto& row) { return std::pair(row.second.span_cycles, row.second.spans); });
  JsonList list(budget::markers);
  std::map<MarkerName, std::size_t> positions;
  for (const auto& [marker, sums] : rows) {
    JsonWriter json;
    json.open('[').text(fitted(marker.text, 200)).text(name(marker.kind)).text(fitted(brief_place(sums.place), 200));
    json.number(sums.spans).number(sums.ended_spans).number(sums.span_cycles).close(']');
    if (const std::optional<std::size_t> position = list.add(json)) positions[marker] = *position;
  }
  page.json.key("markers").raw(list.finish());
  if (list.is_full()) page.omitted.push_back(fmt::format("Only the {} longest markers have their names.", list.size));
  return positions;
}

void note_shortened(const std::map<std::size_t, KeptPieces>& kept, std::size_t all, std::string_view what,
                    PageData& page) {
  const auto count = std::ranges::count_if(kept, [](const auto& trace) { return trace.second.until.has_value(); });
  if (count != 0) page.omitted.push_back(fmt::format("In {} of {}, {}", count, counted(all, "timeline"), what));
}

}  // namespace

void Timelines::add(std::size_t position, std::size_t rank, const TraceCheck& checked, TraceDigest& digest) {
  digest.markers.add_to(markers_);
  const Curves& curves = digest.curves;
  if (curves.empty()) return;
  if (!digest.has_timeline) {
    ++not_shown_;
    return;
  }
  shown_[position].trace = checked.trace;
  for (const auto& [marker, sums] : digest.markers.rows) shown_[position].markers.push_back(marker);
  JsonWriter& json = shown_[position].json.open('{');
  json.key("name").text(fitted(std::filesystem::path(checked.trace->name).filename().native(), 100));
  json.key("verdict").text(name(checked.completeness)).key("traced").text(traced_unit(checked, digest));
  json.key("traced_waves").number(digest.traced_waves).key("begin").number(curves.begin());
  json.key("end").number(curves.end()).key("start").number(curves.start()).key("step").number(curves.step());
  json.key("curves").raw(json_base64(curves.pack()));
  launches_.merge(std::move(digest.launches), position, rank);
  waves_.merge(std::move(digest.packer.waves), position, rank);
  detail_.merge(std::move(digest.packer.detail), position, rank);
}

void Timelines::write(const Folder& folder, PageData& page) {
  std::map<std::size_t, KeptPieces> launches = launches_.kept();
  std::map<std::size_t, KeptPieces> waves = waves_.kept();
  std::map<std::size_t, KeptPieces> detail = detail_.kept();
  const std::map<MarkerName, std::size_t> marker_positions = write_markers(markers_, page);
  std::size_t marker_room = budget::marker_rows;
  page.json.key("traces").open('[');
  for (auto& [position, shown] : shown_) {
    JsonWriter& json = shown.json.key("process").number(folder.capture_of(*shown.trace).process);
    JsonList markers(marker_room);
    for (const MarkerName& marker : shown.markers) {
      const auto found = marker_positions.find(marker);
      markers.add(JsonWriter().number(found != marker_positions.end() ? std::optional(found->second) : std::nullopt));
    }
    marker_room = markers.room;
    json.key("markers").raw(markers.finish());
    json.key("launches").raw(json_base64(launches[position].bytes));
    json.key("waves").raw(json_base64(waves[position].bytes)).key("waves_until").number(waves[position].until);
    json.key("detail").raw(json_base64(detail[position].bytes)).key("detail_until").number(detail[position].until);
    page.json.raw(json.close('}').take());
  }
  page.json.close(']');

  if (marker_room == 0) page.omitted.emplace_back("In some timelines the markers lack their names.");
  if (not_shown_ != 0) {
    page.omitted.push_back("There is no timeline for the smallest " + counted(not_shown_, "trace") + '.');
  }
  note_shortened(detail, shown_.size(), "the instructions and states of single waves stop at a marked time.", page);
  note_shortened(waves, shown_.size(), "waves that begin after a marked time are only in the charts.", page);
  note_shortened(launches, shown_.size(), "the later dispatches have no bar.", page);
}

}  // namespace wavescan::host::html
