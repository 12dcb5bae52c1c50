// Decoding one trace of a folder, and what that shows of its state.
#pragma once

#include "core/wave/verdict.hpp"
#include "host/capture/folder.hpp"
#include "host/capture/trace_visitor.hpp"

namespace wavescan::host {

struct TraceCheck {
  const TraceFile* trace = nullptr;
  Verdict verdict;
  std::optional<Generation> generation;  ///< None if not even the header could be read.
  std::optional<Failure> failure;        ///< Why it could not be read to its end.
  std::vector<Diagnostic> diagnostics;
  Completeness completeness = Completeness::whole;  ///< Of the whole trace, whatever was selected.
  bool has_selected_part = true;

  [[nodiscard]] std::uint64_t instructions() const {
    return verdict.instructions_with_pc + verdict.instructions_without_pc;
  }
  /// The CUs that ran waves, numbered as Wave::cu is.
  [[nodiscard]] std::vector<unsigned> busy_cus() const;
};

/// `wanted`, with long waves in pieces. Whatever the host computes asks for these.
[[nodiscard]] Wanted in_pieces(Wanted wanted);

/// Decodes with the folder's code. A trace that is missing or cannot be read gives diagnostics, and does not throw.
[[nodiscard]] TraceCheck decode_trace(Folder& folder, const TraceFile& trace, const Wanted& wanted,
                                      TraceVisitor& visitor);

/// Runs `read`, unless the trace is missing. Adds what that, or a failure to read it, or the other engines of its
/// capture show to be wrong with the trace, and returns the failure.
std::optional<Failure> read_trace(Folder& folder, const TraceFile& trace, std::vector<Diagnostic>& diagnostics,
                                  FunctionRef<void()> read);

/// Throws the first failure if no trace could be read to its end.
void require_readable(const std::vector<TraceCheck>& checks);

[[nodiscard]] bool has_instructions(const std::vector<TraceCheck>& checks);
/// For traces that have no instructions: says why, from where their waves ran.
[[nodiscard]] Diagnostic explain_no_instructions(const Folder& folder, const std::vector<TraceCheck>& checks);

}  // namespace wavescan::host
