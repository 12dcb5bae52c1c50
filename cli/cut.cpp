#include "cli/commands.hpp"
#include "cli/selection_flags.hpp"
#include "cli/trace_command.hpp"
#include "host/cut_file.hpp"
#include "host/environment.hpp"
#include "host/failure.hpp"
#include "host/progress.hpp"
#include "host/text.hpp"

namespace wavescan::cli {
namespace {

using host::Failure;

class Cut final : public TraceCommand {
 public:
  Cut() : TraceCommand("cut", "Cut a part out as a trace of its own") {
    flags.push_back({"-o,--output", &output_path_, "OUT", "The file to write, or - for the standard output"});
    selection_flags_.declare(flags);
    flags.push_back({"--force", &force_, "", "Replace OUT if it exists"});
  }

  ExitStatus run() override {
    const TraceOptions options = trace_options();
    const std::optional<Selection> selection = selection_flags_.selection();
    if (!selection) throw Failure(Failure::Kind::usage, "say what to cut, with --dispatch, --time or --bytes");
    host::Input input(path);
    if (input.is_same_file(output_path_)) reject("--output", output_path_, "another file than the trace being cut");
    host::Output output(output_path_, force_);
    if (output.is_terminal()) reject("--output", output_path_, "a file or a pipe: a trace is binary");

    const host::Progress progress(input);
    const host::CutSummary cut = write_cut(input, *selection, options, output);
    if (output_path_ != "-") {
      host::say("wrote " + host::printable(output_path_) + ": " + host::counted(output.size(), "byte") + ", " +
                host::counted(cut.dispatches, "dispatch", "dispatches"));
    }
    if (selection->unit == Selection::Unit::dispatches && !cut.range.end) {
      host::say(host::printable(path) + ": the trace ends before all of these waves do, so the cut runs to its end");
    }
    return report_faults(cut.faults, path);
  }

 private:
  static host::CutSummary write_cut(host::Input& input, const Selection& selection, const TraceOptions& options,
                                    host::Output& output) {
    try {
      host::CutSummary cut = host::cut_file(input, selection, options, host::chosen_kernel(), output);
      output.commit();
      return cut;
    } catch (Failure& failure) {
      if (failure.kind == Failure::Kind::reader_left) failure.kind = Failure::Kind::output;  // Half a cut is no result.
      throw;
    }
  }

  std::string output_path_;
  SelectionFlags selection_flags_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> cut_command() { return std::make_unique<Cut>(); }

}  // namespace wavescan::cli
