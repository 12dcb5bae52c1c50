#include "host/export/export.hpp"
#include "cli/commands.hpp"
#include "cli/flag_values.hpp"
#include "cli/folder_command.hpp"
#include "cli/messages.hpp"
#include "cli/selection_flags.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

class Export final : public FolderCommand {
 public:
  Export() : FolderCommand("export", "Write a capture for Perfetto, AMD's viewer, a spreadsheet or a browser") {
    code_flags.declare_text_flags(flags);
    flags.push_back({"--to", &format_, "perfetto|viewer|csv|html",
                     "The format to write. Perfetto gets instructions only with --dispatch, --nth, --time or --bytes"});
    flags.push_back(
        {"-o,--output", &request_.path, "OUT", "The file or folder to write; for a file, - is the standard output"});
    selection_flags_.declare(flags);
    flags.push_back({"--sources", &request_.with_sources, "",
                     "For viewer and html: copy the source files that the code names into OUT, and list them"});
    flags.push_back({"--source-map", &source_map_, "OLD=NEW",
                     "With --sources: files that were built in the folder OLD are now in NEW. May be repeated"});
    flags.push_back(
        {"--max-size", &max_size_, "BYTES",
         "For Perfetto: refuse to write a larger file (default: 1000000000, the most that a browser loads)"});
    flags.push_back({"--cycles", &request_.as_cycles, "", "For Perfetto: show a shader cycle as a nanosecond"});
    flags.push_back({"--force", &request_.replace, "",
                     "Replace OUT if it is a file, or a folder with nothing but an earlier export"});
    writes_files = true;
  }

 private:
  void read_flags() override {
    request_.selector = selection_flags_.selector();
    for (const std::string& text : source_map_) {
      const std::size_t sign = text.find('=');
      if (sign == std::string::npos) reject("--source-map", text, "OLD=NEW, such as /build/src=/home/me/src");
      request_.source_map.push_back({text.substr(0, sign), text.substr(sign + 1)});
    }
    if (!max_size_) return;
    request_.max_size = whole_number("--max-size", *max_size_);
    if (request_.max_size == 0) reject("--max-size", *max_size_, "a number of bytes above 0");
  }

  void run_on(host::Folder& folder, host::Diagnostics& found) override {
    const std::uint64_t bytes = host::export_folder(folder, format_, request_, found);
    if (request_.path != "-") say("wrote " + request_.path + ": " + host::counted(bytes, "byte"));
  }

  std::string format_;
  std::vector<std::string> source_map_;
  std::optional<std::string> max_size_;
  SelectionFlags selection_flags_;
  host::ExportRequest request_;
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<Export>(); }

}  // namespace wavescan::cli
