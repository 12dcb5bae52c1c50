#include "host/export/html/timelines.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "host/code/labels.hpp"
#include "host/text/text.hpp"

namespace wavescan::host::html {
namespace {

/// Where the traced waves ran, or empty if there are none.
std::string traced_unit(const TraceCheck& checked, const TraceDigest& digest) {
  if (digest.traced_waves == 0) return "";
  return cu_name(checked.verdict.traced_cu, checked.generation == Generation::gfx9);
}

void note_shortened(const std::map<std::size_t, KeptPieces>& kept, std::size_t all, std::string_view what,
                    PageData& page) {
  const auto count = std::ranges::count_if(kept, [](const auto& trace) { return trace.second.until.has_value(); });
  if (count != 0) page.omitted.push_back(fmt::format("In {} of {}, {}", count, counted(all, "timeline"), what));
}

}  // namespace

void Timelines::add(std::size_t position, std::size_t rank, const TraceCheck& checked, TraceDigest& digest) {
  const Curves& curves = digest.curves;
  if (curves.empty()) return;
  if (!digest.has_timeline) {
    ++not_shown_;
    return;
  }
  shown_[position].trace = checked.trace;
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
  page.json.key("traces").open('[');
  for (auto& [position, shown] : shown_) {
    JsonWriter& json = shown.json.key("process").number(folder.capture_of(*shown.trace).process);
    json.key("launches").raw(json_base64(launches[position].bytes));
    json.key("waves").raw(json_base64(waves[position].bytes)).key("waves_until").number(waves[position].until);
    json.key("detail").raw(json_base64(detail[position].bytes)).key("detail_until").number(detail[position].until);
    page.json.raw(json.close('}').take());
  }
  page.json.close(']');

  if (not_shown_ != 0) {
    page.omitted.push_back("There is no timeline for the smallest " + counted(not_shown_, "trace") + '.');
  }
  note_shortened(detail, shown_.size(), "the instructions and states of single waves stop at a marked time.", page);
  note_shortened(waves, shown_.size(), "waves that begin after a marked time are only in the charts.", page);
  note_shortened(launches, shown_.size(), "the later dispatches have no bar.", page);
}

}  // namespace wavescan::host::html
