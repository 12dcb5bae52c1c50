#include "cli/commands.hpp"
#include "cli/folder_command.hpp"
#include "cli/folder_rows.hpp"
#include "host/capture/decode.hpp"
#include "host/text/json_writer.hpp"

namespace wavescan::cli {
namespace {

using enum host::Column::Fit;

std::vector<host::Column> check_columns() {
  return {{"file"},
          {"", "FILE", shorten},
          {"process"},
          {"agent"},
          {"dispatch_id"},
          {"shader_engine"},
          {"verdict", "VERDICT"},
          {"size_bytes"},
          {"dispatches", "DISPATCHES", drop},
          {"waves", "WAVES"},
          {"waves_without_start"},
          {"waves_without_end"},
          {"traced_waves", "TRACED", drop},
          {"incomplete_traced_waves"},
          {"instructions", "INSTRUCTIONS", drop},
          {"instructions_without_pc", "NO PC", drop},
          {"packet_losses", "LOSSES", drop},
          {"unknown_tokens"},
          {"traced_cu"},
          {"busy_cus"},
          {"findings"}};
}

void add_check(host::RowWriter& rows, const Origins& origins, const host::TraceCheck& check) {
  const Verdict& verdict = check.verdict;
  host::JsonWriter cus;
  cus.open('[');
  for (const unsigned cu : host::busy_cus(verdict)) cus.number(cu);
  host::JsonWriter findings;
  findings.open('[');
  for (const std::string& line : check.findings) findings.text(line);
  const Origin origin =
      check.trace != nullptr ? origins.of(*check.trace) : Origin{check.path, nullptr, nullptr, nullptr, nullptr};
  rows.add({origin.file,
            origins.relative(check.path),
            origin.process,
            origin.agent,
            origin.dispatch_id,
            origin.shader_engine,
            name(check.completeness),
            verdict.bytes,
            verdict.dispatches,
            verdict.waves_started,
            verdict.waves_without_start,
            verdict.waves_without_end,
            verdict.traced_waves,
            verdict.incomplete_traced_waves,
            verdict.instructions_with_pc + verdict.instructions_without_pc,
            verdict.instructions_without_pc,
            verdict.packet_losses.count,
            verdict.unknown_tokens.count,
            check.generation ? host::number(verdict.traced_cu) : nullptr,
            host::RawJson{cus.close(']').take()},
            host::RawJson{findings.close(']').take()}});
}

class Check final : public FolderCommand {
 public:
  Check() : FolderCommand("check", "Say whether the capture is whole") {
    declare_text_flags();
    flags.push_back(json_flag(json_));
  }

 private:
  ExitStatus run_on(host::Folder& folder) override {
    const std::vector<host::TraceCheck> checks = host::check_folder(folder);
    host::Output output;
    host::RowWriter rows(output, json_, check_columns());
    const Origins origins(folder);
    for (const host::TraceCheck& check : checks) add_check(rows, origins, check);
    rows.flush();

    const ExitStatus status = conclude(host::summarise(folder, checks), !host::has_finding(checks));
    return host::has_readable_trace(checks) ? status : ExitStatus::failed;
  }

  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> check_command() { return std::make_unique<Check>(); }

}  // namespace wavescan::cli
