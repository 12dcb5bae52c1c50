#include <set>

#include "cli/commands.hpp"
#include "cli/folder_command.hpp"
#include "cli/folder_rows.hpp"
#include "host/capture/dispatches.hpp"
#include "host/capture/no_dispatch.hpp"

namespace wavescan::cli {
namespace {

using host::number;

/// A setting that markers give. 0 means unknown too.
host::Cell setting(std::optional<std::uint32_t> value, std::uint64_t scale = 1) {
  return value.value_or(0) != 0 ? number(*value * scale) : nullptr;
}

std::vector<std::pair<host::Column, host::Cell>> properties_of(const Origin& origin, const host::ScanSummary& found) {
  return {
      {{"file", "file"}, origin.file},
      {{"process"}, origin.process},
      {{"agent", "agent"}, origin.agent},
      {{"dispatch_id", "dispatch id"}, origin.dispatch_id},
      {{"shader_engine", "shader engine"}, origin.shader_engine},
      {{"size_bytes", "bytes"}, found.size},
      {{"generation", "generation"}, wavescan::name(found.header.generation)},
      {{"header_version", "header version"}, number(found.header.version())},
      {{"traced_cu", "traced CU"}, number(found.header.target_cu())},
      {{"traced_simd_mask", "traced SIMD mask"}, number(found.header.target_simd_mask())},
      {{"double_buffered", "double-buffered"}, found.header.double_buffered()},
      {{"cycles", "shader cycles"}, found.duration.value},
      {{"dispatches", "dispatches"}, found.dispatches},
      {{"queues", "queues"}, found.queues},
      {{"wave_starts", "wave starts"}, found.wave_starts},
      {{"wave_ends", "wave ends"}, found.wave_ends},
      {{"pipeline_events", "pipeline events"}, found.pipeline_events},
      {{"code_object_loads", "code objects loaded"}, found.code_object_loads},
      {{"realtime_hz", "realtime clock, Hz"}, setting(found.realtime_khz, 1000)},
      {{"counter_interval", "counter interval"}, setting(found.counter_interval)},
      {{"packet_losses", "packet losses"}, found.faults.lost_packets.count},
      {{"unknown_tokens", "unknown tokens"}, found.faults.unknown_tokens.count},
      {{"leftover_bits", "bits after the last token"}, found.leftover_bits},
  };
}

/// Those that the folder names, such as "gfx950 (AMD Instinct MI350X)".
std::string describe_gpus(host::Folder& folder) {
  std::set<std::string> names;
  for (const host::Capture& capture : folder.layout().captures) {
    host::ProcessCode& code = folder.code_of_process(capture.process);
    const host::AgentEntry* const agent = code.agent_of(capture.agent);
    const std::optional<GpuTarget> target = code.target_of(capture.agent);
    if (agent != nullptr) {
      names.insert(std::string(agent->agent.name()) +
                   (agent->product_name.empty() ? "" : " (" + agent->product_name + ")"));
    } else if (const Chip* const chip = target ? find_chip(*target) : nullptr) {
      names.emplace(chip->name);
    }
  }
  std::string text;
  for (const std::string& name : names) text.append(text.empty() ? "" : ", ").append(name);
  return text;
}

void write_overview(host::Output& output, host::Folder& folder) {
  const host::Layout& layout = folder.layout();
  std::set<std::size_t> processes;
  for (const host::Capture& capture : layout.captures) processes.insert(capture.process);
  std::set<std::size_t> folders;
  std::size_t code_files = 0;
  for (const std::size_t index : processes) {
    const host::Process& process = layout.processes[index];
    code_files += process.code.size();
    if (folders.insert(process.loose_code).second) code_files += layout.loose_code[process.loose_code].size();
  }
  const std::string gpus = describe_gpus(folder);
  host::write_properties(output, false,
                         {{{"", "folder"}, folder.path()},
                          {{"", "GPU"}, gpus.empty() ? host::Cell() : host::Cell(gpus)},
                          {{"", "processes"}, processes.size()},
                          {{"", "captures"}, layout.captures.size()},
                          {{"", "traces"}, layout.traces.size()},
                          {{"", "code objects"}, code_files}});
  output.write("\n");
}

class Info final : public FolderCommand {
 public:
  Info() : FolderCommand("info", "Say what was captured") { flags.push_back(json_flag(json_)); }

 private:
  ExitStatus run_on(host::Folder& folder) override {
    using enum host::Column::Fit;
    const bool as_table = folder.layout().is_folder && !json_;
    host::Output output;
    if (as_table) write_overview(output, folder);
    host::RowWriter rows(output, false,
                         {{"", "FILE", shorten},
                          {"", "ID"},
                          {"", "SE"},
                          {"", "DISPATCHES"},
                          {"", "WAVES"},
                          {"", "LOSSES"},
                          {"", "BYTES", drop},
                          {"", "CYCLES", drop},
                          {"", "TRACED CU", drop},
                          {"", "FORMAT", drop}});
    const Origins origins(folder);
    const auto add = [&](const host::TraceFile& trace, const host::ScanSummary& found) {
      const Origin origin = origins.of(trace);
      if (!as_table) return host::write_properties(output, json_, properties_of(origin, found));
      rows.add({origins.relative(trace.path), origin.dispatch_id, origin.shader_engine, found.dispatches,
                found.wave_starts, found.faults.lost_packets.count, found.size, found.duration.value,
                number(found.header.target_cu()), wavescan::name(found.header.generation)});
    };
    const host::FolderScan scan =
        rows.flush_after([&] { return host::scan_folder(folder, Interest::state_and_waves, {.on_trace = add}); });
    const ExitStatus status = conclude(scan.faults, scan.is_clean());
    if (scan.has_data) return status;
    host::say(host::explain_no_dispatch(path, false));
    return ExitStatus::finding;
  }

  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> info_command() { return std::make_unique<Info>(); }

}  // namespace wavescan::cli
