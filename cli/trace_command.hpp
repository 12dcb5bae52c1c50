// What the subcommands that read a thread trace have in common.
#pragma once

#include "cli/command.hpp"
#include "core/state/options.hpp"
#include "host/fault_log.hpp"

namespace wavescan::cli {

class TraceCommand : public Command {
 protected:
  TraceCommand(std::string command_name, std::string command_summary);

  /// Throws if a flag has a value that means nothing.
  [[nodiscard]] TraceOptions trace_options() const;

  std::string path;

 private:
  std::optional<std::string> compat_;
  std::optional<std::string> target_;
  std::optional<std::string> extension_reading_;
};

[[nodiscard]] inline Flag json_flag(bool& json) { return {"--json", &json, "", "Print one JSON object to a line"}; }

/// Throws a usage error about a flag's value.
[[noreturn]] void reject(std::string_view flag, std::string_view value, std::string_view expected);

/// The value of a flag, or a usage error.
[[nodiscard]] std::uint64_t whole_number(std::string_view flag, std::string_view value);

/// Prints the faults, which are a finding.
ExitStatus report_faults(const host::FaultLog& faults, std::string_view name);

}  // namespace wavescan::cli
