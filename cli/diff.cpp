#include <cmath>

#include "cli/commands.hpp"
#include "cli/folder_command.hpp"
#include "cli/folder_rows.hpp"
#include "cli/selection_flags.hpp"
#include "host/analysis/comparison.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

class ChangeWriter {
 public:
  ChangeWriter(host::Output& output, bool json, const host::KernelChanges& kernel)
      : kernel_(kernel),
        json_(json),
        rows_(output, json,
              {{"kernel"},
               {"kernel_before"},
               {"measure"},
               {"category"},
               {"source"},
               {"", "MEASURE", host::Column::Fit::shorten},
               {"before", "BEFORE"},
               {"after", "AFTER"},
               {"change", "CHANGE"},
               {"", "CHANGE%"}}) {}

  void add(gsl::span<const host::Change> rows) {
    for (const host::Change& row : rows) {
      if (json_ || row.before || row.after) add(row);
    }
  }

  void flush() { rows_.flush(); }

 private:
  void add(const host::Change& row) {
    const auto text = [](std::string_view value) { return value.empty() ? nullptr : host::Cell(value); };
    const auto figure = [](std::optional<double> value) -> host::Cell {
      if (!value) return nullptr;
      const bool is_whole = std::abs(*value) < 1e15 && std::trunc(*value) == *value;
      return is_whole ? host::Cell(static_cast<std::int64_t>(*value)) : host::Cell(*value);
    };
    const std::string_view category = row.category ? name(*row.category) : "";
    const std::string label = row.category          ? "stall in " + std::string(category)
                              : !row.source.empty() ? "stall at " + std::string(host::base_name(row.source))
                                                    : std::string(row.measure);
    const std::optional<double> change = row.change();
    rows_.add({text(kernel_.after), text(kernel_.before), row.measure, text(category), text(row.source), label,
               figure(row.before), figure(row.after), figure(change),
               change && *row.before != 0 ? host::Cell(100 * *change / *row.before) : nullptr});
  }

  const host::KernelChanges& kernel_;
  bool json_;
  host::RowWriter rows_;
};

std::string heading_of(const host::KernelChanges& kernel) {
  const std::string before = host::short_kernel_name(kernel.before);
  std::string after = host::short_kernel_name(kernel.after);
  if (kernel.before.empty()) return after + " (only after)";
  if (kernel.after.empty()) return before + " (only before)";
  return kernel.before == kernel.after ? after : before + " -> " + after;
}

class Diff final : public FolderCommand {
 public:
  Diff() : FolderCommand("diff", "Compare two captures, kernel by kernel") {
    flags[0].names = "BEFORE";
    flags.push_back({"AFTER", &after_path_, "", "The same after a change. Every flag holds for both"});
    declare_text_flags();
    selection_flags_.declare(flags);
    flags.push_back(limit_.flag("kernels, and source lines of each"));
    flags.push_back(json_flag(json_));
  }

 private:
  void read_flags() override {
    choice_ = selection_flags_.choice();
    limit_.read();
    if (path == "-" && after_path_ == "-") reject("AFTER", after_path_, "a file: BEFORE is the standard input");
  }

  ExitStatus run_on(host::Folder& before) override {
    return open(after_path_, [&](host::Folder& after) { return show(host::compare(before, after, choice_)); });
  }

  [[nodiscard]] ExitStatus show(const host::Comparison& found) const {
    bool is_shortened = false;
    const auto top = [&](const auto& all) {
      const std::size_t shown = limit_.shown_of(all.size());
      is_shortened = is_shortened || shown < all.size();
      return gsl::span(all).first(shown);
    };
    host::Output output;
    for (const host::KernelChanges& kernel : top(found.kernels)) {
      if (!json_) output.write((output.size() != 0 ? "\n" : "") + heading_of(kernel) + '\n');
      ChangeWriter writer(output, json_, kernel);
      writer.add(kernel.totals);
      writer.add(kernel.stall_by_category);
      writer.add(top(kernel.stall_by_source));
      writer.flush();
    }
    if (is_shortened && !limit_.is_given()) host::say("these are the largest changes; --limit 0 shows all");
    return conclude(found.notes, found.is_complete);
  }

  std::string after_path_;
  SelectionFlags selection_flags_;
  RowLimit limit_;
  bool json_ = false;
  host::Choice choice_;
};

}  // namespace

std::unique_ptr<Command> diff_command() { return std::make_unique<Diff>(); }

}  // namespace wavescan::cli
