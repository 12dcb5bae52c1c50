#include "host/analysis/info.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/folder_command.hpp"
#include "cli/rows.hpp"

namespace wavescan::cli {
namespace {

using host::AgentEntry;
using host::CodeFile;
using host::Folder;
using host::Process;
using host::TraceFile;

/// Such as "gfx950 (AMD Instinct MI350X)".
Cell describe_gpus(Folder* folder) {
  std::set<std::string> names;
  for (const TraceFile& trace : folder->manifest().traces) {
    const std::optional<GpuTarget> target = folder->options_for(trace).target;
    const Chip* const chip = target ? find_chip(*target) : nullptr;
    const std::optional<AgentEntry> agent = folder->code_of(trace.capture).agent_of(folder->capture_of(trace).agent);
    const bool has_product = agent && agent->agent.chip() == chip && !agent->product_name.empty();
    if (chip != nullptr) names.insert(std::string(chip->name) + (has_product ? " (" + agent->product_name + ")" : ""));
  }
  return names.empty() ? Cell() : fmt::format("{}", fmt::join(names, ", "));
}

std::uint64_t count_code_files(Folder* folder) {
  std::uint64_t count = 0;
  for (const Process& process : folder->manifest().processes) count += process.code.size();
  for (const std::vector<CodeFile>& files : folder->manifest().loose_code) count += files.size();
  return count;
}

/// What stands above the table of a folder's traces.
host::Table<Folder*> overview_table() {
  host::Table<Folder*> table;
  table.add({.help = "folder"}, [](Folder* folder) { return std::string_view(folder->name()); });
  table.add({.help = "GPU"}, describe_gpus);
  table.add({.help = "processes"}, [](Folder* folder) { return folder->manifest().processes.size(); });
  table.add({.help = "captures"}, [](Folder* folder) { return folder->manifest().captures.size(); });
  table.add({.help = "traces"}, [](Folder* folder) { return folder->manifest().traces.size(); });
  table.add({.help = "code objects"}, count_code_files);
  return table;
}

/// A line for each property of one thing.
template <class Item>
void print_properties(Output& output, const host::Table<Item>& table, const Item& item) {
  std::vector<std::pair<std::string_view, std::string>> lines;
  std::size_t width = 0;
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const Column& column = table.columns[index];
    const Cell cell = table.values[index](item);
    if (column.help.empty() || std::holds_alternative<host::Absent>(cell)) continue;
    lines.emplace_back(column.help, text_of(cell, column));
    width = std::max(width, column.help.size());
  }
  for (const auto& [label, text] : lines) {
    output.write(std::string(label).append(width - label.size() + 2, ' ').append(text) + '\n');
  }
}

class Info final : public FolderCommand {
 public:
  Info() : FolderCommand("info", "Say what was captured") {
    flags.push_back(json_flag(json_));
    columns = table_.columns;
  }

 private:
  void run_on(host::Folder& folder, host::Diagnostics& found) override {
    const bool is_folder = folder.manifest().is_folder;
    Output output;
    if (is_folder && !json_) {
      print_properties(output, overview_table(), &folder);
      output.write("\n");
    }
    RowWriter rows(output, json_, columns);
    const auto add = [&](const host::TraceFile& trace, const host::ScanSummary& scan) {
      const host::InfoRow row{{&folder, &trace}, &scan};
      is_folder || json_ ? rows.add(table_, row) : print_properties(output, table_, row);
    };
    rows.flush_after([&] { host::scan_folder(folder, Interest::state_and_waves, {.on_trace = add}, found); });
  }

  host::Table<host::InfoRow> table_ = host::info_table();
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> info_command() { return std::make_unique<Info>(); }

}  // namespace wavescan::cli
