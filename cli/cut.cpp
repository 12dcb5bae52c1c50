#include "cli/commands.hpp"
#include "cli/folder_command.hpp"
#include "cli/selection_flags.hpp"
#include "host/capture/cut_file.hpp"
#include "host/capture/cut_folder.hpp"
#include "host/capture/protect.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

using host::Failure;

class Cut final : public FolderCommand {
 public:
  Cut() : FolderCommand("cut", "Cut a part out as a trace, or a folder, of its own") {
    flags.push_back({"-o,--output", &output_path_, "OUT", "The file or folder to write, or - for the standard output"});
    selection_flags_.declare(flags);
    flags.push_back({"--force", &force_, "", "Replace OUT if it exists"});
    writes_files = true;
  }

 private:
  void read_flags() override {
    choice_ = selection_flags_.choice();
    if (choice_.range || choice_.kernel) return;
    throw Failure(Failure::Kind::usage, "say what to cut, with --dispatch, --time or --bytes, or with --kernel");
  }

  ExitStatus run_on(host::Folder& folder) override {
    return folder.layout().is_folder ? cut_to_folder(folder) : cut_to_file(folder);
  }

  ExitStatus cut_to_folder(host::Folder& folder) {
    if (output_path_ == "-") reject("--output", output_path_, "a folder's name: the cut of a folder is a folder");
    const host::FolderCut cut = host::cut_folder(folder, choice_, output_path_, force_);
    host::say("wrote " + host::printable(output_path_) + ": " + host::counted(cut.bytes, "byte") + ", " +
              host::counted(cut.traces, "trace") + ", " + host::counted(cut.code_objects, "code object"));
    for (const std::string& line : cut.notes) host::say(line);
    for (const std::string& line : cut.findings) host::say(line);
    return cut.findings.empty() ? ExitStatus::fine : ExitStatus::finding;
  }

  ExitStatus cut_to_file(host::Folder& folder) {
    const host::TraceFile& trace = folder.layout().traces[0];
    host::Input input = folder.open(trace);
    host::protect_inputs(folder, output_path_);
    host::Output output(output_path_, force_);
    if (output.is_terminal()) reject("--output", output_path_, "a file or a pipe: a trace is binary");

    const Selection selection = *host::choose_for_cut(folder, choice_)[0].range;
    const host::CutSummary cut =
        host::cut_file(input, selection, folder.options_for(trace), folder.scan_backend(), output);
    output.commit();
    if (output_path_ != "-") {
      host::say("wrote " + host::printable(output_path_) + ": " + host::counted(output.size(), "byte") + ", " +
                host::counted(cut.dispatches, "dispatch", "dispatches"));
    }
    if (cut.note) host::say(*cut.note);
    return report_faults(cut.faults, path);
  }

  std::string output_path_;
  SelectionFlags selection_flags_;
  host::Choice choice_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> cut_command() { return std::make_unique<Cut>(); }

}  // namespace wavescan::cli
