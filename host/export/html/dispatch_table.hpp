// The page's table of dispatches, summed over shader engines.
#pragma once

#include "host/export/html/page_data.hpp"
#include "host/export/html/trace_digest.hpp"

namespace wavescan::host::html {

class DispatchTable {
 public:
  void add(const TraceFile& trace, const TraceDigest& digest);
  void write(Folder& folder, PageData& page) const;

 private:
  struct Row {
    DispatchDigest sum;
    const TraceFile* described_by = nullptr;  ///< The first engine that saw it.
  };

  std::map<std::uint64_t, Row> rows_;            ///< The first ones, by number.
  std::map<std::size_t, std::uint64_t> counts_;  ///< By capture.
};

}  // namespace wavescan::host::html
