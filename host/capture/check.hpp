// Saying whether a folder's traces are whole.
#pragma once

#include "core/profile/completeness.hpp"
#include "host/capture/folder.hpp"

namespace wavescan::host {

struct TraceCheck {
  std::string path;
  const TraceFile* trace = nullptr;  ///< Null if it is missing.
  Completeness completeness = Completeness::whole;
  Verdict verdict;
  std::optional<Generation> generation;  ///< None if not even the header could be read.
  /// Printable. What is wrong, where, and what to do about it.
  std::vector<std::string> findings;
  /// Printable. Why instructions have no PC, if that is no fault of the trace.
  std::optional<std::string> missing_code;
  /// These two are set by `decode_chosen`.
  bool has_chosen_part = true;
  bool lacks_only_other_waves = false;

  [[nodiscard]] bool lacks_chosen_part() const { return is_loss(completeness) && !lacks_only_other_waves; }
};

/// Puts its verdict into words, in `findings` and `missing_code`.
void explain_verdict(Folder& folder, TraceCheck& result);

/// Something was lost, or nothing was captured.
[[nodiscard]] bool has_finding(const std::vector<TraceCheck>& checks);
[[nodiscard]] bool has_readable_trace(const std::vector<TraceCheck>& checks);
[[nodiscard]] bool has_instructions(const std::vector<TraceCheck>& checks);

/// The CUs that ran waves, numbered as Wave::cu is.
[[nodiscard]] std::vector<unsigned> busy_cus(const Verdict& verdict);

/// Printable. Their findings, and for the first few why code is missing.
[[nodiscard]] std::vector<std::string> findings_of(const std::vector<TraceCheck>& checks);
/// Those, and what they come to for the folder.
[[nodiscard]] std::vector<std::string> summarise(const Folder& folder, const std::vector<TraceCheck>& checks);

/// Printable. Why these traces, which have no instructions, have none.
[[nodiscard]] std::string explain_no_instructions(const Folder& folder, const std::vector<TraceCheck>& checks);

}  // namespace wavescan::host
