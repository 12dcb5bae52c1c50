// The page's timelines, one for each trace.
#pragma once

#include "host/export/html/page_data.hpp"
#include "host/export/html/trace_digest.hpp"

namespace wavescan::host::html {

class Timelines {
 public:
  /// Takes the digest's pieces. `position` orders the traces, and `rank` is the one that the digest was made with.
  void add(std::size_t position, std::size_t rank, const TraceCheck& checked, TraceDigest& digest);
  void write(const Folder& folder, PageData& page);

 private:
  struct Shown {
    const TraceFile* trace = nullptr;
    std::vector<MarkerName> markers;  ///< By the rows that its pieces name.
    JsonWriter json;                  ///< An open object, with the members that depend on no other trace.
  };

  std::map<std::size_t, Shown> shown_;
  MarkerTable markers_;
  std::size_t not_shown_ = 0;
  PieceStore launches_{budget::launches};
  PieceStore waves_{budget::waves};
  PieceStore detail_{budget::detail};
};

}  // namespace wavescan::host::html
