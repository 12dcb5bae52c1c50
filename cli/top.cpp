#include "cli/commands.hpp"
#include "cli/folder_command.hpp"
#include "cli/folder_rows.hpp"
#include "cli/selection_flags.hpp"
#include "host/analysis/hotspots.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

using host::Cell;
using host::Grouping;
using enum host::Column::Fit;

Cell share(std::uint64_t part, std::uint64_t whole, double scale) {
  return whole != 0 ? Cell(scale * static_cast<double>(part) / static_cast<double>(whole)) : nullptr;
}

class HotspotWriter {
 public:
  HotspotWriter(const host::Folder& folder, const host::Hotspots& found, bool json)
      : origins_(folder), found_(found), json_(json), rows_(output_, json, columns()) {}

  void add(const host::Hotspot& row) {
    const auto only_if = [](bool applies, Cell cell) { return applies ? cell : Cell(); };
    const auto text = [](std::string_view value) { return value.empty() ? nullptr : Cell(value); };
    const bool by_instruction = is_by(Grouping::instruction);
    const bool by_kernel = is_by(Grouping::kernel);
    const bool has_place = by_instruction || by_kernel;
    const bool has_source = by_instruction || is_by(Grouping::source);
    const std::string source = host::describe(row.source);
    const std::string_view brief_source = by_instruction ? host::base_name(source) : source;
    const KernelCells kernel(row.kernel, json_);
    const auto resource = [&](std::uint32_t KernelResources::* member) {
      const bool is_known = row.kernel != nullptr && row.kernel->resources;
      return only_if(by_kernel, is_known ? host::number(*row.kernel->resources.*member) : nullptr);
    };
    const Totals& totals = row.totals;
    rows_.add({only_if(has_place, origins_.process(row.process)),
               only_if(has_place, row.pc.code_object_id),
               only_if(has_place, host::Address{row.pc.address}),
               only_if(is_by(Grouping::category) || by_instruction, name(row.category)),
               only_if(by_kernel, row.waves),
               totals.hits,
               totals.latency,
               totals.stall,
               totals.idle,
               totals.cycles,
               totals.exposed,
               share(totals.cycles, found_.total.cycles, 100),
               share(totals.exposed, totals.cycles, 1),
               share(totals.exposed, totals.cycles, 100),
               resource(&KernelResources::vgprs),
               resource(&KernelResources::accumulator_vgprs),
               resource(&KernelResources::sgprs),
               resource(&KernelResources::lds_bytes),
               resource(&KernelResources::scratch_bytes),
               only_if(by_instruction, text(row.instruction)),
               only_if(has_source, text(source)),
               only_if(has_source, text(brief_source)),
               only_if(has_place, kernel.whole()),
               only_if(has_place, kernel.brief())});
  }

  void flush() { rows_.flush(); }

 private:
  [[nodiscard]] bool is_by(Grouping grouping) const { return found_.grouping == grouping; }

  [[nodiscard]] std::vector<host::Column> columns() const {
    const auto heading = [&](Grouping grouping, std::string_view text) { return is_by(grouping) ? text : ""; };
    const auto varies = [&](const auto& member) {
      return std::ranges::any_of(found_.rows,
                                 [&](const host::Hotspot& row) { return row.*member != found_.rows[0].*member; });
    };
    const bool by_kernel = is_by(Grouping::kernel);
    const bool has_unnamed = by_kernel && std::ranges::count(found_.rows, nullptr, &host::Hotspot::kernel) != 0;
    const bool shows_place = is_by(Grouping::instruction) || has_unnamed;
    const bool has_source = is_by(Grouping::source) || std::ranges::any_of(found_.rows, [](const host::Hotspot& row) {
                              return row.source.line != 0;
                            });
    return {{"process", shows_place && varies(&host::Hotspot::process) ? "PROCESS" : "", shorten},
            {"code_object_id", shows_place ? "OBJECT" : "", drop},
            {"address", shows_place ? "ADDRESS" : ""},
            {"category", heading(Grouping::category, "CATEGORY")},
            {"waves", heading(Grouping::kernel, "WAVES")},
            {"hits", "HITS"},
            {"latency", "LATENCY"},
            {"stall", "STALL"},
            {"idle", "IDLE"},
            {"cycles"},
            {"exposed"},
            {"", "TIME%", drop},
            {"exposed_share"},
            {"", "EXPOSED%"},
            {"vgprs", heading(Grouping::kernel, "VGPRS"), drop},
            {"accumulator_vgprs"},
            {"sgprs"},
            {"lds_bytes", heading(Grouping::kernel, "LDS"), drop},
            {"scratch_bytes", heading(Grouping::kernel, "SCRATCH"), drop},
            {"instruction", heading(Grouping::instruction, "INSTRUCTION"), shorten},
            {"source"},
            {"", has_source ? "SOURCE" : "", shorten},
            {"kernel"},
            {"", by_kernel || varies(&host::Hotspot::kernel) ? "KERNEL" : "", shorten}};
  }

  Origins origins_;
  const host::Hotspots& found_;
  bool json_;
  host::Output output_;
  host::RowWriter rows_;
};

class Top final : public FolderCommand {
 public:
  Top() : FolderCommand("top", "Show where the waves spent their time") {
    declare_text_flags();
    selection_flags_.declare(flags);
    flags.push_back({"--by", &by_, "instruction|source|kernel|category", "What a row sums (default: instruction)"});
    flags.push_back(
        {"--sort", &sort_, "latency|stall|idle|exposed|hits|address", "What ranks the rows (default: latency)"});
    flags.push_back(limit_.flag());
    flags.push_back(json_flag(json_));
  }

 private:
  void read_flags() override {
    choice_ = selection_flags_.choice();
    grouping_ = static_cast<Grouping>(host::pick("--by", by_, host::grouping_names));
    ranking_ = static_cast<host::Ranking>(host::pick("--sort", sort_, host::ranking_names));
    limit_.read();
  }

  ExitStatus run_on(host::Folder& folder) override {
    const host::Hotspots found = host::find_hotspots(folder, choice_, grouping_, ranking_);
    const std::size_t shown = limit_.shown_of(found.rows.size());
    HotspotWriter writer(folder, found, json_);
    for (const host::Hotspot& row : gsl::span(found.rows).first(shown)) writer.add(row);
    writer.flush();

    limit_.explain(found.rows.size());
    return conclude(found.notes, found.is_complete);
  }

  SelectionFlags selection_flags_;
  std::optional<std::string> by_;
  std::optional<std::string> sort_;
  RowLimit limit_;
  bool json_ = false;
  host::Choice choice_;
  Grouping grouping_{};
  host::Ranking ranking_{};
};

}  // namespace

std::unique_ptr<Command> top_command() { return std::make_unique<Top>(); }

}  // namespace wavescan::cli
