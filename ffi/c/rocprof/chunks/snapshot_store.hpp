// Where the threads that scan one stream's chunks meet.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <vector>

#include "ffi/c/rocprof/chunks/snapshot.hpp"

namespace wavescan::host {

struct SnapshotLimits {
  /// The oldest snapshots go when there are more than this, or when their code objects take more than `bytes`.
  std::size_t count = 1024;
  std::size_t bytes = std::size_t{256} << 20U;
  /// How long a chunk waits while nobody is at work on the one before it.
  std::chrono::milliseconds patience{5000};
};

/// Snapshot k is the state at the start of chunk k. Any thread may call anything, and no lock outlasts a call.
class SnapshotStore {
 public:
  explicit SnapshotStore(const SnapshotLimits& limits) : limits_(limits) {}

  /// One call's work on one chunk. While it lasts, the next chunk waits without limit.
  class Turn {
   public:
    Turn(SnapshotStore& store, std::uint64_t chunk);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    /// For chunk 0: forgets the stream so far. Without a header the new one has failed.
    void begin_stream(const Result<Header>& header);

    /// For later chunks. These wait, and fail at once if what they wait for can never come.
    [[nodiscard]] Result<Header> await_header();
    [[nodiscard]] Result<std::shared_ptr<const Snapshot>> await_snapshot();
    /// Whether `await_snapshot` would wait.
    [[nodiscard]] bool is_early() const;
    /// Of the stream that this chunk was last found to belong to.
    [[nodiscard]] const Header& header() const { return header_; }

    /// Hands the next chunk its snapshot, or the reason that there will be none. If another stream has begun
    /// meanwhile, that one is left alone.
    void publish(const Result<std::shared_ptr<const Snapshot>>& next);

   private:
    [[nodiscard]] Result<> await(std::unique_lock<std::mutex>& lock, bool header_is_enough);

    SnapshotStore& store_;
    std::uint64_t chunk_;
    std::chrono::steady_clock::time_point deadline_;
    std::multiset<std::uint64_t>::iterator entry_;
    std::uint64_t stream_ = 0;
    Header header_;
  };

  /// Never waits.
  [[nodiscard]] Result<std::shared_ptr<const Snapshot>> find(std::uint64_t chunk) const;

  /// Wakes all who wait. They fail, and so does whoever would wait later.
  void close();

 private:
  // These expect the lock to be held.
  [[nodiscard]] bool holds(std::uint64_t chunk) const { return chunk >= oldest_ && chunk - oldest_ < held_.size(); }
  [[nodiscard]] std::optional<Error> why_never(std::uint64_t chunk) const;
  void keep(std::uint64_t chunk, const std::shared_ptr<const Snapshot>& snapshot);

  const SnapshotLimits limits_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::multiset<std::uint64_t> at_work_;
  bool closed_ = false;

  std::uint64_t stream_ = 0;  ///< Counts the scans of a chunk 0.
  std::optional<Header> header_;
  std::vector<std::shared_ptr<const Snapshot>> held_;
  std::uint64_t oldest_ = 1;
  std::size_t held_bytes_ = 0;
  std::optional<Error> failure_;  ///< Why no snapshot follows those that are held.
};

}  // namespace wavescan::host
