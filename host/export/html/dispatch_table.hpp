// The page's table of dispatches, summed over shader engines.
#pragma once

#include "host/export/html/page_data.hpp"
#include "host/export/html/trace_digest.hpp"

namespace wavescan::host::html {

class DispatchTable {
 public:
  void add(const TraceFile& trace, const TraceDigest& digest);
  /// `first_numbers` are those of `first_dispatch_numbers`.
  void write(Folder& folder, const std::vector<std::uint64_t>& first_numbers, PageData& page) const;

 private:
  struct Row {
    DispatchDigest sum;
    const TraceFile* described_by = nullptr;  ///< The first engine that saw it.
  };

  std::map<std::pair<std::size_t, std::uint64_t>, Row> rows_;  ///< The first ones, by capture and index.
  std::map<std::size_t, std::uint64_t> counts_;                ///< By capture.
};

}  // namespace wavescan::host::html
