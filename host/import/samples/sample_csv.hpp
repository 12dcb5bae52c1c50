// rocprofv3's pc_sampling_host_trap.csv and pc_sampling_stochastic.csv.
#pragma once

#include "host/import/samples/sample_set.hpp"
#include "host/sys/input.hpp"
#include "host/text/csv_reader.hpp"

namespace wavescan::host {

/// By dispatch id.
using DispatchKernels = std::map<std::uint64_t, TextId>;

/// From rocprofv3's kernel_trace.csv.
[[nodiscard]] DispatchKernels read_kernel_trace(Input& input, SampleSet& set);

/// Takes a file in chunks of any size. Unless the set wants every sample, only the columns that the sums need are read:
/// so it does no harm that a spreadsheet has rounded the timestamps. Rounded masks cost the count of lanes.
class SampleCsvReader {
 public:
  SampleCsvReader(SampleSet& set, const DispatchKernels& kernels);

  [[nodiscard]] CsvResult<> feed(Bytes chunk, bool last);

 private:
  /// Waiting for memory is most of what a row costs, so several rows wait at once.
  struct HeldRow {
    Sample sample;
    std::string key;  ///< Eight bytes of numbers, the instruction's text, and its source.
    std::size_t text_size = 0;
    TextId kernel{};
    std::size_t hash = 0;
    std::size_t site = 0;
  };

  [[nodiscard]] CsvResult<> take(const CsvReader::Row& row);
  [[nodiscard]] TextId kernel_of(std::uint64_t dispatch_id) const;
  [[nodiscard]] std::size_t site_of(const HeldRow& row);
  [[nodiscard, gnu::noinline]] std::uint64_t mask_of(const CsvReader::Row& row);
  void add_held();

  SampleSet& set_;
  std::vector<std::pair<std::uint64_t, TextId>> kernels_;
  CsvReader reader_;
  std::array<HeldRow, 16> held_;
  std::size_t held_count_ = 0;
  std::string mask_text_ = "0";
  std::uint64_t mask_ = 0;
  bool has_round_long_mask_ = false;
  bool has_exact_long_mask_ = false;
  Numbering<std::string, std::string_view> keys_;
  std::vector<std::size_t> sites_;  ///< By the number of a key.
};

}  // namespace wavescan::host
