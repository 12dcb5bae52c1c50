#include "cli/commands.hpp"
#include "cli/folder_command.hpp"
#include "cli/rows.hpp"
#include "host/analysis/dispatches.hpp"

namespace wavescan::cli {
namespace {

class Ls final : public FolderCommand {
 public:
  Ls() : FolderCommand("ls", "List the dispatches") {
    flags.push_back({"--events", &events_, "", "Also list flushes, code-object loads and unloads, and lost packets"});
    flags.push_back(json_flag(json_));
    columns = host::dispatch_table(true, true).columns;
  }

 private:
  void run_on(host::Folder& folder, host::Diagnostics& found) override {
    const host::Table<host::DispatchRow> table = host::dispatch_table(folder.manifest().is_folder, events_);
    Output output;
    RowWriter rows(output, json_, table.columns);
    host::FolderCallbacks callbacks{
        .on_dispatch = [&](const host::TraceFile& trace, const host::ListedDispatch& listed) {
          rows.add(table, {{&folder, &trace}, &listed});
        }};
    if (events_) {
      callbacks.on_event = [&](const host::TraceFile& trace, const Event& event) {
        rows.add(table, {{&folder, &trace}, nullptr, &event});
      };
    }
    rows.flush_after([&] { host::list_dispatches(folder, callbacks, found); });
  }

  bool events_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> ls_command() { return std::make_unique<Ls>(); }

}  // namespace wavescan::cli
