#include "host/analysis/check.hpp"
#include "cli/commands.hpp"
#include "cli/folder_command.hpp"
#include "cli/rows.hpp"

namespace wavescan::cli {
namespace {

class Check final : public FolderCommand {
 public:
  Check() : FolderCommand("check", "Decode every trace, and say whether it is whole") {
    code_flags.declare_text_flags(flags);
    flags.push_back(json_flag(json_));
    columns = table_.columns;
  }

 private:
  void run_on(host::Folder& folder, host::Diagnostics& found) override {
    Output output;
    RowWriter rows(output, json_, columns);
    rows.flush_after(
        [&] { host::check_folder(folder, [&](const host::CheckRow& row) { rows.add(table_, row); }, found); });
  }

  host::Table<host::CheckRow> table_ = host::check_table();
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> check_command() { return std::make_unique<Check>(); }

}  // namespace wavescan::cli
