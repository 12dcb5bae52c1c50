// What the subcommands that also take a profiler's output folder have in common.
#pragma once

#include "cli/code_flags.hpp"
#include "cli/trace_command.hpp"
#include "host/capture/folder.hpp"

namespace wavescan::cli {

class FolderCommand : public TraceCommand {
 public:
  void run(host::Diagnostics& found) final;

 protected:
  FolderCommand(std::string command_name, std::string command_summary);

  /// Opens a folder as the flags say, shows progress, and adds the folder's diagnostics, whatever else happens.
  void open(const std::string& folder_path, const CodeFlags& code, host::Diagnostics& found,
            FunctionRef<void(host::Folder&)> work);

  CodeFlags code_flags;

 private:
  /// Called before anything is opened, so that bad usage is reported first.
  virtual void read_flags() {}
  virtual void run_on(host::Folder& folder, host::Diagnostics& found) = 0;

  std::optional<std::string> threads_;
  host::FolderOptions options_;
};

}  // namespace wavescan::cli
