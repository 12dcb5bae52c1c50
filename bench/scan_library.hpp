// A build of the drop-in, loaded by its path so that several can take turns in one process.
#pragma once

#include <string>
#include <vector>

#include "core/base/bytes.hpp"

namespace wavescan::bench {

/// Any library that exports rocprof_trace_decoder_quick_scan, driven as a profiler would.
class ScanLibrary {
 public:
  /// Ends the program, with the reason on stderr, if it cannot be used.
  explicit ScanLibrary(const std::string& path);

  /// Makes a handle, scans `trace` as one chunk, and destroys the handle. Adds the records' bytes to `records`.
  void scan(Bytes trace, std::vector<std::byte>* records = nullptr) const;

 private:
  void* create_ = nullptr;
  void* scan_ = nullptr;
  void* destroy_ = nullptr;
};

}  // namespace wavescan::bench
