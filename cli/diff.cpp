#include <charconv>

#include "cli/commands.hpp"
#include "cli/folder_command.hpp"
#include "cli/messages.hpp"
#include "cli/rows.hpp"
#include "cli/selection_flags.hpp"
#include "host/analysis/comparison.hpp"

namespace wavescan::cli {
namespace {

std::string heading_of(const host::Change& row) {
  const std::string before = host::short_kernel_name(row.kernel_before);
  std::string after = host::short_kernel_name(row.kernel);
  if (row.kernel_before.empty()) return after + " (only after)";
  if (row.kernel.empty()) return before + " (only before)";
  return row.kernel_before == row.kernel ? after : before + " -> " + after;
}

double percentage(std::string_view flag, std::string_view value) {
  const std::string_view digits = value.substr(0, value.size() - (value.ends_with('%') ? 1 : 0));
  double number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc{} || end != digits.end() || !(number >= 0)) reject(flag, value, "a percentage, such as 2.5");
  return number;
}

class Diff final : public FolderCommand {
 public:
  Diff() : FolderCommand("diff", "Compare two captures, kernel by kernel, to see what a change did") {
    flags[0].names = "BEFORE";
    flags[0].help = "The capture before the change: a folder, a trace, an .rgp file or an archive";
    flags.push_back({"AFTER", &after_path_, "", "The capture after the change. Flags apply to both captures"});
    code_flags.declare_text_flags(flags);
    after_code_.declare_as_after(flags);
    selection_flags_.declare(flags);
    flags.push_back(
        {"--fail-above", &fail_above_, "PERCENT", "Exit with 1 if a kernel's duration grew by more than this"});
    flags.push_back(limit_.flag("kernels, and source lines of each"));
    flags.push_back(json_flag(json_));
    columns = table_.columns;
  }

 private:
  void read_flags() override {
    selector_ = selection_flags_.selector();
    limit_.read();
    if (fail_above_) most_growth_ = percentage("--fail-above", *fail_above_);
    if (path == "-" && after_path_ == "-") reject("AFTER", after_path_, "a file: BEFORE is the standard input");
  }

  void run_on(host::Folder& before, host::Diagnostics& found) override {
    const auto compare = [&](host::Folder& after) {
      const std::vector<host::KernelChanges> kernels = host::compare(before, after, selector_, found);
      if (fail_above_) host::judge_growth(kernels, most_growth_, found);
      show(kernels);
    };
    open(after_path_, after_code_.is_given() ? after_code_ : code_flags, found, compare);
  }

  void show(const std::vector<host::KernelChanges>& kernels) const {
    bool is_shortened = false;
    const auto top = [&](const auto& all) {
      const std::size_t shown = limit_.shown_of(all.size());
      is_shortened = is_shortened || shown < all.size();
      return gsl::span(all).first(shown);
    };
    Output output;
    for (const host::KernelChanges& kernel : top(kernels)) {
      if (!json_) output.write((output.size() != 0 ? "\n" : "") + heading_of(kernel.totals[0]) + '\n');
      RowWriter writer(output, json_, columns);
      for (const auto rows : {gsl::span(kernel.headline), gsl::span(kernel.cycles_by_kind), gsl::span(kernel.totals),
                              gsl::span(kernel.stall_by_category), top(kernel.stall_by_source)}) {
        for (const host::Change& row : rows) {
          if (json_ || row.before || row.after) writer.add(table_, row);
        }
      }
      writer.flush();
    }
    if (is_shortened && !limit_.is_given()) say("these are the largest changes; --limit 0 shows all");
  }

  host::Table<host::Change> table_ = host::change_table();
  std::string after_path_;
  CodeFlags after_code_;
  SelectionFlags selection_flags_;
  std::optional<std::string> fail_above_;
  double most_growth_ = 0;
  RowLimit limit_;
  bool json_ = false;
  host::Selector selector_;
};

}  // namespace

std::unique_ptr<Command> diff_command() { return std::make_unique<Diff>(); }

}  // namespace wavescan::cli
