#include "host/export/export.hpp"

#include "cli/commands.hpp"
#include "cli/folder_command.hpp"
#include "cli/folder_rows.hpp"
#include "cli/selection_flags.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

class Export final : public FolderCommand {
 public:
  Export() : FolderCommand("export", "Write a capture for Perfetto, AMD's viewer, a spreadsheet or a browser") {
    declare_text_flags();
    flags.push_back({"--to", &format_, "perfetto|viewer|csv|html", "The format to write"});
    flags.push_back(
        {"-o,--output", &request_.path, "OUT", "The file or folder to write, or - for the standard output"});
    selection_flags_.declare(flags);
    flags.push_back({"--sources", &request_.with_sources, "",
                     "For viewer and html: read the source files that the code names into OUT"});
    flags.push_back({"--cycles", &request_.as_cycles, "", "For Perfetto: show a shader cycle as a nanosecond"});
    flags.push_back({"--force", &request_.replace, "", "Replace OUT if it exists"});
    writes_files = true;
  }

 private:
  void read_flags() override { request_.choice = selection_flags_.choice(); }

  ExitStatus run_on(host::Folder& folder) override {
    const host::ExportSummary written = host::export_folder(folder, format_, request_);
    if (request_.path != "-") {
      host::say("wrote " + host::printable(request_.path) + ": " + host::counted(written.bytes, "byte"));
    }
    return conclude(written.notes, written.is_complete);
  }

  std::string format_;
  SelectionFlags selection_flags_;
  host::ExportRequest request_;
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<Export>(); }

}  // namespace wavescan::cli
