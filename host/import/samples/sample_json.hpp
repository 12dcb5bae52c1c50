#pragma once

#include "host/import/samples/sample_set.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {

/// Reads rocprofv3's results.json, an object with just its arrays of samples, or the sums in the viewer's code.json.
/// Throws a Failure that names the file and the record; the samples before that are in the set.
/// The records are parsed `batch_size` bytes at a time.
void read_sample_json(Input& input, SampleSet& set, std::size_t batch_size = std::size_t{1} << 18U);

}  // namespace wavescan::host
