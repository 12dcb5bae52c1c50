#include "cli/commands.hpp"
#include "cli/folder_command.hpp"
#include "cli/messages.hpp"
#include "cli/selection_flags.hpp"
#include "host/capture/cut_file.hpp"
#include "host/capture/cut_folder.hpp"
#include "host/capture/protect.hpp"
#include "host/sys/output.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

class Cut final : public FolderCommand {
 public:
  Cut() : FolderCommand("cut", "Save a part of a capture as a small capture of its own") {
    flags.push_back(
        {"-o,--output", &output_path_, "OUT", "The file or folder to write; for a file, - is the standard output"});
    selection_flags_.declare(flags, SelectionFlags::Use::cut);
    flags.push_back(
        {"--force", &force_, "", "Replace OUT if it is a file, or a folder with nothing but an earlier cut"});
    writes_files = true;
  }

 private:
  void read_flags() override {
    selector_ = selection_flags_.selector();
    if (!selector_.is_all()) return;
    throw host::Failure(host::Failure::Kind::usage, "say what to cut, with --dispatch, --kernel, --time or --bytes");
  }

  void run_on(host::Folder& folder, host::Diagnostics& found) override {
    folder.manifest().is_folder ? cut_to_folder(folder, found) : cut_to_file(folder, found);
  }

  void cut_to_folder(host::Folder& folder, host::Diagnostics& found) {
    if (output_path_ == "-") reject("--output", output_path_, "a folder's name: the cut of a folder is a folder");
    const host::FolderCut cut = host::cut_folder(folder, selector_, output_path_, force_, found);
    say("wrote " + output_path_ + ": " + host::counted(cut.bytes, "byte") + ", " + host::counted(cut.traces, "trace") +
        ", " + host::counted(cut.code_objects, "code object"));
  }

  void cut_to_file(host::Folder& folder, host::Diagnostics& found) {
    host::protect_inputs(folder, output_path_);
    host::Output output(output_path_, force_);
    if (output.is_terminal()) reject("--output", output_path_, "a file or a pipe: a trace is binary");
    const host::TraceCut cut = host::cut_trace(folder, selector_, [&](Bytes bytes) { output.write(bytes); }, found);
    output.commit();
    if (output_path_ == "-") return;
    say("wrote " + output_path_ + ": " + host::counted(output.size(), "byte") + ", " +
        host::counted(cut.dispatches, "dispatch", "dispatches"));
  }

  std::string output_path_;
  SelectionFlags selection_flags_;
  host::Selector selector_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> cut_command() { return std::make_unique<Cut>(); }

}  // namespace wavescan::cli
