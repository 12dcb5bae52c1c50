#include "cli/code_flags.hpp"
#include "cli/commands.hpp"
#include "cli/flag_values.hpp"
#include "cli/messages.hpp"
#include "cli/progress.hpp"
#include "cli/rows.hpp"
#include "host/analysis/sample_file.hpp"
#include "host/analysis/sample_rows.hpp"
#include "host/import/import.hpp"
#include "host/text/settings.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

class Samples final : public Command {
 public:
  Samples() : Command("samples", "Show where PC samples found the waves, and why they stalled") {
    flags = {
        {"PATH", &paths_, "", "rocprofv3's folder, database, JSON or CSV, raw records, or - for the standard input"},
        {"--kernel", &kernel_, "PATTERN", "Only the samples of kernels whose name matches this pattern"},
        {"--by", &by_, one_of(groupings), "What a row sums (default: instruction)"},
        limit_.flag(),
        {"--as", &form_, one_of(host::sample_form_names), "The kind of file (default: detected)"},
        {"--target", &target_, "GPU", "The GPU that wrote raw records, such as gfx942"},
        {"--method", &method_, one_of(methods), "How raw records were taken (default: detected)"},
        {"--kernel-trace", &kernel_trace_, "FILE", "rocprofv3's kernel_trace.csv, if it is not beside the CSV"},
        code_flags_.code_flag(),
    };
    code_flags_.declare_text_flags(flags);
    flags.push_back(json_flag(json_));
    columns = host::sample_table({}, {}, {}).columns;
  }

  void run(host::Diagnostics& found) override {
    read_flags();
    const std::vector<host::SampleRun> runs = host::import_sample_runs(paths_, options_.form.has_value(), found);
    host::SampleSet set;
    try {
      const bool is_one_file = runs.size() == 1 && runs[0].with_addresses.empty() && runs[0].files.size() == 1;
      const Progress progress(options_.on_progress, is_one_file ? runs[0].files[0]->size() : std::nullopt);
      host::read_samples(runs, options_, set, found);
    } catch (const host::Failure&) {
      if (!set.sites.empty()) show(set, found);
      throw;
    }
    show(set, found);
  }

 private:
  static constexpr std::array<std::string_view, 3> groupings{"instruction", "source", "kernel"};
  static constexpr std::array<std::string_view, 2> methods{"host-trap", "stochastic"};

  void read_flags() {
    grouping_ = static_cast<host::SampleGrouping>(host::pick("--by", by_, groupings));
    limit_.read();
    if (form_) options_.form = static_cast<host::SampleForm>(host::pick("--as", form_, host::sample_form_names));
    if (method_ == "host_trap") method_ = methods[0];  // As rocprofv3 spells it.
    if (method_) {
      options_.method =
          host::pick("--method", method_, methods) != 0 ? SamplingMethod::stochastic : SamplingMethod::host_trap;
    }
    options_.target = target_of(target_);
    options_.code = code_flags_.open();
    options_.objdump = code_flags_.objdump;
    if (kernel_trace_) options_.kernel_trace = host::import_given_file(*kernel_trace_);
  }

  void show(host::SampleSet& set, host::Diagnostics& found) const {
    if (kernel_) host::keep_kernel(set, *kernel_);
    const std::vector<host::SiteTotals> rows = set.rank(grouping_);
    if (rows.empty()) return;
    print_rows(host::sample_table(set, rows, grouping_), rows, limit_.shown_of(rows.size()), json_);
    say((paths_.size() == 1 ? paths_[0] : host::counted(paths_.size(), "input")) + ": " + host::describe_samples(rows));
    limit_.explain(rows.size());
    if (set.has_rounded_masks) found.add({host::Code::masks_rounded});
    host::explain_sample_gaps(rows, grouping_, found);
  }

  std::vector<std::string> paths_;
  std::optional<std::string> kernel_;
  std::optional<std::string> by_;
  RowLimit limit_;
  std::optional<std::string> form_;
  std::optional<std::string> target_;
  std::optional<std::string> method_;
  std::optional<std::string> kernel_trace_;
  CodeFlags code_flags_;
  bool json_ = false;

  host::SampleOptions options_;
  host::SampleGrouping grouping_{};
};

}  // namespace

std::unique_ptr<Command> samples_command() { return std::make_unique<Samples>(); }

}  // namespace wavescan::cli
