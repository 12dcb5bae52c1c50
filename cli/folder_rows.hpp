// The cells and messages that the subcommands on folders share.
#pragma once

#include "cli/command.hpp"
#include "cli/rows.hpp"
#include "host/capture/folder.hpp"

namespace wavescan::cli {

/// Which trace a row is about. What its name does not say is null in a folder, and absent for a trace on its own.
struct Origin {
  host::Cell file;
  host::Cell process;
  host::Cell agent;
  host::Cell dispatch_id;
  host::Cell shader_engine;
};

class Origins {
 public:
  explicit Origins(const host::Folder& folder);

  [[nodiscard]] Origin of(const host::TraceFile& trace) const;
  [[nodiscard]] std::string_view process(std::size_t index) const { return processes_[index]; }
  /// For tables: a trace's path below the folder.
  [[nodiscard]] std::string_view relative(std::string_view path) const;

 private:
  const host::Folder& folder_;
  std::vector<std::string> processes_;
};

/// A kernel's name, whole for JSON and brief for tables.
class KernelCells {
 public:
  KernelCells(const host::Kernel* kernel, bool json)
      : kernel_(kernel), brief_(kernel != nullptr && !json ? host::short_kernel_name(kernel->name) : "") {}

  [[nodiscard]] host::Cell whole() const { return kernel_ != nullptr ? host::Cell(kernel_->name) : nullptr; }
  [[nodiscard]] host::Cell brief() const { return kernel_ != nullptr ? host::Cell(brief_) : nullptr; }

 private:
  const host::Kernel* kernel_;
  std::string brief_;
};

/// Prints the lines, and gives the status of work that was complete or had a finding.
ExitStatus conclude(const std::vector<std::string>& lines, bool is_complete);

}  // namespace wavescan::cli
