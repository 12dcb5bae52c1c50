#include "cli/commands.hpp"
#include "cli/folder_command.hpp"
#include "cli/rows.hpp"
#include "cli/selection_flags.hpp"
#include "host/analysis/hotspots.hpp"
#include "host/text/settings.hpp"

namespace wavescan::cli {
namespace {

class Top final : public FolderCommand {
 public:
  Top() : FolderCommand("top", "Show where the traced waves spent their time") {
    code_flags.declare_text_flags(flags);
    selection_flags_.declare(flags);
    flags.push_back({"--by", &by_, one_of(host::grouping_names), "What a row sums (default: instruction)"});
    flags.push_back({"--sort", &sort_, one_of(rankings_),
                     "What to sort by: a measure, highest first, or the address (default: cycles, which is TIME%)"});
    flags.push_back(limit_.flag());
    flags.push_back(json_flag(json_));
    columns = host::hotspot_table({}).columns;
  }

 private:
  void read_flags() override {
    selector_ = selection_flags_.selector();
    grouping_ = static_cast<host::Grouping>(host::pick("--by", by_, host::grouping_names));
    ranking_ = rankings_[host::pick("--sort", sort_, rankings_)];
    limit_.read();
  }

  void run_on(host::Folder& folder, host::Diagnostics& found) override {
    const bool by_instruction = grouping_ == host::Grouping::instruction;
    folder.expect_shown(by_instruction, grouping_ == host::Grouping::kernel || (by_instruction && json_));
    host::FolderProfile profile(folder);
    const std::vector<host::Hotspot> rows =
        host::rank_hotspots(profile, selector_, grouping_, ranking_, found, limit_.shown_of(SIZE_MAX));
    print_rows(host::hotspot_table(rows), rows, limit_.shown_of(rows.size()), json_);
    limit_.explain(rows.size());
  }

  const std::vector<std::string_view> rankings_ = host::ranking_names();
  SelectionFlags selection_flags_;
  std::optional<std::string> by_;
  std::optional<std::string> sort_;
  RowLimit limit_;
  bool json_ = false;
  host::Selector selector_;
  host::Grouping grouping_{};
  std::string_view ranking_;
};

}  // namespace

std::unique_ptr<Command> top_command() { return std::make_unique<Top>(); }

}  // namespace wavescan::cli
