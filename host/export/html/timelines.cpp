#include "host/export/html/timelines.hpp"

#include <fmt/format.h>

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
  shown_[position] = {checked.trace,
                      fmt::format(R"("name":{},"verdict":"{}","traced":"{}","traced_waves":{},)"
                                  R"("begin":{},"end":{},"start":{},"step":{},"curves":{})",
                                  json_text(base_name(checked.path), 100), name(checked.completeness),
                                  traced_unit(checked, digest), digest.traced_waves, curves.begin(), curves.end(),
                                  curves.start(), curves.step(), json_base64(curves.pack()))};
  launches_.merge(std::move(digest.launches), position, rank);
  waves_.merge(std::move(digest.packer.waves), position, rank);
  detail_.merge(std::move(digest.packer.detail), position, rank);
}

void Timelines::write(const Folder& folder, const std::vector<std::uint64_t>& first_numbers, PageData& page) const {
  std::map<std::size_t, KeptPieces> launches = launches_.kept();
  std::map<std::size_t, KeptPieces> waves = waves_.kept();
  std::map<std::size_t, KeptPieces> detail = detail_.kept();
  JsonList list;
  for (const auto& [position, shown] : shown_) {
    list.add(fmt::format(R"({{{},"process":{},"first_dispatch":{},"launches":{},)"
                         R"("waves":{},"waves_until":{},"detail":{},"detail_until":{}}})",
                         shown.members, folder.capture_of(*shown.trace).process, first_numbers[shown.trace->capture],
                         json_base64(launches[position].bytes), json_base64(waves[position].bytes),
                         json_number(waves[position].until), json_base64(detail[position].bytes),
                         json_number(detail[position].until)));
  }
  page.set("traces", list.json());

  if (not_shown_ != 0) {
    page.omitted.push_back("There is no timeline for the smallest " + counted(not_shown_, "trace") + '.');
  }
  note_shortened(detail, shown_.size(), "the instructions and states of single waves stop at a marked time.", page);
  note_shortened(waves, shown_.size(), "waves that begin after a marked time are only in the charts.", page);
  note_shortened(launches, shown_.size(), "the later dispatches have no bar.", page);
}

}  // namespace wavescan::host::html
