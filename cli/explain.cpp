#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/folder_command.hpp"
#include "cli/progress.hpp"
#include "cli/rows.hpp"
#include "cli/selection_flags.hpp"
#include "core/base/text.hpp"
#include "host/analysis/explanation_table.hpp"
#include "host/analysis/findings.hpp"
#include "host/analysis/folder_study.hpp"
#include "host/analysis/wording.hpp"
#include "host/capture/ranking.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

using host::Explanation;
using host::fraction;
using host::grouped;
using host::percent;

/// The screen about one kernel.
class KernelScreen {
 public:
  KernelScreen(Output& output, const host::FolderProfile& profile, const Explanation& kernel, std::size_t rows)
      : output_(output), profile_(profile), kernel_(kernel), total_(kernel.kernel->totals.cycles), rows_(rows) {}

  void print() {
    paragraph("", host::short_kernel_name(kernel_.kernel->name()));
    output_.write("\n");
    findings();
    output_.write("\n");
    duration();
    occupancy();
    time();
    matrix();
    loops();
    for (const std::string& remark : kernel_.remarks()) fact("Note", remark);
    table(host::wait_table(kernel_), kernel_.waits,
          [](const host::WaitReport& wait) { return wait.line->totals.cycles; });
    table(host::barrier_table(kernel_), kernel_.barriers, std::mem_fn(&host::BarrierReport::cycles));
  }

 private:
  /// On a terminal, lines break between words and go on under the start of the text.
  void paragraph(std::string line, const std::string& unsafe_text) {
    const std::size_t indent = line.size();
    const std::string text = host::printable(unsafe_text);
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view word = take_until(rest, ' ');
      if (line.size() > indent && width_ != 0 && host::columns_of(line) + 1 + host::columns_of(word) > width_) {
        output_.write(std::exchange(line, std::string(indent, ' ')) + '\n');
      }
      line.append(line.size() > indent ? " " : "").append(word);
    }
    output_.write(line + '\n');
  }
  void fact(std::string_view label, const std::string& text) { paragraph(fmt::format("{:11}", label), text); }

  void findings() {
    std::size_t number = 0;
    for (const host::KernelFinding& finding : host::findings_of(kernel_)) {
      paragraph(fmt::format("{}. ", ++number),
                finding.line == nullptr
                    ? finding.evidence
                    : fmt::format("{} [{} cycles in all]", finding.evidence, grouped(finding.cycles)));
      paragraph("   Try: ", finding.advice);
    }
    if (number == 0) {
      paragraph("",
                kernel_.lines.empty() ? "No findings; see the notes below." : "No findings: no one cost stands out.");
    }
  }

  void duration() {
    const SpreadSummary& durations = kernel_.durations;
    const host::EngineReport* const engine = kernel_.longest_engine();
    if (engine == nullptr) return;
    std::string text = grouped(durations.median) + " cycles";
    if (durations.count > 1) {
      text += fmt::format(", the median of {} dispatches ({} to {})", grouped(durations.count),
                          grouped(durations.least), grouped(durations.most));
    }
    fact("Duration", text);
    const std::string waves = engine->fewest_waves != engine->most_waves ? grouped(engine->fewest_waves) + " to " : "";
    const std::string tail = fmt::format("; a tail of {} cycles ({} of the duration)", grouped(engine->tail),
                                         percent(fraction(engine->tail, engine->duration)));
    fact("Balance",
         fmt::format("{}{} with {}{}{}, busy {} of the time{}",
                     kernel_.engines.size() > 1 ? "the slowest shader engine has " : "",
                     host::counted(engine->cus, kernel_.has_wgps ? "WGP" : "CU"), waves,
                     host::counted(engine->most_waves, "wave"), engine->cus > 1 ? " each" : "",
                     percent(fraction(engine->busy, engine->duration) / engine->cus), engine->cus > 1 ? tail : ""));
  }

  void occupancy() {
    if (kernel_.engines.empty()) return;
    const Footprint& footprint = kernel_.engines[0].footprint;
    std::string text =
        fmt::format("at most {} in {}", host::counted(kernel_.most_resident, "wave"), host::unit_of(kernel_));
    if (const std::optional<Room>& room = kernel_.room) {
      const std::uint64_t allowed = std::uint64_t{room->workgroups()} * footprint.waves;
      const std::string limit =
          room->limit == OccupancyLimit::slots
              ? "the wave slots"
              : "the kernel's " + host::amount_of(room->limit, host::taken_of(room->limit, footprint));
      text += fmt::format("; {} allow {} ({:.3g} in a SIMD)", limit, allowed, fraction(allowed, footprint.unit_simds));
      // Part of a dispatch says nothing of its launch.
      if (kernel_.most_resident < allowed && kernel_.longest_engine() != nullptr)
        text += ", but the launch was too small or its waves too short for that";
    }
    fact("Occupancy", text);
  }

  /// By kind or, without the code, by what the hardware reports.
  void time() {
    std::map<std::string_view, std::uint64_t> by_name;
    for (const auto& [key, ran] : profile_.instructions) {
      if (key.kernel != *kernel_.key) continue;
      std::uint64_t& sum = by_name[kernel_.lines.empty() ? name(key.category) : name(ran.kind)];
      sum = wrapping_add(sum, ran.totals.cycles);
    }
    std::vector<std::pair<std::string_view, std::uint64_t>> parts(by_name.begin(), by_name.end());
    host::sort_largest_first(parts, [](const auto& part) { return part.second; });
    std::string text;
    for (const auto& [what, cycles] : parts) {
      if (fraction(cycles, total_) < 0.005) break;
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", what, percent(fraction(cycles, total_)));
    }
    if (text.empty()) return;
    fact("Traced", fmt::format("{} of {} waves, for {} cycles in all", grouped(kernel_.kernel->traced_waves),
                               grouped(kernel_.kernel->waves), grouped(total_)));
    fact("Time", text);
  }

  void matrix() {
    const std::uint64_t instructions = kernel_.of(TimeKind::matrix).hits;
    if (instructions == 0) return;
    const std::optional<double> use = kernel_.matrix_use();
    fact("Matrix", grouped(instructions) + " instructions" +
                       (use ? fmt::format(" keep the pipe busy {:.1f}% of the time", 100 * *use) : ""));
  }

  void loops() {
    if (kernel_.loops.empty()) return;
    std::string_view label = fraction(kernel_.loops[0].cycles, total_) < 0.1 ? "Loop" : "Hot loop";
    for (const host::LoopReport* loop = kernel_.loops.data(); loop != nullptr; loop = kernel_.loop_around(*loop)) {
      std::string text =
          fmt::format("{} to {}, {} of the time: {} trips of {}", host::hexadecimal(loop->head_line->pc.address),
                      host::place_of(*loop->latch_line), percent(fraction(loop->cycles, total_)), grouped(loop->trips),
                      host::counted(loop->instructions, "instruction"));
      if (const SpreadSummary& period = loop->period; period.count != 0) {
        text += fmt::format("; the median trip takes {} cycles ({} to {})", grouped(period.median),
                            grouped(period.least), grouped(period.most));
      }
      if (const double use = kernel_.matrix_use(loop).value_or(0); use != 0) {
        text += fmt::format("; matrix use {:.1f}%", 100 * use);
      }
      fact(std::exchange(label, "  within"), text);
    }
  }

  /// Rows of less than 1% are left out.
  template <class Row, class Cost>
  void table(const host::Table<Row>& columns, const std::vector<Row>& rows, const Cost& cycles_of) {
    RowWriter writer(output_, false, columns.columns);
    for (std::size_t index = 0; index < rows.size() && (rows_ == 0 || index < rows_); ++index) {
      if (rows_ != 0 && fraction(cycles_of(rows[index]), total_) < 0.01) break;
      if (index == 0) output_.write("\n");
      writer.add(columns, rows[index]);
    }
    writer.flush();
  }

  Output& output_;
  const host::FolderProfile& profile_;
  const Explanation& kernel_;
  std::uint64_t total_;
  std::size_t rows_;
  std::size_t width_ = screen_width();
};

