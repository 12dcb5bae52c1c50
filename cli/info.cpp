#include "cli/commands.hpp"
#include "cli/trace_command.hpp"
#include "host/environment.hpp"
#include "host/progress.hpp"
#include "host/rows.hpp"
#include "host/scan_file.hpp"

namespace wavescan::cli {
namespace {

using host::number;

/// A setting that markers give. 0 means unknown too.
host::Cell setting(std::optional<std::uint32_t> value, std::uint64_t scale = 1) {
  return value.value_or(0) != 0 ? number(*value * scale) : nullptr;
}

class Info final : public TraceCommand {
 public:
  Info() : TraceCommand("info", "Say what was captured") { flags.push_back(json_flag(json_)); }

  ExitStatus run() override {
    const ScanOptions options{
        .trace = trace_options(), .interest = Interest::state_and_waves, .kernel = host::chosen_kernel()};
    host::Input input(path);
    const host::Progress progress(input);
    const host::ScanSummary found = host::scan_file(input, options);
    host::Output output;
    host::write_properties(output, json_,
                           {
                               {{"file", "file"}, path},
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
                           });
    if (found.has_data) return report_faults(found.faults, path);
    host::say(host::explain_no_dispatch(path, false));
    return ExitStatus::finding;
  }

 private:
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> info_command() { return std::make_unique<Info>(); }

}  // namespace wavescan::cli
