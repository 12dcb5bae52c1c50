#include <algorithm>

#include "cli/commands.hpp"
#include "cli/folder_command.hpp"
#include "cli/progress.hpp"
#include "cli/rows.hpp"
#include "host/analysis/sample_file.hpp"
#include "host/capture/ranking.hpp"
#include "host/code/kernel.hpp"
#include "host/text/settings.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

using host::Cell;
using host::SampleGrouping;
using host::SampleSite;
using host::SiteTotals;

/// Those that are not 0, the highest first: as a JSON object, or for a table.
std::string counts_by_name(gsl::span<const std::uint64_t> counts, gsl::span<const std::string_view> names, bool json) {
  std::string text;
  for (const std::size_t index : host::order_largest_first(counts, std::identity{})) {
    if (counts[index] == 0) break;
    if (!text.empty()) text += json ? "," : ", ";
    text.append(json ? "\"" : "").append(names[index]).append(json ? "\":" : " ").append(std::to_string(counts[index]));
  }
  return json ? '{' + text + '}' : text;
}

class Samples final : public Command {
 public:
  Samples() : Command("samples", "Show where PC samples found the waves, and why they stalled") {
    flags = {
        {"FILE", &path_, "", "rocprofv3's CSV or JSON, raw records, or - for the standard input"},
        {"--by", &by_, "instruction|source|kernel", "What a row sums (default: instruction)"},
        limit_.flag(),
        {"--as", &form_, "csv|json|records|block", "What the file is, if that is not to be detected"},
        {"--target", &target_, "GPU", "The GPU that wrote raw records, such as gfx942"},
        {"--method", &method_, "host-trap|stochastic", "How raw records were taken (default: detected)"},
        {"--kernel-trace", &options_.kernel_trace, "FILE", "rocprofv3's kernel_trace.csv, if it is not beside the CSV"},
        {"--code", &code_, "ID[@ADDRESS]:FILE", "A code object, with where it was loaded if the samples are raw"},
        {"--listing", &options_.listing, "FILE", "Instructions as lines of address, code object, size and text"},
        {"--objdump", &options_.objdump, "PROGRAM", "The llvm-objdump to run (default: ROCm's, or the newest on PATH)"},
        json_flag(json_),
    };
  }

  ExitStatus run() override {
    read_flags();
    host::Input input(path_);
    host::SampleSet set;
    try {
      const host::Progress progress(input);
      host::read_samples(input, options_, set);
    } catch (const host::Failure&) {
      if (!set.sites.empty()) show(set);
      throw;
    }
    show(set);
    if (set.sites.empty()) host::say(host::printable(path_) + ": it holds no samples");
    return set.sites.empty() || set.omissions.is_loss() ? ExitStatus::finding : ExitStatus::fine;
  }

 private:
  void read_flags() {
    static constexpr std::array<std::string_view, 3> groupings{"instruction", "source", "kernel"};
    static constexpr std::array<std::string_view, 2> methods{"host-trap", "stochastic"};
    grouping_ = static_cast<SampleGrouping>(host::pick("--by", by_, groupings));
    limit_.read();
    if (form_) options_.form = static_cast<host::SampleForm>(host::pick("--as", form_, host::sample_form_names));
    if (method_ == "host_trap") method_ = methods[0];  // As rocprofv3 spells it.
    if (method_)
      options_.method =
          host::pick("--method", method_, methods) != 0 ? SamplingMethod::stochastic : SamplingMethod::host_trap;
    options_.target = target_of(target_);
    for (const std::string& text : code_) options_.code.push_back(parse_code(text));
  }

  [[nodiscard]] std::vector<host::Column> columns(const std::vector<SiteTotals>& rows) const {
    using enum host::Column::Fit;
    const auto varies = [&](const auto member) {
      return std::ranges::any_of(rows, [&](const SiteTotals& row) { return row.site.*member != rows[0].site.*member; });
    };
    const bool shows_kernel = grouping_ == SampleGrouping::kernel || varies(&SampleSite::kernel);
    return {{"process", varies(&SampleSite::process) ? "PROCESS" : ""},
            {"code_object_id", "OBJECT", drop},
            {"address", "ADDRESS"},
            {"samples", "SAMPLES"},
            {"", "SHARE%", drop},
            {"issued", "ISSUED"},
            {"stalled", "STALLED"},
            {"issued_by_type"},
            {"stalled_by_reason"},
            {"", "STALL REASONS", shorten},
            {"instruction", "INSTRUCTION", shorten},
            {"source"},
            {"", "SOURCE", shorten},
            {"kernel"},
            {"", shows_kernel ? "KERNEL" : "", shorten}};
  }

