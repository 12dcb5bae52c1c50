// A capture that comes in numbered chunks, scanned on several threads at once and in any order.
#pragma once

#include "core/base/heap.hpp"
#include "core/cut/cutter.hpp"
#include "ffi/c/rocprof/chunks/snapshot_store.hpp"

namespace wavescan::host {

struct ChunkOptions {
  TraceOptions trace;
  ScanBackend backend = best_backend();
  /// It is called from several threads at once.
  Allocator allocator = heap;
  SnapshotLimits snapshots;
  /// A chunk that waits for its snapshot collects about this many matches meanwhile, of 24 bytes each.
  std::size_t most_matches_ahead = std::size_t{2} << 20U;
  /// A chunk whose records take more bytes than this is read twice: for its end state, and then for them.
  std::size_t most_record_bytes = std::size_t{32} << 20U;
};

/// The output of one shader engine. Chunk 0 starts with the header, and begins a new stream. From gfx10 on a later
/// chunk continues the one before; on gfx9 it starts at a token. One that starts with the header restarts the framing.
///
/// Any number of calls may run at once. None keeps a pointer into `data`, or holds a lock while it calls back.
/// Besides their errors they can throw std::bad_alloc, after which they may be repeated.
class ChunkedStream {
 public:
  explicit ChunkedStream(const ChunkOptions& options) : options_(options), snapshots_(options.snapshots) {}

  /// Waits for the chunk before, passes the state on to the next, and only then gives `listener` the dispatches and
  /// pipeline events, in order. Their offsets count from `data`, and their times are 0. `index` is below 2^64 - 1.
  /// If the data is at fault, the records before the fault are delivered, and the chunks after it fail likewise.
  [[nodiscard]] Result<> scan(std::uint64_t index, Bytes data, StateListener& listener);

  /// Cuts the tokens that start in `data` from `begin` up to `end`; one that straddles into it counts as starting at 0.
  /// Returns the cut's size, and writes it only if `out` has room. Never waits: the chunk before must have been
  /// scanned.
  [[nodiscard]] Result<std::size_t> cut(std::uint64_t index, Bytes data, ByteOffset begin, ByteOffset end,
                                        MutableBytes out) const;

  /// Makes the scans that wait fail.
  void close() { snapshots_.close(); }

 private:
  [[nodiscard]] ScanOptions scan_options() const {
    return {.trace = options_.trace, .times = ScanTimes::clock_only, .backend = options_.backend};
  }

  const ChunkOptions options_;
  SnapshotStore snapshots_;
};

}  // namespace wavescan::host
