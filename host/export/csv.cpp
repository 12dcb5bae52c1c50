#include "host/export/csv.hpp"

#include "host/analysis/hotspots.hpp"
#include "host/sys/failure.hpp"
#include "host/sys/output.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

bool starts_formula(std::string_view text) {
  // The last four are the full-width forms of the first.
  constexpr std::array<std::string_view, 8> signs{"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
  return std::ranges::any_of(signs, [&](std::string_view sign) { return text.starts_with(sign); });
}

/// In quotes and on one line. An apostrophe keeps a spreadsheet from running what begins the cell, or follows a
/// semicolon, at which some locales split cells.
void append_text_cell(std::string& row, std::string_view raw) {
  const std::string text = printable(raw);
  row += '"';
  bool is_at_start = true;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(1)) {
    if (is_at_start && starts_formula(rest)) row += '\'';
    const char next = rest[0];
    row.append(next == '"' ? 2 : 1, next);
    is_at_start = next == ';' || (is_at_start && (next == ' ' || next == '"'));
  }
  row += '"';
}

class StatsWriter {
 public:
  StatsWriter(Folder& folder, Output& output) : folder_(folder), output_(output) {
    output_.write(R"("CodeObj","Vaddr","Instruction","Hitcount","Latency","Stall","Idle","Source")"
                  "\n");
  }

  /// `rows` are in the order of their addresses.
  void write(gsl::span<const Hotspot> rows) {
    while (!rows.empty()) rows = rows.subspan(write_function(rows));
  }

 private:
  /// Writes the function that holds the first of `rows`, and returns how many of them that took.
  std::size_t write_function(gsl::span<const Hotspot> rows) {
    const Hotspot& first = rows[0];
    const CodePlace place = folder_.place(first.capture, first.pc);
    CodeImage* const image = place.slot != nullptr ? folder_.code_of(first.capture).image(*place.slot) : nullptr;
    const Function* const function = image != nullptr ? image->elf().function_at(place.elf_address) : nullptr;
    if (function == nullptr) {
      if (first.kernel != labelled_) write_label(first.pc, first.kernel);
      write_executed(first);
      return 1;
    }
    Pc next{saturating_subtract(first.pc.address, place.elf_address - function->address), first.pc.code_object_id};
    const std::uint64_t end = saturating_add(next.address, function->size);
    write_label(next, first.kernel);
    std::size_t taken = 0;
    for (const Hotspot& row : rows) {
      const bool is_inside =
          row.process == first.process && row.pc.code_object_id == next.code_object_id && row.pc.address < end;
      if (taken != 0 && !is_inside) break;
      write_unused(first.capture, next, row.pc.address);
      write_executed(row);
      const std::optional<DisassembledInstruction> line = folder_.instruction_at(first.capture, row.pc);
      next.address = after(row.pc.address, line ? line->instruction.size : 0);
      ++taken;
    }
    write_unused(first.capture, next, end);
    return taken;
  }

  static std::uint64_t after(std::uint64_t address, std::uint64_t size) {
    return saturating_add(address, std::max<std::uint64_t>(size, 4));
  }

  void write_unused(std::size_t capture, Pc pc, std::uint64_t end) {
    while (pc.address < end) {
      const std::optional<DisassembledInstruction> line = folder_.instruction_at(capture, pc);
      if (!line) return;
      write_row(pc, line->instruction.text, {}, describe(line->source));
      pc.address = after(pc.address, line->instruction.size);
    }
  }

  void write_label(Pc pc, const Kernel* kernel) {
    labelled_ = kernel;
    if (kernel == nullptr || kernel->symbol.empty()) return;
    write_row(pc, "; " + kernel->symbol, {}, kernel->name != kernel->symbol ? kernel->name : "");
  }

  void write_executed(const Hotspot& row) { write_row(row.pc, row.instruction, row.totals, describe(row.source)); }

  void write_row(Pc pc, std::string_view instruction, const Totals& totals, std::string_view source) {
    std::string row = std::to_string(pc.code_object_id) + ',' + std::to_string(pc.address) + ',';
    append_text_cell(row, instruction);
    for (const std::uint64_t value : {totals.hits, totals.latency, totals.stall, totals.idle}) {
      row.append(",").append(std::to_string(value));
    }
    row += ',';
    append_text_cell(row, source);
    output_.write(row += '\n');
  }

  Folder& folder_;
  Output& output_;
  const Kernel* labelled_ = nullptr;
};

}  // namespace

ExportSummary write_csv(Folder& folder, const ExportRequest& request) {
  Output output(request.path, request.replace);
  const Hotspots found = find_hotspots(folder, request.choice, Grouping::instruction, Ranking::address);
  if (found.grouping != Grouping::instruction) {
    const auto cause =
        std::ranges::find_if(found.checks, [](const TraceCheck& each) { return each.missing_code.has_value(); });
    for (const TraceCheck& result : found.checks) {
      for (const std::string& line : result.findings) folder.warnings().add(line);
    }
    throw Failure(
        Failure::Kind::no_match,
        (cause != found.checks.end() ? *cause->missing_code : printable(folder.path()) + ": no instruction has a PC") +
            "; a CSV has a row for each address, so none was written");
  }
  ExportSummary summary{found.notes, found.is_complete};
  if (!found.rows.empty() && found.rows.front().process != found.rows.back().process) {
    summary.notes.emplace_back(
        "the rows of several processes follow one another, each with code-object ids of its own");
  }
  StatsWriter(folder, output).write(found.rows);
  output.commit();
  summary.bytes = output.size();
  return summary;
}

}  // namespace wavescan::host
