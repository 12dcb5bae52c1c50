// rocprofv3's pc_sampling_host_trap.csv and pc_sampling_stochastic.csv.
#pragma once

#include "host/csv_reader.hpp"
#include "host/input.hpp"
#include "host/samples/sample_set.hpp"

namespace wavescan::host {

/// By dispatch id.
using DispatchKernels = std::map<std::uint64_t, TextId>;

/// From rocprofv3's kernel_trace.csv.
[[nodiscard]] DispatchKernels read_kernel_trace(Input& input, SampleSet& set);

/// Takes a file in chunks of any size. Unless the set wants every sample, only the columns that the sums need are read:
/// so it does no harm that a spreadsheet has rounded the timestamps and the masks.
class SampleCsvReader {
 public:
  SampleCsvReader(SampleSet& set, DispatchKernels kernels);

  [[nodiscard]] CsvResult<> feed(Bytes chunk, bool last);

 private:
  [[nodiscard]] CsvResult<> take(const CsvReader::Row& row);

  SampleSet& set_;
  DispatchKernels kernels_;
  CsvReader reader_;
};

}  // namespace wavescan::host
