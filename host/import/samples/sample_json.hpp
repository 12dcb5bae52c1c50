#pragma once

#include "core/base/bytes.hpp"
#include "host/import/samples/sample_set.hpp"

namespace wavescan::host {

/// Reads rocprofv3's results.json, an object with just its arrays of samples, or the sums in the viewer's code.json.
/// Throws a Failure that names the file and the record; the samples before that are in the set.
void read_sample_json(Bytes json, std::string_view name, SampleSet& set);

}  // namespace wavescan::host
