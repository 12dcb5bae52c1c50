#include "host/export/viewer/code_table.hpp"

#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host::viewer {
namespace {

constexpr std::size_t most_code_rows = std::size_t{1} << 24U;

}  // namespace

Line CodeTable::add(const Row& row) {
  if (rows_.size() == most_code_rows) {
    throw Failure(Failure::Kind::usage, "the waves entered more than " + counted(most_code_rows, "line") +
                                            " of code; select a dispatch or a kernel");
  }
  rows_.push_back(row);
  return static_cast<Line>(rows_.size() - 1);
}

Line CodeTable::add_label(Pc pc, std::string_view symbol, std::string_view demangled) {
  return add(
      {.is_label = true, .pc = pc, .text = std::string(symbol), .source = {demangled == symbol ? "" : demangled}});
}

Line CodeTable::add_instruction(Pc pc, std::string_view text, SourceLine source, const InstructionTraits& traits) {
  source_names.add(source.file);
  return add({.traits = traits, .pc = pc, .text = std::string(text), .source = source});
}

Line CodeTable::unknown() {
  if (!unknown_) unknown_ = add_label({}, "(no address)");
  return *unknown_;
}

std::set<std::string_view> CodeTable::source_files() const {
  std::set<std::string_view> files;
  for (const Row& row : rows_) {
    if (!row.is_label && !row.source.file.empty()) files.insert(row.source.file);
  }
  return files;
}

void CodeTable::write(Destination& folder, std::string_view remark) {
  JsonFile file(folder, "code.json");
  file.open('{').key("code").open('[');
  for (std::size_t line = 0; line < rows_.size(); ++line) {
    const Row& row = rows_[line];
    file.open('[');
    if (row.is_label) {
      std::string label = "; " + (row.text.empty() ? hexadecimal(row.pc.address) : row.text);
      if (line == 0) label += remark;
      file.text(label).number(0).number(line).text(row.source.file);
    } else {
      file.text(row.text).number(0).number(line).text(source_names.describe(row.source));
    }
    file.number(row.pc.code_object_id).number(row.pc.address);
    const auto ran = row.is_label ? totals.end() : totals.find(row.pc);
    const Totals sums = ran != totals.end() ? ran->second : Totals{};
    file.number(sums.hits).number(sums.latency).number(sums.stall).number(sums.idle).close(']');
  }
  file.close(']').key("header").text("ISA, _, LineNumber, Source, Codeobj, Vaddr, Hit, Latency, Stall, Idle");
  markers.write(file);
  file.key("version").text(format_version);
  file.finish();
}

}  // namespace wavescan::host::viewer
