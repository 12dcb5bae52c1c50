// The dispatches of one capture. Every shader engine should have seen them all, so the engines are compared. A dispatch
// gets a number only if it is certain to have the same number on the other engines.
#pragma once

#include "core/scan/scanner.hpp"
#include "host/code/load_map.hpp"
#include "host/import/manifest.hpp"

namespace wavescan::host {

struct EngineDispatches {
  /// For each dispatch of the trace, its number in the capture, or `no_dispatch`.
  std::vector<std::uint64_t> numbers;
  /// How the engine differs from the one that saw the most.
  std::vector<Diagnostic> differences;
  /// It differs from the others, and nothing shows that it only stops sooner.
  bool is_ambiguous = false;
  /// Why it is missing, or cannot be read to its end. What precedes the damage counts.
  std::optional<Failure> failure;
};

struct DispatchIndex {
  std::vector<Pc> entries;  ///< Of each dispatch, by its number.
  std::vector<EngineDispatches> engines;
  /// No engine that could be read to its end saw all of `entries`, so there may have been more.
  bool is_doubtful = false;

  std::map<std::uint64_t, std::uint64_t> load_addresses;  ///< By id, from the markers of any engine.
  LoadMap loads;
};

/// Scans the traces, on up to `threads` threads.
[[nodiscard]] DispatchIndex index_dispatches(gsl::span<const TraceFile> traces, ScanOptions options,
                                             std::size_t threads);

/// Why a trace that has no source is known to be missing.
[[nodiscard]] Diagnostic missing_trace(const TraceFile& trace);

}  // namespace wavescan::host
