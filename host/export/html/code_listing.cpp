#include "host/export/html/code_listing.hpp"

#include <fmt/format.h>

#include "host/analysis/hotspots.hpp"
#include "host/capture/ranking.hpp"
#include "host/export/html/source_files.hpp"
#include "host/text/text.hpp"

namespace wavescan::host::html {
namespace {

/// Of instructions that did not run, between two that did.
constexpr std::size_t longest_listed_gap = 4096;

/// Ends a row with its totals.
JsonWriter& close_with(JsonWriter& json, const Totals& totals) {
  for (const Measure& measure : measures) json.number(totals.*measure.total);
  return json.close(']');
}

/// Takes rows in the order of their worth, until the budget is spent.
class ListingWriter {
 public:
  ListingWriter(Folder& folder, PageData& page) : folder_(folder), page_(page) {}

  bool add(const Hotspot& row) {
    const auto [function, is_new] = positions_.try_emplace({row.process, row.pc.code_object_id, row.kernel});
    if (is_new)
      function->second = functions_.add(JsonWriter().row(page_.refer(row.kernel), row.process, row.pc.code_object_id));
    if (!function->second) return false;
    JsonWriter line;
    line.open('[').number(function->second).text(hexadecimal(row.pc.address)).text(fitted(row.instruction, 200));
    line.number(sources_.refer(row.source)).number(row.source.line).number(std::to_underlying(row.category));
    std::string json = for_script(close_with(line, row.totals).take());
    size_ += json.size() + 1;
    if (size_ > budget::instructions) return false;
    lines_.emplace(std::tuple(row.process, row.pc.code_object_id, row.pc.address), std::move(json));
    return true;
  }

  /// Adds what lies between two rows of one function, if the code leads from one to the other.
  bool fill(const Hotspot& before, const Hotspot& next) {
    if (before.process != next.process || before.pc.code_object_id != next.pc.code_object_id) return true;
    const std::size_t capture = before.first->capture;
    Pc own_pc = before.first->own_pc;
    const Kernel* const function = folder_.kernel_at(capture, own_pc);
    std::vector<Hotspot> gap;
    Hotspot unused{.process = before.process, .pc = before.pc, .kernel = before.kernel};
    for (auto text = folder_.instruction_at(capture, own_pc); text && gap.size() < longest_listed_gap;) {
      const std::uint64_t size = text->traits.size;
      own_pc.address = saturating_add(own_pc.address, size);
      unused.pc.address = saturating_add(unused.pc.address, size);
      if (unused.pc.address > next.pc.address || folder_.kernel_at(capture, own_pc) != function) break;
      if (unused.pc == next.pc) return std::ranges::all_of(gap, [&](const Hotspot& row) { return add(row); });
      text = folder_.instruction_at(capture, own_pc);
      if (!text) break;
      unused.instruction = text->text;
      unused.source = innermost(text->source);
      gap.push_back(unused);
    }
    has_long_gap = has_long_gap || gap.size() == longest_listed_gap;
    return true;
  }

  void finish(bool with_sources) {
    page_.json.key("instructions").open('[');
    for (const auto& [place, json] : lines_) page_.json.raw(json);
    page_.json.close(']').key("functions").raw(functions_.finish());
    sources_.write(with_sources, page_);
  }

  bool has_long_gap = false;

 private:
  Folder& folder_;
  PageData& page_;
  std::map<std::tuple<std::size_t, std::uint64_t, std::uint64_t>, std::string> lines_;
  std::size_t size_ = 0;
  JsonList functions_{budget::functions};
  std::map<std::tuple<std::size_t, std::uint64_t, const Kernel*>, std::optional<std::size_t>> positions_;
  SourceFiles sources_;
};

void write_categories(const FolderProfile& profile, JsonWriter& json) {
  json.key("measures").open('[');
  for (const Measure& measure : measures) {
    json.open('[').text(measure.column.key).text(measure.column.help).close(']');
  }
  std::array<Totals, category_count> categories{};
  for (const Hotspot& row : group_hotspots(profile, Grouping::category)) {
    categories[std::to_underlying(row.category)] = row.totals;
  }
  json.close(']').key("categories").open('[');
  for (std::size_t index = 0; index < categories.size(); ++index) {
    close_with(json.open('[').text(name(static_cast<Category>(index))), categories[index]);
  }
  json.close(']');
}

}  // namespace

void write_listing(const FolderProfile& profile, bool with_sources, PageData& page) {
  write_categories(profile, page.json);
  const std::vector<Hotspot> rows = group_hotspots(profile, Grouping::instruction);
  const std::vector<std::size_t> by_time =
      order_largest_first(rows, [](const Hotspot& row) { return row.totals.cycles; });
  ListingWriter writer(profile.folder(), page);
  std::size_t listed = 0;
  while (listed < rows.size() && writer.add(rows[by_time[listed]])) ++listed;

  const auto overflows = [&](const Hotspot& row, const Hotspot& next) { return !writer.fill(row, next); };
  if (listed < rows.size()) {
    page.omitted.push_back(
        fmt::format("Of {} instructions that ran, the listing has the {} that took longest.", rows.size(), listed));
  } else if (std::ranges::adjacent_find(rows, overflows) != rows.end() || writer.has_long_gap) {
    page.omitted.emplace_back("The listing lacks some instructions that never ran.");
  }
  writer.finish(with_sources);
}

}  // namespace wavescan::host::html