  void add_row(host::RowWriter& writer, const host::SampleSet& set, const SiteTotals& row,
               const SampleTotals& all) const {
    const auto& [site, totals] = row;
    const auto only_if = [](bool applies, Cell cell) { return applies ? cell : Cell(); };
    const auto known_if = [](bool is_known, Cell cell) { return is_known ? cell : nullptr; };
    const auto text = [&](std::string_view value) { return known_if(!value.empty(), value); };
    const bool by_instruction = grouping_ == SampleGrouping::instruction;
    const bool is_stochastic = totals.issued != 0 || totals.stalled != 0;
    const std::string types = counts_by_name(totals.by_type, issued_type_names, true);
    const std::string reasons = counts_by_name(totals.by_reason, stall_reason_names, json_);
    const std::string_view source = set.text(site.source);
    const std::string brief_kernel = json_ ? "" : host::short_kernel_name(set.text(site.kernel));
    const Pc pc = site.pc.value_or(Pc{});
    writer.add({only_if(by_instruction, host::number(site.process)),
                only_if(by_instruction, known_if(site.pc.has_value(), pc.code_object_id)),
                only_if(by_instruction, known_if(site.pc.has_value(), host::Address{pc.address})), totals.samples,
                100 * static_cast<double>(totals.samples) / static_cast<double>(all.samples),
                known_if(is_stochastic, totals.issued), known_if(is_stochastic, totals.stalled),
                known_if(is_stochastic, host::RawJson{types}), known_if(is_stochastic, host::RawJson{reasons}),
                text(reasons), only_if(by_instruction, text(set.text(site.instruction))),
                only_if(grouping_ != SampleGrouping::kernel, text(source)),
                text(by_instruction ? host::base_name(source) : source),
                only_if(grouping_ != SampleGrouping::source, text(set.text(site.kernel))), text(brief_kernel)});
  }

  void show(const host::SampleSet& set) const {
    const std::vector<SiteTotals> rows = set.rank(grouping_);
    SampleTotals all;
    for (const SiteTotals& row : rows) all += row.totals;
    const std::size_t shown = limit_.shown_of(rows.size());
    host::Output output;
    host::RowWriter writer(output, json_, columns(rows));
    for (const SiteTotals& row : gsl::span(rows).first(shown)) add_row(writer, set, row, all);
    writer.flush();

    const std::string file = host::printable(path_) + ": ";
    for (const std::string& line : set.notes) host::say(line);
    for (const std::string& line : set.omissions.describe()) host::say(file + line);
    if (rows.empty()) return;
    std::string sums = file + host::counted(all.samples, "sample");
    if (all.issued != 0 || all.stalled != 0) {
      sums += ", " + std::to_string(all.issued) + " issued and " + std::to_string(all.stalled) + " stalled";
    }
    if (all.stalled != 0) sums += " (" + counts_by_name(all.by_reason, stall_reason_names, false) + ")";
    host::say(sums);
    limit_.explain(rows.size());
    explain_gaps(rows);
  }

  void explain_gaps(const std::vector<SiteTotals>& rows) const {
    const auto lacks = [&](const auto member) {
      return std::ranges::all_of(rows, [&](const SiteTotals& row) { return row.site.*member == SampleSite{}.*member; });
    };
    if (grouping_ == SampleGrouping::source) {
      if (lacks(&SampleSite::source))
        host::say("no source line is known; compile with -g and, for raw records, give --code");
    } else if (grouping_ == SampleGrouping::kernel) {
      if (lacks(&SampleSite::kernel)) host::say("no kernel is known; give --kernel-trace for a CSV, or else --code");
    } else if (lacks(&SampleSite::pc)) {
      host::say("a CSV has no addresses, so equal instructions of one kernel and source line share a row");
    } else if (lacks(&SampleSite::instruction)) {
      host::say("no instruction is known; give the code with --code or --listing");
    }
  }

  std::string path_;
  std::optional<std::string> by_;
  RowLimit limit_;
  std::optional<std::string> form_;
  std::optional<std::string> target_;
  std::optional<std::string> method_;
  std::vector<std::string> code_;
  bool json_ = false;

  host::SampleOptions options_;
  SampleGrouping grouping_{};
};

}  // namespace

std::unique_ptr<Command> samples_command() { return std::make_unique<Samples>(); }

}  // namespace wavescan::cli
