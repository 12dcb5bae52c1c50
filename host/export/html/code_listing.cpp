#include "host/export/html/code_listing.hpp"

#include <fmt/format.h>

#include "host/export/html/source_files.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host::html {
namespace {

/// Of instructions that did not run, between two that did.
constexpr std::size_t longest_listed_gap = 4096;

/// Ends a row with its totals.
JsonWriter& close_with(JsonWriter& json, const Totals& totals) {
  json.number(totals.hits).number(totals.latency).number(totals.stall).number(totals.idle);
  return json.number(totals.cycles).number(totals.exposed).close(']');
}

}  // namespace

/// Takes rows in the order of their worth, until the budget is spent.
class CodeListing::Writer {
 public:
  Writer(Folder& folder, PageData& page) : folder_(folder), page_(page) {}

  bool add(const Place& place, const Row& row) {
    const std::optional<std::size_t> function = function_of(place, folder_.kernel_at(row.capture, row.pc));
    if (!function) return false;
    const DisassembledInstruction text =
        folder_.instruction_at(row.capture, row.pc).value_or(DisassembledInstruction{});
    JsonWriter line;
    line.open('[').number(function).text(hexadecimal(std::get<2>(place))).text(fitted(text.instruction.text, 200));
    line.number(sources_.refer(text.source)).number(text.source.line).number(std::to_underlying(row.category));
    std::string json = for_script(close_with(line, row.totals).take());
    size_ += json.size() + 1;
    if (size_ > budget::instructions) return false;
    lines_.emplace(place, std::move(json));
    return true;
  }

  /// Adds what lies between two rows of one function, if the code leads from one to the other.
  bool fill(Place place, const Row& before, const Place& next) {
    if (std::get<0>(place) != std::get<0>(next) || std::get<1>(place) != std::get<1>(next)) return true;
    const Kernel* const function = folder_.kernel_at(before.capture, before.pc);
    std::vector<std::pair<Place, Row>> gap;
    for (Pc pc = before.pc; gap.size() < longest_listed_gap;) {
      const std::optional<DisassembledInstruction> text = folder_.instruction_at(before.capture, pc);
      if (!text) break;
      const std::uint64_t size = std::max<std::uint64_t>(text->instruction.size, 4);
      pc.address = saturating_add(pc.address, size);
      std::get<2>(place) = saturating_add(std::get<2>(place), size);
      if (place > next || folder_.kernel_at(before.capture, pc) != function) break;
      if (place == next) {
        return std::ranges::all_of(gap, [&](const auto& line) { return add(line.first, line.second); });
      }
      gap.emplace_back(place, Row{before.capture, pc});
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
  std::optional<std::size_t> function_of(const Place& place, const Kernel* kernel) {
    const auto [process, object, address] = place;
    const auto [known, is_new] = positions_.emplace(std::tuple(process, object, kernel), std::nullopt);
    if (is_new) known->second = functions_.add(JsonWriter().row(page_.refer(kernel), process, object));
    return known->second;
  }

  Folder& folder_;
  PageData& page_;
  std::map<Place, std::string> lines_;
  std::size_t size_ = 0;
  JsonList functions_{budget::functions};
  std::map<std::tuple<std::size_t, std::uint64_t, const Kernel*>, std::optional<std::size_t>> positions_;
  SourceFiles sources_;
};

void CodeListing::add(const TraceFile& trace, const Profile& profile) {
  const auto add_row = [&](const ProfileKey& key, const Totals& totals) {
    categories_[std::to_underlying(key.category)] += totals;
    if (key.pc == Pc{} || totals.hits == 0) return;
    const Pc shown = folder_.place(trace.capture, key.pc).pc;
    const Place place{folder_.capture_of(trace).process, shown.code_object_id, shown.address};
    Row& row = rows_.emplace(place, Row{trace.capture, key.pc, {}, key.category}).first->second;
    if (trace.capture < row.capture) row = {trace.capture, key.pc, row.totals, row.category};
    row.totals += totals;
    row.category = std::min(row.category, key.category);
  };
  ExceptionBridge bridge;
  bridge.check(profile.for_each_row([&](const ProfileKey& key, const Totals& totals) {
    return bridge.guard([&] { add_row(key, totals); });
  }),
               trace.path);
}

bool CodeListing::has_hits() const {
  return std::ranges::any_of(categories_, [](const Totals& totals) { return totals.hits != 0; });
}

void CodeListing::write(bool with_sources, PageData& page) const {
  page.json.key("categories").open('[');
  for (std::size_t index = 0; index < categories_.size(); ++index) {
    close_with(page.json.open('[').text(name(static_cast<Category>(index))), categories_[index]);
  }
  page.json.close(']');

  std::vector<std::pair<std::uint64_t, Place>> by_time;
  by_time.reserve(rows_.size());
  for (const auto& [place, row] : rows_) by_time.emplace_back(~row.totals.cycles, place);
  std::ranges::sort(by_time);
  Writer writer(folder_, page);
  std::size_t listed = 0;
  while (listed < by_time.size() && writer.add(by_time[listed].second, rows_.at(by_time[listed].second))) ++listed;

  if (listed < rows_.size()) {
    page.omitted.push_back(
        fmt::format("Of {} instructions that ran, the listing has the {} that took longest.", rows_.size(), listed));
  } else if (std::ranges::adjacent_find(rows_,
                                        [&](const auto& row, const auto& next) {
                                          return !writer.fill(row.first, row.second, next.first);
                                        }) != rows_.end() ||
             writer.has_long_gap) {
    page.omitted.emplace_back("The listing lacks some instructions that never ran.");
  }
  writer.finish(with_sources);
}

}  // namespace wavescan::host::html
