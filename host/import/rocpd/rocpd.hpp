// rocpd, the database that rocprofv3 writes by default. Its tables of processes and machines hold the environment, the
// command line and the host's name, and are never read.
#pragma once

#include "host/import/results_file.hpp"
#include "host/import/samples/sample_set.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {

/// For Format::describe.
[[nodiscard]] std::vector<Results> describe_by_rocpd(const Source& file, const std::set<std::string>& traces);

/// Throws a Failure; the samples before that are in the set. Each run in the file is a process.
void read_rocpd_samples(Input& input, SampleSet& set);

}  // namespace wavescan::host
