// The table of rocprofv3's stats_*.csv.
#include <fmt/format.h>

#include "host/analysis/hotspots.hpp"
#include "host/export/export.hpp"
#include "host/export/source_names.hpp"
#include "host/sys/failure.hpp"
#include "host/sys/output.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

/// In quotes and on one line. An apostrophe keeps a spreadsheet from running what begins the cell, or follows a
/// semicolon, at which some locales split cells.
std::string text_cell(std::string_view raw) {
  // The last four are the full-width forms of the first.
  constexpr std::array<std::string_view, 8> signs{"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
  const std::string text = printable(raw);
  std::string cell = "\"";
  bool is_at_start = true;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(1)) {
    if (is_at_start && std::ranges::any_of(signs, [&](auto sign) { return rest.starts_with(sign); })) cell += '\'';
    const char next = rest[0];
    cell.append(next == '"' ? 2 : 1, next);
    is_at_start = next == ';' || (is_at_start && (next == ' ' || next == '"'));
  }
  return cell + '"';
}

/// The measures stand between the first cells and the last.
std::string line_of(std::string first_cells, const std::string& last_cell,
                    FunctionRef<std::string(const Measure&)> cell_of) {
  for (const Measure& measure : measures) {
    if (!measure.csv_heading.empty()) first_cells += ',' + cell_of(measure);
  }
  return first_cells + ',' + last_cell + '\n';
}

class StatsWriter {
 public:
  explicit StatsWriter(Folder& folder) : folder_(folder) {}

  /// `hotspots` are in the order of their addresses.
  void write(gsl::span<const Hotspot> hotspots, Output& output) {
    while (!hotspots.empty()) hotspots = hotspots.subspan(add_function(hotspots));
    SourceNames names;
    for (const Row& row : rows_) names.add(row.source.file);
    output.write(line_of(R"("CodeObj","Vaddr","Instruction")", R"("Source")",
                         [](const Measure& measure) { return text_cell(measure.csv_heading); }));
    for (const Row& row : rows_) {
      const std::string source = row.demangled.empty() ? names.describe(row.source) : std::string(row.demangled);
      output.write(line_of(fmt::format("{},{},{}", row.pc.code_object_id, row.pc.address, text_cell(row.text)),
                           text_cell(source),
                           [&](const Measure& measure) { return std::to_string(row.totals.*measure.total); }));
    }
  }

 private:
  struct Row {
    Pc pc;
    std::string text;
    Totals totals;
    SourceLine source;
    std::string_view demangled;  ///< A label has it in place of a source.
  };

  /// Adds the function that holds the first of `rows`, and returns how many of them that took.
  std::size_t add_function(gsl::span<const Hotspot> rows) {
    const Hotspot& first = rows[0];
    const std::size_t capture = first.first->capture;
    const CodeLocation location = folder_.resolve(capture, first.pc);
    const Function* const function = folder_.code_of(capture).function_at(location);
    if (function == nullptr) {
      if (first.kernel != labelled_) add_label(first.pc, first.kernel);
      add_executed(first);
      return 1;
    }
    Pc next{saturating_subtract(first.pc.address, location.elf_address - function->address), first.pc.code_object_id};
    const std::uint64_t end = saturating_add(next.address, function->size);
    add_label(next, first.kernel);
    std::size_t taken = 0;
    for (const Hotspot& row : rows) {
      const bool is_inside =
          row.process == first.process && row.pc.code_object_id == next.code_object_id && row.pc.address < end;
      if (taken != 0 && !is_inside) break;
      add_unused(capture, next, row.pc.address);
      add_executed(row);
      next.address =
          saturating_add(row.pc.address, folder_.traits_at(capture, row.pc).value_or(InstructionTraits{}).size);
      ++taken;
    }
    add_unused(capture, next, end);
    return taken;
  }

  void add_unused(std::size_t capture, Pc pc, std::uint64_t end) {
    while (pc.address < end) {
      const std::optional<ShownInstruction> line = folder_.instruction_at(capture, pc);
      if (!line) return;
      rows_.push_back({pc, line->as_printed(), {}, innermost(line->source)});
      pc.address = saturating_add(pc.address, line->traits.size);
    }
  }

  void add_label(Pc pc, const Kernel* kernel) {
    labelled_ = kernel;
    if (kernel == nullptr || kernel->symbol.empty()) return;
    rows_.push_back(
        {pc, "; " + kernel->symbol, {}, {}, kernel->name() != kernel->symbol ? kernel->name().c_str() : ""});
  }

  void add_executed(const Hotspot& row) {
    const std::optional<ShownInstruction> line = folder_.instruction_at(row.first->capture, row.first->own_pc);
    rows_.push_back({row.pc, line ? line->as_printed() : "", row.totals, row.source});
  }

  Folder& folder_;
  std::vector<Row> rows_;
  const Kernel* labelled_ = nullptr;
};

}  // namespace

std::uint64_t write_csv(Folder& folder, const ExportRequest& request, Diagnostics& found) {
  Output output(request.path, request.replace);
  FolderProfile profile(folder);
  profile.add_all(request.selector, found);
  const std::vector<Hotspot> rows = group_hotspots(profile, Grouping::instruction);
  if (rows.empty()) {
    throw Failure(Failure::Kind::no_match,
                  folder.name() + ": no instruction has a PC; a CSV has a row for each address, so none was written");
  }
  report_instructions_without_pc(profile, found);
  if (rows.front().process != rows.back().process) {
    found.add({.code = Code::output_remark,
               .detail = "the rows of several processes follow one another, each with code-object ids of its own"});
  }
  StatsWriter(folder).write(rows, output);
  output.commit();
  return output.size();
}

}  // namespace wavescan::host