class Explain final : public FolderCommand {
 public:
  Explain() : FolderCommand("explain", "Say why a kernel is slow, and what to try") {
    code_flags.declare_text_flags(flags);
    selection_flags_.declare(flags);
    flags.push_back(
        {"--limit", &limit_, "N", "Show this many rows of each list (default: 3, or 5 in JSON); 0 shows all"});
    flags.push_back(json_flag(json_));
    columns = host::explanation_table(0).columns;
  }

 private:
  void read_flags() override {
    selector_ = selection_flags_.selector();
    rows_ = limit_ ? whole_number("--limit", *limit_) : json_ ? host::default_list_length : 3;
  }

  void run_on(host::Folder& folder, host::Diagnostics& found) override {
    const host::FolderStudy study(folder, selector_, found);
    const host::Table<Explanation> table = host::explanation_table(rows_);
    gsl::span<const Explanation> kernels = study.explanations;
    Output output;
    if (!json_ && !kernels.empty()) {
      wipe_progress();
      KernelScreen(output, study.profile, kernels[0], rows_).print();
      kernels = kernels.subspan(1);
      if (!kernels.empty()) output.write("\n");
    }
    RowWriter writer(output, json_, table.columns);
    for (const Explanation& kernel : kernels) writer.add(table, kernel);
    writer.flush();
  }

  SelectionFlags selection_flags_;
  std::optional<std::string> limit_;
  bool json_ = false;
  host::Selector selector_;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Command> explain_command() { return std::make_unique<Explain>(); }

}  // namespace wavescan::cli
