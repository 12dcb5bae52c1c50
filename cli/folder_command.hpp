// What the subcommands that also take a profiler's output folder have in common.
#pragma once

#include "cli/trace_command.hpp"
#include "core/base/function_ref.hpp"

namespace wavescan::host {
class Folder;
struct CodeFile;
struct FolderOptions;
}  // namespace wavescan::host

namespace wavescan::cli {

class FolderCommand : public TraceCommand {
 public:
  ExitStatus run() final;

 protected:
  FolderCommand(std::string command_name, std::string command_summary);

  /// For the subcommands that need instruction text: --listing and --objdump.
  void declare_text_flags();

  /// Opens a folder as the flags say, shows progress, and ends with its warnings, whatever else happens.
  ExitStatus open(const std::string& folder_path, FunctionRef<ExitStatus(host::Folder&)> work);

 private:
  [[nodiscard]] host::FolderOptions folder_options() const;

  /// Called before anything is opened, so that bad usage is reported first.
  virtual void read_flags() {}
  virtual ExitStatus run_on(host::Folder& folder) = 0;

  std::vector<std::string> code_;
  std::optional<std::string> listing_;
  std::optional<std::string> objdump_;
  std::optional<std::string> threads_;
};

/// The value of --code, or a usage error.
[[nodiscard]] host::CodeFile parse_code(std::string_view text);

}  // namespace wavescan::cli
