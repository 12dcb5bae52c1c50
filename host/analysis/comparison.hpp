// Before against after, kernel by kernel. docs/export.md defines the measures.
#pragma once

#include "host/analysis/kernel_profiles.hpp"

namespace wavescan::host {

struct Change {
  std::string_view measure;  ///< Static, and followed by a zero byte.
  std::optional<Category> category;
  std::string source;  ///< "file:line", or empty.
  std::optional<double> before;
  std::optional<double> after;

  [[nodiscard]] std::optional<double> change() const {
    return before && after ? std::optional(*after - *before) : std::nullopt;
  }
};

struct KernelChanges {
  /// Its names. One is empty if only the other run has the kernel.
  std::string before;
  std::string after;
  std::vector<Change> totals;
  /// The largest change first.
  std::vector<Change> stall_by_category;
  std::vector<Change> stall_by_source;
};

struct Comparison {
  /// The largest change of `wave_cycles` first, and last those that only one run has.
  std::vector<KernelChanges> kernels;
  std::vector<std::string> notes;  ///< Printable.
  /// The runs have a kernel in common, and nothing of either is known to be missing.
  bool is_complete = false;
};

/// `choice` holds for both. Throws as `profile_kernels` does.
[[nodiscard]] Comparison compare(Folder& before, Folder& after, const Choice& choice);

}  // namespace wavescan::host
