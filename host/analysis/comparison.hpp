// Before against after, kernel by kernel. docs/explain.md defines the measures.
#pragma once

#include "host/analysis/profile.hpp"

namespace wavescan::host {

struct Change {
  /// The kernel's names. One is empty if only the other run has it.
  std::string kernel_before;
  std::string kernel;
  std::string_view measure;  ///< Static, and followed by a zero byte.
  std::optional<Category> category;
  std::string source;  ///< "file:line", or empty.
  std::optional<double> before;
  std::optional<double> after;
  std::optional<TimeKind> kind;

  [[nodiscard]] std::optional<double> change() const {
    return before && after ? std::optional(*after - *before) : std::nullopt;
  }
};

struct KernelChanges {
  std::vector<Change> headline;  ///< The duration, the hot loop's period and the matrix use.
  std::vector<Change> totals;    ///< Never empty.
  /// The largest change first.
  std::vector<Change> cycles_by_kind;
  std::vector<Change> stall_by_category;
  std::vector<Change> stall_by_source;
};

/// `selector` holds for both. The largest change of `duration` comes first, and last the kernels that only one run
/// has.
[[nodiscard]] std::vector<KernelChanges> compare(Folder& before, Folder& after, const Selector& selector,
                                                 Diagnostics& found);

/// Adds a loss for each kernel of both runs whose duration grew by more than `most_percent`, and if no duration is
/// known.
void judge_growth(const std::vector<KernelChanges>& kernels, double most_percent, Diagnostics& found);

[[nodiscard]] Table<Change> change_table();

}  // namespace wavescan::host
