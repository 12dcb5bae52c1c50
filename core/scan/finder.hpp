// Finds the matches in a window, with no regard to what they mean.
#pragma once

#include "core/scan/simd.hpp"
#include "core/scan/wide_doubling.hpp"
#include "core/token/reader.hpp"

namespace wavescan {

/// Holds the backend and its working memory: about 134 KiB, allocated on first use.
class MatchFinder {
 public:
  /// A backend that the CPU cannot run gives the scalar walk.
  MatchFinder(Memory& memory, ScanBackend backend)
      : simd_(simd_scan(backend)), wide_(wide_scan(backend)), matches_(memory), scratch_(memory) {}

  /// Moves `cursor` over the complete tokens that start before `stop`, and gives the matches among them to `sink`.
  /// If the sink ends the search, `cursor` is not touched. Without times, neither is its `elapsed`.
  [[nodiscard]] Result<> find(const ScanPlan& plan, ExtensionReading reading, const Window& window, Cursor& cursor,
                              NibbleOffset stop, MatchSink sink);

 private:
  [[nodiscard]] Result<> run_backends(ScanJob& job, std::size_t end);

  SimdScan simd_;
  WideScan wide_;
  Buffer<Match> matches_;
  Buffer<std::uint8_t> scratch_;
};

}  // namespace wavescan
