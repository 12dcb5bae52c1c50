// What the subcommands that read a thread trace have in common.
#pragma once

#include "cli/flag_values.hpp"
#include "core/state/options.hpp"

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

}  // namespace wavescan::cli
