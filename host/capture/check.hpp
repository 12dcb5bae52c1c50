// Decoding a folder's traces, and saying whether each is whole.
#pragma once

#include "core/profile/completeness.hpp"
#include "host/capture/folder.hpp"
#include "host/capture/trace_visitor.hpp"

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

/// Decodes one trace with the folder's code. In a folder, a trace that cannot be read is a finding; alone it throws.
[[nodiscard]] TraceCheck decode_trace(Folder& folder, const TraceFile& trace, const Wanted& wanted,
                                      TraceVisitor& visitor);

/// Calls `work` with each of `traces`' positions, in parallel and the largest first.
void for_each_trace(const Folder& folder, const std::vector<const TraceFile*>& traces,
                    FunctionRef<void(std::size_t)> work);

/// Appends a check for each trace that a results file lists and the folder lacks.
void add_missing_traces(Folder& folder, std::vector<TraceCheck>& checks);

/// Every trace, in order; then those that a results file lists and the folder lacks.
[[nodiscard]] std::vector<TraceCheck> check_folder(Folder& folder);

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
