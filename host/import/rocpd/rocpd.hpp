// rocpd, the database that rocprofv3 writes by default. Its tables of processes and machines hold the environment, the
// command line and the host's name, and are never read.
#pragma once

#include "host/import/folder_search.hpp"
#include "host/import/manifest.hpp"
#include "host/import/samples/sample_set.hpp"

namespace wavescan::host {

struct RocpdRun {
  Results results;
  std::map<std::uint64_t, DispatchNote> dispatches;  ///< By dispatch id.
};

/// What the traces of a process need. Only the dispatches with these ids are kept. Throws a Failure.
[[nodiscard]] RocpdRun read_rocpd(const Source& file, const std::set<std::uint64_t>& dispatch_ids);

/// Says so if the database's write-ahead log is in its `folder`, and not empty.
void report_unread_log(const ByteSource& database, const FoundFolder& folder, std::vector<Diagnostic>& diagnostics);

/// Throws a Failure; the samples before that are in the set. Each run in the file is a process.
void read_rocpd_samples(const Source& file, SampleSet& set);

}  // namespace wavescan::host
